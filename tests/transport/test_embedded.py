import resource
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from castline.errors import CastlineError
from castline.messages import Erase, Rename
from castline.runtime.local import stored_updates
from castline.settings import Settings
from castline.simulator import Broadcast
from castline.transport import Embedded, folder
from tests.cli.command import eventually, lines_of
from tests.transport.sites import metric, status_of, unbroken

SHOTS = list(islice(Broadcast("news", seed=1), 120))


def run(data, *batches, **settings):
    with Embedded(data, Settings(**settings)) as transport:
        for shots in batches:
            assert transport.accept(shots) == [None] * len(shots)
    return list(stored_updates(data))


def test_a_full_disk_refuses_the_batch_and_loses_nothing(tmp_path):
    with Embedded(tmp_path / "full") as transport:
        transport.accept(SHOTS[:40])
        database = transport._folder._database
        database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(CastlineError, match=r"disk is full.*has room"):
            transport.accept(SHOTS[40:])
        database.execute("PRAGMA max_page_count = 1000000")
        transport.accept(SHOTS[40:])
    assert list(stored_updates(tmp_path / "full")) == run(tmp_path / "roomy", SHOTS)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux to limit a running process")
def test_a_service_whose_disk_fills_up_says_so_and_goes_on_when_there_is_room(embedded):
    process = embedded.serve()
    embedded.post(process, SHOTS[:40])
    room = (embedded.data / "castline.db-wal").stat().st_size
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room + 10_000, resource.RLIM_INFINITY))
    assert status_of(f"{process.url}/v1/shots", lines_of(SHOTS[40:]).encode()) == 503
    assert metric(process, "castline_commit_failures_total") == 1
    assert embedded.updates() == unbroken(SHOTS[:40])
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    embedded.post(process, SHOTS[40:])
    assert embedded.updates() == unbroken(SHOTS)


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "castline.db").write_text("notes " * 100)
    with pytest.raises(CastlineError, match="not a database"):
        Embedded(tmp_path)


def erasure():
    return Erase(cast="news", id="erasure", by="ann", at=0, person="p1")


def test_a_scrub_that_finds_the_disk_full_is_tried_until_there_is_room(tmp_path):
    with Embedded(tmp_path) as transport:
        transport.accept([*SHOTS, Rename(cast="news", id="naming", by="ann", at=0, person="p1", name="Secret")])
        database = transport._folder._database
        # VACUUM begins by attaching the file for its copy. Without it, it fails as on a full disk.
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        transport.accept([erasure()])
        assert transport.is_erasing()
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 10)
        eventually(lambda: not transport.is_erasing())
        assert not any(b"Secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_scrub_that_was_held_up_goes_on_after_a_restart(tmp_path):
    run(tmp_path, SHOTS)
    with closing(sqlite3.connect(tmp_path / "castline.db")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM updates")
        run(tmp_path, [erasure()])
        with Embedded(tmp_path) as transport:
            assert transport.is_erasing()
            reader.rollback()
            eventually(lambda: not transport.is_erasing())


def test_the_updates_are_read_whole_across_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_PAGE", 7)
    assert run(tmp_path, SHOTS) == list(stored_updates(tmp_path, "news")) == unbroken(SHOTS)["news"]
