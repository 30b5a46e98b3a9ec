"""Detection and alignment against OpenCV's own, and the quality score."""

import cv2
import numpy as np
import onnxruntime
import pytest

from castline.vision.faces.align import align
from castline.vision.faces.detect import MAX_FACES, MAX_OVERLAP, MIN_SCORE
from castline.vision.faces.quality import quality
from castline.vision.models.graph_edits import with_fixed_weights
from tests.vision.clips import still
from tests.vision.sface_shape import sface_shape

STILLS = [("dinner.mp4", 38.5, 640, 360), ("dinner.mp4", 52.5, 500, 282), ("kitchen.mp4", 3.8, 630, 480)]


def opencv_faces(pack, image):
    size = image.shape[1::-1]
    return cv2.FaceDetectorYN.create(str(pack.detector.path), "", size, MIN_SCORE, MAX_OVERLAP).detect(image)[1]


@pytest.mark.parametrize(("video", "seconds", "width", "height"), STILLS)
def test_detections_equal_those_of_opencv(shared, pack, networks, video, seconds, width, height):
    image = still(shared / "videos" / video, seconds, width, height)
    faces = networks.detect(image)
    ours = [[*np.append(face.box, face.landmarks) * np.tile([width, height], 7), face.score] for face in faces]
    assert len(ours) >= 2
    np.testing.assert_allclose(ours, opencv_faces(pack, image), atol=0.01)


@pytest.mark.parametrize(("video", "seconds", "width", "height"), STILLS)
def test_crops_equal_those_of_opencv(shared, pack, video, seconds, width, height):
    image = still(shared / "videos" / video, seconds, width, height)
    recognizer = cv2.FaceRecognizerSF.create(str(pack.embedder.path), "")
    for face in opencv_faces(pack, image):
        crop = align(image, face[4:14].reshape(5, 2)).crop
        assert np.abs(crop - recognizer.alignCrop(image, face).astype(int)).mean() < 0.1


def test_the_embedder_gets_the_input_that_its_pack_states(pack, networks, mother):
    face = align(mother, opencv_faces(pack, mother)[0, 4:14].reshape(5, 2))
    spec, reference = pack.manifest.embedder, cv2.dnn.readNetFromONNX(str(pack.embedder.path))
    blob = cv2.dnn.blobFromImage(face.crop, mean=spec.mean, swapRB=True) / np.reshape(spec.std, (3, 1, 1))
    reference.setInput(blob.astype(np.float32))
    np.testing.assert_allclose(networks.embed([face])[0], reference.forward().ravel(), atol=0.01)


def test_a_crowd_is_capped(networks, crowd):
    assert len(networks.detect(crowd)) == MAX_FACES


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image, degree: cv2.GaussianBlur(image, (0, 0), degree * 0.7),
        lambda image, degree: cv2.resize(image, None, fx=1 / degree, fy=1 / degree, interpolation=cv2.INTER_AREA),
        lambda image, degree: (image / degree**1.2).astype(np.uint8),
    ],
    ids=["blurred", "small", "dark"],
)
def test_quality_falls_as_the_embedding_drifts(networks, mother, spoil):
    qualities, embeddings = [], []
    for image in (spoil(mother, degree) for degree in (1, 4, 8)):
        [[(face, aligned), *_]] = networks.find([image], 640)
        qualities.append(quality(aligned, face.score))
        [embedding] = networks.embed([aligned])
        embeddings.append(embedding / np.linalg.norm(embedding))
    assert qualities[0] > 0.8
    assert np.diff(qualities).max() < -0.05
    assert embeddings[0] @ embeddings[1] > embeddings[0] @ embeddings[2]


def test_weights_that_are_listed_as_inputs_are_fixed_and_give_the_same_embedding():
    listed = sface_shape(blocks=[(8, 2), (8, 2)])
    sessions = [onnxruntime.InferenceSession(content) for content in (listed, with_fixed_weights(listed))]
    assert [bool(session.get_overridable_initializers()) for session in sessions] == [True, False]
    face = np.random.default_rng(0).uniform(0, 255, (1, 3, 112, 112)).astype(np.float32)
    np.testing.assert_allclose(*(session.run(None, {"x0": face})[0] for session in sessions), atol=1e-4)
