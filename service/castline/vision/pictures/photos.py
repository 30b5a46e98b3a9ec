"""Decodes a photograph that a user sent."""

import warnings
from io import BytesIO

import numpy as np

from castline.errors import CastlineError
from castline.vision.arrays import Image
from castline.vision.pictures.frames import DETAIL_SIDE

MAX_MEGAPIXELS = 64


def decode_photo(content: bytes) -> Image:
    """A JPEG, PNG or WebP image, upright and no larger than a video's frame is kept."""
    from PIL import Image as Pillow  # A worker has no need of it.
    from PIL import ImageOps

    try:
        with (
            warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning),
            Pillow.open(BytesIO(content), formats=["JPEG", "PNG", "WEBP"]) as photo,
        ):
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6:
                raise Pillow.DecompressionBombError
            photo.thumbnail((DETAIL_SIDE, DETAIL_SIDE))
            upright = ImageOps.exif_transpose(photo).convert("RGBA")
    except Pillow.DecompressionBombError:
        raise CastlineError(f"the photo has over {MAX_MEGAPIXELS} megapixels; shrink or crop it") from None
    except Exception as error:  # What Pillow raises on damage has no narrower base.
        raise CastlineError("the photo is damaged, or no JPEG, PNG or WebP image; send a whole one") from error
    return np.ascontiguousarray(np.asarray(upright)[..., 2::-1])
