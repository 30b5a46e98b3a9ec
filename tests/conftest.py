import os
from contextlib import ExitStack, closing
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from castline.archive import Archive
from tests.archive.servers import Postgres
from tests.gateway.parts import Clock
from tests.shared import SHARED
from tests.transport.broker import HAS_APACHE, OWN_KAFKA, Apache, new_broker

# Small matrices gain nothing from threads, which would only take the cores from other tests.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of labelled streams, footage and models, which cannot be redistributed with the project."""
    if not SHARED.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs the evaluation data in {SHARED}; set CASTLINE_SHARED if it lies elsewhere")
    return SHARED


@pytest.fixture
def broker(tmp_path):
    """One that the test may stop."""
    with new_broker(tmp_path / "broker") as broker:
        yield broker


@pytest.fixture(scope="session")
def apache(tmp_path_factory):
    with Apache(tmp_path_factory.mktemp("apache") / "broker") as broker:
        yield broker


@pytest.fixture
def hosts(request):
    """A broker's address. Apache Kafka takes seconds to start, so tests share one, each under its own topic prefix."""
    return OWN_KAFKA or request.getfixturevalue("apache" if HAS_APACHE else "broker").hosts


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["sqlite", "postgresql"])
def new_archive(request, tmp_path, clock):
    """Makes empty archives in one kind of database. Every test that takes an archive runs on both."""
    numbers = count()

    def new_archive(retention=None):
        folder = tmp_path / f"archive-{next(numbers)}"
        folder.mkdir()
        database = folder / "archive.db" if request.param == "sqlite" else server.new_database()
        archive = opened.enter_context(closing(Archive(clock, retention, database=database, media=folder / "media")))
        archive.upgrade()
        archive.folder = folder
        return archive

    server = request.param == "postgresql" and request.getfixturevalue("postgres")
    with ExitStack() as opened:
        yield new_archive


@pytest.fixture
def archive(new_archive):
    return new_archive()
