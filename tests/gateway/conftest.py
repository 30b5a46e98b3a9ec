import httpx2
import pytest

from castline.gateway import View, create_app, serving
from tests.gateway.parts import Clock, MemoryIntake


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def view(clock):
    return View(clock)


@pytest.fixture
def intake():
    return MemoryIntake()


@pytest.fixture
async def client(view, intake):
    """A client of a real server on loopback."""
    async with (
        serving(create_app(view, intake, probed=[intake]), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client,
    ):
        yield client
