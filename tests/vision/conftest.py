import cv2
import numpy as np
import pytest

from castline.vision import Video, Worker, load_pack
from castline.vision.models.onnx_networks import OnnxNetworks
from tests.vision.clips import still, write
from tests.vision.variants import H264, encode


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


@pytest.fixture(scope="session")
def excerpt(shared, tmp_path_factory):
    """Three people in close-up, for 2 s each."""
    thirds = "+".join(f"between(t,{start},{start + 0.99})" for start in (15.5, 18.5, 23.4))
    filters = f"select='{thirds}',setpts=N/12/TB,scale=640:360,fps=24"
    target = tmp_path_factory.mktemp("excerpt") / "clean.mp4"
    return encode(shared / "videos/dinner.mp4", target, f"-vf {filters} -t 6 {H264}", "-copyts -ss 15 -t 10")


@pytest.fixture
def watch(worker, tmp_path):
    """Encode images as a clip, and return its shots."""

    def watch(images, times=None, **encoding):
        return list(worker.shots(Video(write(tmp_path / "clip.mp4", images, times, **encoding)), stream="clip"))

    return watch
