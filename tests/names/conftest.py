import pytest

from tests.names.newsroom import Newsroom
from tests.transport.conftest import on_kafka

__all__ = ["on_kafka"]


@pytest.fixture
def room():
    return Newsroom()


@pytest.fixture
def stored_room(archive):
    """On both databases."""
    return Newsroom(archive)
