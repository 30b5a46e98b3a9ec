"""A data folder's archive: its migration from format 1, its backup, and PostgreSQL in its place."""

import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from castline.clusterer import Clusterer
from castline.errors import CastlineError
from castline.runtime import local
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process, stored_updates
from castline.settings import Settings
from castline.transport import folder
from castline.transport.checkpoints import checkpoint
from tests.archive.servers import Postgres
from tests.archive.test_roles import NEWS, must_hold
from tests.cli.command import castline, eventually, fetch
from tests.transport.sites import has_logged, unbroken

RELEASED = Path(__file__).parents[1] / "transport" / "released"


def folder_of_format_1(data, shots):
    """The released sample's tables, with more in them."""
    data.mkdir()
    batch = Clusterer(Settings()).handle(shots)
    with closing(sqlite3.connect(data / "castline.db")) as database, database:
        database.executescript((RELEASED / "folder-1.sql").read_text())
        database.executescript("DELETE FROM updates; DELETE FROM state; DELETE FROM faces")
        rows = [(update.cast, update.to_json()) for update in batch.updates]
        database.executemany("INSERT INTO updates VALUES (NULL, ?, ?, 1e9, NULL)", rows)
        database.executemany("INSERT INTO faces VALUES (?, ?, ?, ?, 100)", (face[:4] for face in batch.faces))
        records = checkpoint(batch.engines["news"]).items()
        database.executemany("INSERT INTO state VALUES ('news', ?, ?)", [each for each in records if each[1]])


def in_slow_small_pages():
    let_go = folder.Folder.let_go
    folder._PAGE, local.PROGRESS_SECONDS = 25, 0
    folder.Folder.let_go = lambda *arguments: time.sleep(0.03) or let_go(*arguments)


def test_a_folder_of_format_1_migrates_with_progress_however_often_it_is_killed(embedded):
    folder_of_format_1(embedded.data, NEWS[:100])
    assert embedded.updates() == unbroken(NEWS[:100])
    for _ in range(4):
        process = embedded.start(prepare=in_slow_small_pages)
        eventually(lambda process=process: process.stderr.count("to go") > 2, pause=0.005)
        process.kill()
    assert folder.summary_of(embedded.data, count_faces=True).faces
    assert "half-way through its migration" in castline("report", "news", "--data", embedded.data).stderr
    embedded.post(embedded.serve(), NEWS[100:])
    must_hold(NEWS, embedded.data / "archive.db", embedded.data / "media")
    assert folder.summary_of(embedded.data, count_faces=True).faces == 0


def test_a_report_on_a_folder_of_format_1_leaves_it_as_it_is(tmp_path):
    folder_of_format_1(tmp_path / "data", NEWS)
    assert castline("report", "news", "--data", tmp_path / "data").stdout.count("person,p") > 3
    assert folder.summary_of(tmp_path / "data").version == 1


def test_a_folder_opens_only_with_the_media_store_that_has_its_pictures(tmp_path):
    def open_with(media):
        with one_process(tmp_path / "data", Settings(), keeping=Keeping(media=media and str(media))) as (transport, _):
            transport.accept(NEWS[:10])

    (tmp_path / "file").touch()
    with pytest.raises(CastlineError, match=r"media store .* cannot be used"):
        open_with(tmp_path / "file" / "media")
    open_with(tmp_path / "pictures")
    with pytest.raises(CastlineError, match="give the --media that it was written with"):
        open_with(None)
    open_with((tmp_path / "pictures").rename(tmp_path / "moved"))


def test_a_second_folder_cannot_write_into_anothers_database(tmp_path, postgres):
    keeping = Keeping(database=postgres.new_database())
    with one_process(tmp_path / "own", Settings(), keeping=keeping) as (transport, _):
        transport.accept(NEWS[:10])
    refusal = pytest.raises(CastlineError, match="is not the folder that this archive belongs to")
    with refusal, one_process(tmp_path / "typo", Settings(), keeping=keeping):
        pass


