"""Decodes a photograph that a user sent."""

from io import BytesIO

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from castline.errors import CastlineError
from castline.vision.arrays import Image
from castline.vision.frames import DETAIL_SIDE

MAX_MEGAPIXELS = 40

# Pillow's `open` has a limit of its own, which it reports as a warning. The readers themselves have none.
_READERS = {
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    b"\x89PNG": PngImagePlugin.PngImageFile,
    b"RIFF": WebPImagePlugin.WebPImageFile,
}


def decode_still(content: bytes) -> Image:
    """A JPEG, PNG or WebP image, upright and no larger than a video's frame is kept."""
    reader = next((reader for start, reader in _READERS.items() if content.startswith(start)), None)
    if reader is None:
        raise CastlineError("the photo is not a JPEG, PNG or WebP image; save it as one of those")
    try:
        with reader(BytesIO(content)) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6:
                raise CastlineError(
                    f"the photo has {photo.width}x{photo.height} pixels, which is over {MAX_MEGAPIXELS} megapixels; "
                    "shrink or crop it"
                )
            photo.draft("RGB", (DETAIL_SIDE, DETAIL_SIDE))
            upright = _in_rgb(ImageOps.exif_transpose(photo))
    except CastlineError:
        raise
    except Exception as error:  # What Pillow raises on damage has no narrower base.
        raise CastlineError("the photo is damaged or cut short; send a whole copy") from error
    upright.thumbnail((DETAIL_SIDE, DETAIL_SIDE))
    return np.ascontiguousarray(np.asarray(upright)[..., ::-1])


def _in_rgb(photo: Pillow.Image) -> Pillow.Image:
    if photo.mode == "I;16":  # Pillow would clip these to white, not scale them.
        photo = photo.point(lambda level: level / 256)
    return photo.convert("RGBA").convert("RGB") if photo.mode == "P" else photo.convert("RGB")
