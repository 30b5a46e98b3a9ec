import httpx2
import pytest

from castline.gateway import create_app, serving
from tests.gateway.parts import MemoryIntake


@pytest.fixture
def intake():
    return MemoryIntake()


@pytest.fixture
async def client(archive, intake):
    """A client of a real server on loopback."""
    async with (
        serving(create_app(archive, intake, probed=[intake]), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client,
    ):
        yield client
