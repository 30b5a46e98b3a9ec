"""What each released format stored must open whole. Never rewrite a file in `released/`: add one beside it."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import islice
from math import inf
from pathlib import Path

import pytest

from castline.archive import Retention
from castline.archive.queries import evidence, schedule, trail
from castline.archive.queries.airtime import sightings
from castline.archive.queries.alerts import described
from castline.archive.queries.identities import described as described_identities
from castline.archive.queries.reports import report
from castline.archive.queries.suggestions import suggestions
from castline.gateway.requests import UndoRequest, corrections_for
from castline.messages import Undo
from castline.messages.api import Selection
from castline.runtime.directory import directing
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process, stored_updates
from castline.settings import Settings
from castline.simulator import Broadcast
from castline.transport import folder
from tests.cast.studio import Studio

RELEASED = Path(__file__).with_name("released")
FOR_EVER = Keeping(retention=Retention(face_days=inf))


def unpack(sample, data):
    shutil.copytree(RELEASED / sample / "media", data / "media")
    for name in "castline", "archive":
        with closing(sqlite3.connect(data / f"{name}.db")) as database:
            database.executescript((RELEASED / sample / f"{name}.sql").read_text())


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
    unpack("folder-2", tmp_path)
    studio = Studio(seed=2, dimension=8, noise=0.1)
    studio.numbers, studio.time = iter(range(3000, 4000)), 300
    with one_process(tmp_path, Settings(), keeping=FOR_EVER) as (transport, archive):
        assert archive.thumbnail("cast", "t2000") == b"\xff\xd8sample"
        assert transport.accept([studio.shot("eve")]) == [None]
        with archive.reading("cast") as reading:
            people = [(each.id, each.name, each.screen_time) for each in report(reading, Selection(start=0)).people]
    assert people == [("p1~1", "Ada", 8), ("p2~1", None, 8), ("p1", None, 4)]


@pytest.fixture
def two_casts(tmp_path):
    """A folder and an archive, both of format 2, with the first 20 shots of `simulated` in the casts news and talk.

    Both show the same two leads. In news, p2 is named Ada and watched, and Di is enrolled. In talk, p1 is named Bo.
    """
    unpack("folder-2-archive-2", tmp_path)
    return tmp_path


def simulated(cast, first, last, **options):
    shots = islice(Broadcast(cast, seed=1, cast="world", dimension=64, people=3, leads=3, **options), first, last)
    return [shot.model_copy(update={"cast": cast}) for shot in shots]


def test_an_archive_of_format_2_opens_whole_and_goes_on(two_casts):
    before = list(stored_updates(two_casts))
    with one_process(two_casts, Settings(), keeping=FOR_EVER) as (transport, archive):
        assert archive.is_current()
        people = [each for cast in ("news", "talk") for each in archive.people(cast).people]
        assert [(each.id, each.name, each.watched, each.screen_time, each.appearances) for each in people] == [
            ("p1", None, False, 20.326, 5),
            ("p2", "Ada", True, 15.69, 7),
            ("p1", "Bo", False, 19.983, 7),
            ("p2", None, False, 16.908, 8),
        ]
        assert (archive.person("news", "p3").name, archive.person("news", "p3").watched) == ("Di", True)
        assert archive.thumbnail("news", "62917617d33a40e5@0.0=lead-0").startswith(b"\xff\xd8")
        undo = Undo(cast="talk", id="later", by="ann", at=0, correction="naming")
        assert not any(transport.accept([*simulated("news", 20, 24), undo]))
        assert archive.person("news", "p2").screen_time > 15.69
        assert archive.person("talk", "p1").name is None
        with archive.reading("news") as reading:  # Ada's visit goes on, and is not announced again.
            assert [each.start for each in sightings(reading, 0, 10).sightings] == [25.88]
    assert folder.summary_of(two_casts).version == folder.VERSION
    assert (len(before), list(stored_updates(two_casts))[: len(before)]) == (111, before)


def test_the_people_of_an_archive_of_format_2_get_identities_and_keep_their_watches(two_casts):
    with one_process(two_casts, Settings(), keeping=FOR_EVER) as (transport, archive), directing(archive) as director:

        def alerts():
            director.catch_up()
            with archive.looking() as session:
                found = described(session, session.column("SELECT key FROM alerts ORDER BY key")).values()
            return [(each.name, each.cast, each.person) for each in found]

        assert alerts() == []  # The past rings nobody.
        for name, person in ("Ada", "p2"), ("Bo", "p1"):
            news, talk = (archive.person(cast, person) for cast in ("news", "talk"))
            assert news.identity == talk.identity is not None
            assert news.name == talk.name == name
        assert len({archive.person("news", person).identity for person in ("p1", "p2", "p3")} - {None}) == 3
        transport.accept(simulated("talk", 20, 24, start=600))
        assert alerts() == [("Ada", "talk", "p2")]


def test_a_folder_and_an_archive_of_format_4_open_whole_and_go_on(tmp_path):
    """Ada is enrolled and watched, and takes turns with Bo. His last shot still waits in the folder."""
    unpack("folder-4-archive-4", tmp_path)
    before, studio = list(stored_updates(tmp_path)), Studio(seed=5, dimension=32, noise=0.2)
    studio.numbers = iter(range(1000, 2000))
    with one_process(tmp_path, Settings(), keeping=FOR_EVER) as (transport, archive), directing(archive) as director:
        ada, bo = (archive.person("cast", person) for person in ("p1", "p2"))
        assert [(each.name, each.screen_time) for each in (ada, bo)] == [("Ada", 8), (None, 10)]
        assert archive.thumbnail("cast", "t0") == archive.thumbnail("cast", "t16")
        with archive.reading("cast") as reading:
            frame, box = evidence.frame(reading, "t0")
        assert (archive.media.get(frame)[:2], box) == (b"\xff\xd8", (0, 0.25, 0.25, 0.5, 0.5))

        assert transport.accept([studio.shot("ada", at=3600, breaks=[{"start": 3601, "end": 3602}])]) == [None]
        director.catch_up()
        assert archive.person("cast", "p1").screen_time == 10
        with archive.network() as network:
            assert described_identities(network, [ada.identity])[ada.identity].attributes == {"party": "Green"}
            alerts = described(network.session, network.column("SELECT key FROM alerts ORDER BY key")).values()
            assert [(each.identity, each.start) for each in alerts] == [(ada.identity, 0), (ada.identity, 3600)]
            assert schedule.breaks(network, "one", 0, 10**7) == [(3_601_000, 3_602_000)]
    assert folder.summary_of(tmp_path).version == folder.VERSION
    assert list(stored_updates(tmp_path))[: len(before)] == before


@pytest.mark.parametrize(("sample", "kept"), [("folder-4-corrected", 3), ("folder-5", 4)])
def test_stored_corrections_can_be_undone_exactly(tmp_path, sample, kept):
    """Bo was named, merged into p1, and aired twice more. Then two appearances of p2 were split off and named."""
    unpack(sample, tmp_path)
    with one_process(tmp_path, Settings(), keeping=FOR_EVER) as (transport, archive):

        def people():
            return {each.id: (each.name, each.appearances) for each in archive.people("cast").people}

        assert people() == {"p1": ("Bo", 12), "p2": (None, kept), "p4": ("Twin", 2)}
        with archive.reading("cast") as reading:
            then = trail.entry(reading, "merge").then
        assert {person: each.label for person, each in then.items()} == {"p3": "Bo", "p1": "Person 1"}
        for correction in "merge", "split":
            take_back(correction, transport, archive)
        assert people() == {"p1": (None, 6), "p2": (None, kept + 2), "p5": ("Bo", 6)}


def test_format_5_keeps_printed_names_rejections_breaks_and_the_schedule(tmp_path):
    """A name was printed under p2 during an advert break, and rejected."""
    unpack("folder-5", tmp_path)
    with one_process(tmp_path, Settings(), keeping=FOR_EVER) as (transport, archive):

        def suggested():
            with archive.reading("cast") as reading:
                return [(each.person.id, each.name) for each in suggestions(reading)]

        with archive.network() as network:
            assert schedule.titles(network) == ["News"]
            assert schedule.breaks(network, "one", 0, 10**7) == [(101_000, 102_000)]
        assert suggested() == []
        take_back("rejection", transport, archive)
        assert suggested() == [("p2", "Cy Wrong")]


def take_back(correction, transport, archive):
    with archive.reading("cast") as reading:
        undo = corrections_for(reading, UndoRequest(action="undo", correction=correction), "ann")
    assert transport.accept(undo) == [None]
