import pytest

from castline.vision import Video, Worker, load_pack
from tests.vision.clips import still, write


@pytest.fixture(scope="session")
def pack(shared):
    return load_pack(shared / "models")


@pytest.fixture(scope="session")
def worker(pack):
    return Worker(pack)


@pytest.fixture(scope="session")
def mother(shared):
    return still(shared / "videos" / "dinner.mp4", 75.9)


@pytest.fixture(scope="session")
def father(shared):
    return still(shared / "videos" / "dinner.mp4", 16.0)


@pytest.fixture
def watch(worker, tmp_path):
    """Encode images as a clip, and return its shots."""

    def watch(images, times=None, **encoding):
        return list(worker.shots(Video(write(tmp_path / "clip.mp4", images, times, **encoding)), stream="clip"))

    return watch
