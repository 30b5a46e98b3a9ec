"""Stills and confidence in the archive, beyond what the count from scratch in `test_fold` covers."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from castline.archive import Archive, Retention, migrations
from castline.archive.queries import airtime, correction_tracks, trail
from castline.archive.queries.casts import people
from castline.errors import CastlineError
from castline.messages import Corrected
from castline.messages.api import Range, Selection
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process, stored_archive, stored_updates
from castline.settings import DAY, Settings
from tests.archive.test_folder import RELEASED
from tests.archive.test_keeping import tidy
from tests.gateway.parts import Script

HOUR = 3600


def times(archive, cast="news", **asked):
    with archive.reading(cast) as reading:
        return {p.id: (p.screen_time, p.still_time) for p in people(reading, Selection(**asked)).people}


def appearances(archive, person, cast="news", **asked):
    with archive.reading(cast) as reading:
        return airtime.appearances(reading, person, Range(), 0, 99, **asked).appearances


def corrected(script, correction, action, person, *others):
    unset = dict.fromkeys(["on", "undoes", "restores", "refused", "reason"])
    return script._add(
        Corrected, correction=correction, action=action, by="ann", at=0, person=person, others=others, **unset
    )


def tables(archive):
    with archive.reading("news") as reading:
        return {name: sorted(reading.rows(f"SELECT * FROM {name}")) for name in ("people", "totals", "faces", "ids")}


def test_a_new_confidence_changes_nothing_else_and_leaves_an_undo_its_tracks(archive):
    def to_undo(correction):
        with archive.reading("news") as reading:
            return [each.id for each in correction_tracks.to_undo(reading, trail.entry(reading, correction))["tracks"]]

    script = Script().show("p1", 0, 2).assign("merged", "p2", 2, 4, confidence=0.5).merge("p2", "p1")
    corrected(script, "merging", "merge", "p2", "p1").assign("moved", "p1", 4, 6, correction="moving", confidence=1)
    corrected(script, "moving", "split", "p3", "p1").play(archive)
    before = tables(archive)
    script.assign("merged", "p1", 2, 4, confidence=0.95).assign("moved", "p1", 4, 6, confidence=0.99).play(archive)
    assert [each.confidence for each in appearances(archive, "p1")] == [0.99, 0.95, None]
    assert tables(archive) == before
    assert (to_undo("merging"), to_undo("moving")) == (["merged"], ["moved"])


def test_a_still_stays_one_when_a_correction_moves_it_and_moves_it_back(archive):
    script = Script().show("p1", 0, 4).show("p2", 8, 9).assign("photo", "p1", 2, 8, still=True).play(archive)
    assert times(archive) == {"p1": (8, 4), "p2": (1, 0)}
    script.assign("photo", "p2", 2, 8, correction="moving", confidence=1).play(archive)
    assert times(archive) == {"p1": (4, 0), "p2": (7, 6)}
    script.assign("photo", "p1", 2, 8, correction="undoing", confidence=1).play(archive)
    assert times(archive) == {"p1": (8, 4), "p2": (1, 0)}


def test_still_time_follows_ageing_and_erasure(new_archive, clock):
    archive = new_archive(Retention(record_days=1))
    script = Script().show("p1", 0, 2 * HOUR).show("p2", 0, HOUR, still=True).play(archive)
    clock.now += DAY / 2
    script.show("p1", HOUR, 3 * HOUR, still=True).show("p3", 0, 5, still=True).erase("p3", ["p3@0"]).play(archive)
    assert times(archive) == times(archive, start=0) == {"p1": (3 * HOUR, HOUR), "p2": (HOUR, HOUR)}
    clock.now += 0.75 * DAY
    tidy(archive)
    assert times(archive) == times(archive, start=0) == {"p1": (2 * HOUR, 2 * HOUR)}
    with archive.reading("news") as reading:
        assert reading.column("SELECT sum(still_time) FROM totals WHERE hours = 1") == [2 * HOUR * 1000]


def test_someone_is_on_air_as_a_still_only_while_no_stream_has_them_in_person(archive):
    def as_still():
        streams = {each.name: [p.on_air_as_still for p in each.on_air] for each in archive.cast("news").streams}
        return archive.person("news", "p1").on_air_as_still, streams

    script = Script().show("p1", 0, 2).show("p1", 2, 4, still=True).play(archive)
    assert as_still() == (True, {"one": [True]})
    script.assign("live", "p1", 0, 4, stream="two").watch(0, 4, "two").play(archive)
    assert as_still() == (False, {"one": [True], "two": [False]})
    script.watch(4, 6).watch(4, 6, "two").play(archive)
    assert as_still() == (False, {"one": [], "two": []})


def test_a_long_timeline_marks_the_hours_that_are_mostly_stills(archive):
    Script().show("p1", 0, 60, confidence=0.9).show("p1", 5 * HOUR, 5 * HOUR + 60, still=True).play(archive)
    with archive.reading("news") as reading:
        whole, sure = (
            airtime.timeline(reading, ["p1"], Range(start=0, end=400 * HOUR, min_confidence=least))
            for least in (0, 0.9)
        )
    assert (whole.people["p1"], whole.stills["p1"]) == ([(0, HOUR), (5 * HOUR, 6 * HOUR)], [(5 * HOUR, 6 * HOUR)])
    assert (sure.people, sure.stills) == ({"p1": [(0, 60)]}, {})


def test_the_order_by_time_in_person_is_read_from_an_index(archive, monkeypatch):
    Script().show("p1", 0, 2).play(archive)
    with archive.reading("news") as reading:
        ask, plans = reading.session.rows, []

        def explained(query, **values):
            if "ORDER BY screen_time - still_time" in query:
                plans.append(str(ask(f"EXPLAIN {'QUERY PLAN' * reading.session.is_sqlite} {query}", **values)))
            return ask(query, **values)

        if not reading.session.is_sqlite:
            reading.session.run("SET LOCAL enable_sort = off")  # Sorting so few rows would be cheaper.
        monkeypatch.setattr(reading.session, "rows", explained)
        people(reading, Selection(order="in_person"), limit=1)
    [plan] = plans
    assert "people_by_time_in_person" in plan
    assert "TEMP B-TREE" not in plan
    assert "Sort" not in plan


def test_an_archive_of_format_1_is_upgraded_with_no_stills_and_no_confidence(tmp_path):
    shutil.copytree(RELEASED / "folder-2" / "media", tmp_path / "media")
    for name in "castline", "archive":
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as database:
            database.executescript((RELEASED / "folder-2" / f"{name}.sql").read_text())
    updates = list(stored_updates(tmp_path))
    with pytest.raises(CastlineError, match="earlier format"), stored_archive(tmp_path, "cast", Keeping()):
        pass
    with one_process(tmp_path, Settings()) as (_, archive):
        expected = {"p1~1": (8, 0), "p2~1": (8, 0), "p1": (2, 0)}
        assert times(archive, "cast", former=True, order="in_person") == expected
        assert times(archive, "cast", former=True, start=0) == expected
        assert times(archive, "cast", former=True, min_confidence=0.01) == {}
        assert [(each.confidence, each.still) for each in appearances(archive, "p1", "cast", still=False)] == [
            (None, False)
        ]
    assert updates
    assert list(stored_updates(tmp_path)) == updates


def test_rows_of_format_1_in_postgresql_are_upgraded_too(postgres, monkeypatch):
    url = postgres.new_database()
    with monkeypatch.context() as earlier, closing(Archive(database=url)) as archive:
        earlier.setattr(migrations, "VERSION", 1)
        migrations.upgrade(archive._database)
        with archive._database.writing() as session:
            session.run("INSERT INTO casts (name, seq, keys, listed, longest) VALUES ('news', 1, 3, 1, 2000)")
            first = {"stream": (1 << 40) + 1, "person": (1 << 40) + 2, "appearance": (1 << 40) + 3}
            for statement in (
                "streams (key, cast_key, name) VALUES (:stream, 1, 'one')",
                "people VALUES (:person, 1, 'p1', NULL, true, false, false, false, false, 2000, 1)",
                "ids VALUES (:id, :person, NULL)",
                "appearances VALUES (:appearance, :person, :stream, :track, 0, 2000, NULL, 0)",
                "tracks VALUES (:track, :appearance, 0, 2000, 0.5, 'p1', NULL)",
                "totals VALUES (:stream, 1, 0, :person, 2000, 1)",
            ):
                session.run(f"INSERT INTO {statement}", id="1:p1", track="1:a", **first)
    with closing(Archive(database=url)) as archive:
        archive.upgrade()
        script = Script().assign("b", "p1", 2, 5, appearance="a", still=True, confidence=0.7)
        archive.apply(script.updates[1:])
        assert times(archive) == times(archive, start=0, end=HOUR) == {"p1": (5, 3)}
        assert [(each.confidence, each.still) for each in appearances(archive, "p1")] == [(0.7, True)]
