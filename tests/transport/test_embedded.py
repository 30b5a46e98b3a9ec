import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from castline.errors import CastlineError
from castline.settings import Settings
from castline.simulator import Broadcast
from castline.transport import Embedded, stored_updates

SHOTS = list(islice(Broadcast("news", seed=1), 120))


def run(data, *batches, **settings):
    with Embedded(data, Settings(**settings)) as transport:
        for shots in batches:
            assert transport.accept(shots) == [None] * len(shots)
    return list(stored_updates(data))


def execute(data, statement):
    with closing(sqlite3.connect(data / "castline.db")) as database, database:
        return database.execute(statement).fetchall()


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


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE state SET record = zeroblob(length(record)) WHERE rowid = 9", "cast 'news' fails its checksum"),
        ("DELETE FROM state WHERE rowid = 9", "cast 'news' is not complete"),
        ("PRAGMA user_version = 99", "upgrade Castline"),
    ],
)
def test_a_damaged_folder_is_refused_and_left_as_it_is(tmp_path, damage, message):
    updates = run(tmp_path, SHOTS[:60])
    execute(tmp_path, damage)
    with pytest.raises(CastlineError, match=message):
        run(tmp_path, SHOTS[60:])
    assert execute(tmp_path, "SELECT count(*) FROM updates") == [(len(updates),)]


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "castline.db").write_text("notes " * 100)
    with pytest.raises(CastlineError, match="not a database"):
        Embedded(tmp_path)


def test_thumbnails_go_when_the_retention_period_ends(tmp_path):
    run(tmp_path, *([shot] for shot in SHOTS), retention_days=0.001)
    kept = {track for [track] in execute(tmp_path, "SELECT track FROM thumbnails")}
    tracks = [track for shot in SHOTS for track in shot.tracks]
    assert tracks[-1].id in kept
    assert tracks[0].id not in kept
