from contextlib import closing

import pytest

from castline.archive import Archive
from castline_client import Client
from tests.exports.night import NIGHT, record_the_night
from tests.exports.server import served


@pytest.fixture(scope="module")
def night():
    with closing(Archive(lambda: NIGHT + 7200)) as archive:
        record_the_night(archive)
        yield archive


@pytest.fixture(scope="module")
def url(night):
    with served(night) as url:
        yield url


@pytest.fixture
def client(url):
    with Client(url) as client:
        yield client
