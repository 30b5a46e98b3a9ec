"""What each released format stored must open whole. Never rewrite a file in `released/`: add one beside it."""

import json
import shutil
import sqlite3
from contextlib import closing
from math import inf
from pathlib import Path

from castline.archive import Retention
from castline.archive.queries.reports import report
from castline.messages import Undo
from castline.messages.api import Selection
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process, stored_updates
from castline.settings import Settings
from tests.cast.studio import Studio

RELEASED = Path(__file__).with_name("released")


def test_a_data_folder_of_format_1_opens_and_goes_on(tmp_path):
    """It holds made-up faces of Ada, Bo and Cy. Ada was named, Cy hidden, and Di enrolled."""
    with closing(sqlite3.connect(tmp_path / "castline.db")) as database:
        database.executescript((RELEASED / "folder-1.sql").read_text())
    studio = Studio(seed=1)
    studio.numbers, studio.time = iter(range(1000, 2000)), 100
    with one_process(tmp_path, Settings()) as (transport, archive):
        assert [(each.name, each.screen_time) for each in archive.people("cast").people] == [("Ada", 8), (None, 8)]
        undo = Undo(cast="cast", id="later", by="ann", at=0, correction="hiding")
        assert transport.accept([studio.shot("ada"), studio.shot("di"), undo]) == [None] * 3
        people = [(each.name, each.screen_time) for each in archive.people("cast").people]
    assert people == [("Ada", 10), (None, 8), (None, 6), ("Di", 2)]
    seqs = [json.loads(line)["seq"] for line in stored_updates(tmp_path)]
    assert seqs == list(range(1, len(seqs) + 1))


def test_a_data_folder_of_format_2_opens_and_goes_on(tmp_path):
    """The folder above after its migration, with a reset before Eve came on. Her thumbnail is eight made-up bytes."""
    shutil.copytree(RELEASED / "folder-2" / "media", tmp_path / "media")
    for name in "castline", "archive":
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as database:
            database.executescript((RELEASED / "folder-2" / f"{name}.sql").read_text())
    studio = Studio(seed=2, dimension=8, noise=0.1)
    studio.numbers, studio.time = iter(range(3000, 4000)), 300
    with one_process(tmp_path, Settings(), keeping=Keeping(retention=Retention(face_days=inf))) as (transport, archive):
        assert archive.thumbnail("cast", "t2000") == b"\xff\xd8sample"
        assert transport.accept([studio.shot("eve")]) == [None]
        with archive.reading("cast") as reading:
            people = [(each.id, each.name, each.screen_time) for each in report(reading, Selection(start=0)).people]
    assert people == [("p1~1", "Ada", 8), ("p2~1", None, 8), ("p1", None, 4)]
