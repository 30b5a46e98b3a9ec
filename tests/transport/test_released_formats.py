"""What each released format stored must open whole. Never rewrite a file in `released/`: add one beside it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from castline.messages import Undo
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
