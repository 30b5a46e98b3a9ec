from contextlib import ExitStack, closing

import pytest

from tests.dashboard.conftest import browser
from tests.directory.site import Channels
from tests.integration.production import Production
from tests.transport.broker import HAS_APACHE, OWN_KAFKA, StandIn
from tests.webhooks.receivers import Receiver

__all__ = ["browser"]


@pytest.fixture(scope="package")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="package")
def production(request, tmp_path_factory, postgres, receiver):
    """It takes seconds to start, so the tests share it, each with casts of its own."""
    folder = tmp_path_factory.mktemp("production")
    with ExitStack() as running:
        if not (hosts := OWN_KAFKA):
            broker = (
                request.getfixturevalue("apache") if HAS_APACHE else running.enter_context(StandIn(folder / "broker"))
            )
            hosts = broker.hosts
        site = running.enter_context(closing(Production(folder, hosts)))
        site.open(postgres.new_database(), receiver.table())
        yield site


@pytest.fixture(scope="package")
def channels():
    return Channels()


@pytest.fixture
def desks(production):
    with production.desks() as desks:
        yield desks
