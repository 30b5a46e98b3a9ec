import pytest

from tests.directory.site import running
from tests.transport.conftest import on_kafka

__all__ = ["on_kafka"]


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path):
    database = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with running(tmp_path / "data", database) as site:
        yield site


@pytest.fixture
def folder_site(tmp_path):
    """For what does not depend on the database."""
    with running(tmp_path / "data") as site:
        yield site