@pytest.mark.parametrize(
    ("file", "change"),
    [("castline.db", "PRAGMA user_version = 99"), ("archive.db", "UPDATE archive_version SET version_num = '99'")],
)
def test_a_later_format_is_refused_untouched(tmp_path, file, change):
    with one_process(tmp_path, Settings()) as (transport, _):
        transport.accept(NEWS[:10])
    with closing(sqlite3.connect(tmp_path / file)) as database, database:
        database.execute(change)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    refusal = castline("serve", "--data", tmp_path, "--port", 0)
    assert (refusal.returncode, "upgrade Castline" in refusal.stderr) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_backup_of_a_live_folder_goes_on_as_the_folder_would(embedded, tmp_path):
    process, done = embedded.serve(), threading.Event()

    def keep_posting():
        for shot in NEWS:
            embedded.post(process, [shot])
            done.wait(0.03)

    embedded.post(process, NEWS[:20])
    (posting := threading.Thread(target=keep_posting)).start()
    backups = [embedded.run("backup", tmp_path / f"copy-{number}") for number in range(3)]
    assert [backup.wait() for backup in backups] == [0] * 3
    done.set()
    posting.join()
    for copy in tmp_path.glob("copy-*"):
        assert len(list(stored_updates(copy))) >= len(unbroken(NEWS[:20])["news"])
        with one_process(copy, Settings()) as (transport, _):
            transport.accept(NEWS)
        must_hold(NEWS, copy / "archive.db", copy / "media")
    assert "exists already" in castline("backup", tmp_path / "copy-0", "--data", embedded.data).stderr


def test_parts_of_a_folder_from_different_moments_are_refused(tmp_path):
    for shots, name in (NEWS[:10], "early"), (NEWS[10:20], "late"):
        with one_process(tmp_path / "data", Settings()) as (transport, _):
            transport.accept(shots)
        shutil.copytree(tmp_path / "data", tmp_path / name)
    for file, cause in ("archive.db", "its past is in another archive"), ("castline.db", "older than its archive"):
        shutil.copytree(tmp_path / "late", mixed := tmp_path / f"early-{file}")
        shutil.copy(tmp_path / "early" / file, mixed)
        with pytest.raises(CastlineError, match=cause), one_process(mixed, Settings()):
            pass


def test_a_folder_may_keep_its_archive_in_postgresql_and_waits_for_it(embedded):
    with Postgres() as server:
        process = embedded.serve("--database", database := server.new_database())
        embedded.post(process, NEWS[:50])
        assert fetch(f"{process.url}/v1/casts/news")["seq"] == len(unbroken(NEWS[:50])["news"])
        server.stop()
        embedded.post(process, NEWS[50:])
        assert has_logged(process, "the archive waits")
        server.start()
        must_hold(NEWS, database, embedded.data / "media")
        assert list(stored_updates(embedded.data, None, Keeping(database=database))) == unbroken(NEWS)["news"]
    assert "give the --database" in castline("report", "news", "--data", embedded.data).stderr


def test_a_service_lets_go_of_a_stopped_casts_faces_by_itself(embedded):
    process = embedded.serve("--face-days", 2 / 86_400)
    embedded.post(process, NEWS[:30])
    faces = [face for shot in NEWS[:30] for face in shot.faces()]

    def kept():
        stored = b"".join(path.read_bytes() for path in embedded.data.rglob("*") if path.is_file())
        return [face for face in faces if face.vector in stored or face.jpeg[-400:-200] in stored]

    assert kept()
    eventually(lambda: not list(embedded.data.glob("media/faces/**/*.v1")) and not kept(), pause=0.5)
    assert fetch(f"{process.url}/v1/casts/news")["people"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--database", "mysql://me:secret@localhost/db", "--data", "DATA"], "takes postgresql://"),
        (["--database", "postgresql://me:secret@127.0.0.1:1/db", "--data", "DATA"], "cannot be used"),
        (["--database", "postgresql://localhost/db"], "give --data or --kafka too"),
        (["--media", "ftp://localhost/pictures", "--data", "DATA"], "a folder or s3://"),
        (["--media", "pictures"], "give --data or --database too"),
        (["--log-days", "0"], "--log-days is 0.0"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, options, message):
    refusal = castline("serve", "--port", 0, *(tmp_path if word == "DATA" else word for word in options))
    assert (refusal.returncode, message in refusal.stderr, "secret" in refusal.stderr) == (1, True, False)
    assert not list(tmp_path.iterdir())
