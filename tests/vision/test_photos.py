from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image

from castline.errors import CastlineError
from tests.vision.clips import jpeg, scenery, still


def saved(image, kind, **options):
    Image.fromarray(image[..., ::-1]).save(file := BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_matches_its_person_in_a_video(worker, watch, mother, father, kind):
    [[track]] = (shot.tracks for shot in watch([mother]))
    [same], [other] = worker.faces_in(saved(mother, kind)), worker.faces_in(saved(father, kind))
    assert np.dot(same.embedding, track.embedding) > 0.85
    assert np.dot(other.embedding, track.embedding) < 0.4


def test_the_largest_face_comes_first(shared, worker):
    faces = worker.faces_in(jpeg(still(shared / "videos/dinner.mp4", 38.5)))
    areas = [width * height for face in faces for *_, width, height in face.boxes]
    assert len(areas) > 2
    assert areas == sorted(areas, reverse=True)


def test_a_photo_taken_sideways_is_turned_upright(worker, mother):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    [turned], [plain] = worker.faces_in(saved(np.rot90(mother), "JPEG", exif=exif)), worker.faces_in(jpeg(mother))
    np.testing.assert_allclose(turned.boxes, plain.boxes, atol=0.02)


@pytest.mark.parametrize("image", [scenery(1)[0], np.zeros((1, 5000, 3), np.uint8)], ids=["hills", "sliver"])
def test_a_photo_without_faces_gives_none(worker, image):
    assert worker.faces_in(jpeg(image)) == []


@pytest.mark.parametrize("content", [b"", b"no image", jpeg(scenery(1)[0])[:900], saved(scenery(1)[0], "GIF")], ids=len)
def test_what_is_no_photo_is_explained(worker, content):
    with pytest.raises(CastlineError, match="damaged, or no JPEG"):
        worker.faces_in(content)


def test_a_huge_photo_is_refused(worker):
    Image.new("1", (9000, 9000)).save(file := BytesIO(), "PNG")
    with pytest.raises(CastlineError, match="megapixels"):
        worker.faces_in(file.getvalue())
