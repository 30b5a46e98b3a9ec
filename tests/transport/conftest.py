from contextlib import closing

import pytest

from tests.transport.sites import EmbeddedSite, KafkaSite


@pytest.fixture
def on_kafka(tmp_path, hosts):
    with closing(KafkaSite(tmp_path, hosts)) as site:
        yield site


@pytest.fixture
def on_own_broker(tmp_path, broker):
    with closing(KafkaSite(tmp_path, broker.hosts)) as site:
        yield site


@pytest.fixture
def embedded(tmp_path):
    with closing(EmbeddedSite(tmp_path)) as site:
        yield site


@pytest.fixture(params=["embedded", "on_kafka"])
def site(request):
    return request.getfixturevalue(request.param)
