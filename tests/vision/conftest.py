import cv2
import numpy as np
import pytest

from castline.vision import Video, Worker, load_pack
from castline.vision.onnx_networks import OnnxNetworks
from tests.vision.clips import still, write


@pytest.fixture(scope="session")
def pack(shared):
    return load_pack(shared / "models")


@pytest.fixture(scope="session")
def networks(pack):
    return OnnxNetworks(pack)


@pytest.fixture(scope="session")
def worker(pack, networks):
    return Worker(pack, networks)


@pytest.fixture(scope="session")
def mother(shared):
    return still(shared / "videos" / "dinner.mp4", 75.9)


@pytest.fixture(scope="session")
def father(shared):
    return still(shared / "videos" / "dinner.mp4", 16.0)


@pytest.fixture(scope="session")
def crowd(mother):
    return np.tile(cv2.resize(mother[:240, 260:500], (60, 60), interpolation=cv2.INTER_AREA), (6, 10, 1))


@pytest.fixture
def watch(worker, tmp_path):
    """Encode images as a clip, and return its shots."""

    def watch(images, times=None, **encoding):
        return list(worker.shots(Video(write(tmp_path / "clip.mp4", images, times, **encoding)), stream="clip"))

    return watch
