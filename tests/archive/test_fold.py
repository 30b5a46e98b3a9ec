"""The fold, against counts from scratch. These run on both databases, as do the gateway's tests."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from castline.archive import Archive, OvertakenError, Step, thinning
from castline.archive.queries import airtime, casts
from castline.archive.spans import periods_of
from castline.errors import NotFoundError
from castline.messages import Face
from castline.messages.api import Range, Selection
from tests.gateway.parts import Script


def totals(archive, cast="news", **options):
    return {person.id: (person.screen_time, person.appearances) for person in archive.people(cast, **options).people}


def face_of(archive, person):
    url = archive.person("news", person).thumbnail
    return url and archive.thumbnail("news", url.partition("track=")[2])


class Held(NamedTuple):
    """A track, as the count from scratch knows it."""

    person: str | None
    stream: str
    start: int
    end: int
    appearance: str
    still: bool
    confidence: float | None


def moments(tracks, start=0, end=99):
    return {(moment, each.stream) for each in tracks for moment in range(max(each.start, start), min(each.end, end))}


def still_moments(tracks, *within):
    return moments(tracks, *within) - moments([each for each in tracks if not each.still], *within)


class Folding(RuleBasedStateMachine):
    """Whatever the updates and however they are batched, the archive agrees with a count from scratch."""

    seats = st.integers(0, 2)
    confidences = st.sampled_from([None, 0.2, 0.6, 0.9])

    def __init__(self, archive, cast, unit):
        """Times are whole `unit`s of seconds."""
        super().__init__()
        self.archive, self.script, self.unit = archive, Script(cast), unit
        self.ids, self.founded = ["p0", "p1", "p2"], 3
        self.tracks, self.successors = {}, {}
        """The tracks are in the order of their latest `assigned`."""

    def by_person(self, min_confidence=0):
        latest = {(each.person, each.appearance): each.confidence or 0 for each in self.tracks.values()}
        held = defaultdict(list)
        for each in self.tracks.values():
            if each.person and latest[each.person, each.appearance] >= min_confidence:
                held[each.person].append(each)
        return held

    def send(self, track, held):
        person, stream, start, end, *_ = held
        fields = {name: getattr(held, name) for name in ("appearance", "still", "confidence")}
        self.script.assign(track, person, start * self.unit, end * self.unit, stream=stream, **fields)
        before = self.tracks.pop(track, None)
        stays_a_still = before and before.person and before.still and (before.start, before.end) == (start, end)
        self.tracks[track] = held._replace(still=True) if stays_a_still else held

    def replace(self, seat):
        self.ids[seat], self.founded = f"p{self.founded}", self.founded + 1

    @rule(
        track=st.sampled_from("abcdefghij"),
        seat=seats | st.none(),
        stream=st.sampled_from("xy"),
        start=st.integers(0, 12),
        length=st.integers(0, 6),
        appearance=st.sampled_from("ABCD"),
        still=st.booleans(),
        confidence=confidences,
    )
    def assign(self, track, seat, stream, start, length, appearance, still, confidence):
        person = None if seat is None else self.ids[seat]
        self.send(track, Held(person, stream, start, start + length, appearance, still, confidence))

    @rule(which=st.integers(0, 9), confidence=confidences, seat=seats | st.none())
    def restate_or_move(self, which, confidence, seat):
        if self.tracks:
            track, held = list(self.tracks.items())[which % len(self.tracks)]
            self.send(
                track, held._replace(confidence=confidence, person=held.person if seat is None else self.ids[seat])
            )

    @rule(seat=seats, step=st.integers(1, 2))
    def merge(self, seat, step):
        person, into = self.ids[seat], self.ids[(seat + step) % 3]
        self.script.merge(person, into)
        self.tracks = {
            id: row._replace(person=into) if row.person == person else row for id, row in self.tracks.items()
        }
        self.successors = {old: into if new == person else new for old, new in self.successors.items()} | {person: into}
        self.replace(seat)

    @rule(seat=seats)
    def expire(self, seat):
        self.script.expire(self.ids[seat])
        self.tracks = {id: row for id, row in self.tracks.items() if row.person != self.ids[seat]}
        self.replace(seat)

    @rule(repeat=st.booleans())
    def play(self, repeat):
        batch = self.script.updates
        self.script.play(self.archive)
        if repeat:
            self.archive.apply(batch)

    @rule(start=st.integers(0, 16), length=st.integers(1, 18), least=st.sampled_from([0, 0, 0.2, 0.9]))
    def count_a_range(self, start, length, least):
        self.script.play(self.archive)
        within, unit = (start, start + length), self.unit
        held = {person: tracks for person, tracks in self.by_person(least).items() if moments(tracks, *within)}
        asked = Selection(
            start=start * unit, end=within[1] * unit, min_confidence=least, unlisted=True, order="in_person"
        )
        with self.archive.reading(self.script.cast) as reading:
            people = [person for person in casts.people(reading, asked).people if person.screen_time]
        assert {p.id: (p.screen_time / unit, p.still_time / unit) for p in people} == {
            p: (len(moments(tracks, *within)), len(still_moments(tracks, *within))) for p, tracks in held.items()
        }
        assert people == sorted(people, key=lambda p: (-p.time_in_person, -p.screen_time))
        if all(each.start < each.end for each in self.tracks.values()):
            assert {p.id: (p.appearances, p.first_seen / unit, p.last_seen / unit) for p in people} == {
                p: (
                    len({(each.appearance, each.stream) for each in tracks if moments([each], *within)}),
                    min(moments(tracks, *within))[0],
                    max(moments(tracks, *within))[0] + 1,
                )
                for p, tracks in held.items()
            }

    def teardown(self):
        self.script.play(self.archive)
        self.agrees()

    @invariant()
    def agrees(self):
        if self.script.updates:
            return
        expected = {
            person: (
                (len(moments(tracks)), len(still_moments(tracks))),
                len({each.appearance for each in tracks}),
                (min(each.start for each in tracks), max(each.end for each in tracks)),
            )
            for person, tracks in self.by_person().items()
        }
        people, unit = self.archive.people(self.script.cast, unlisted=True, order="in_person").people, self.unit
        assert expected == {
            p.id: (
                (p.screen_time / unit, p.still_time / unit),
                p.appearances,
                (p.first_seen / unit, p.last_seen / unit),
            )
            for p in people
        }
        assert people == sorted(people, key=lambda p: (-p.time_in_person, -p.screen_time))
        for person, tracks in self.by_person().items():
            self.appearances_agree(person, tracks)
        for old, new in self.successors.items():
            if new in expected:
                assert self.archive.person(self.script.cast, old).id == new

    def appearances_agree(self, person, tracks):
        latest, pieces = {each.appearance: each.confidence for each in tracks}, defaultdict(list)
        for each in tracks:
            pieces[each.appearance, each.stream].append(each)
        with self.archive.reading(self.script.cast) as reading:
            found = airtime.appearances(reading, person, Range(), 0, 99).appearances
        assert {(each.id, each.stream): (each.confidence, each.still) for each in found} == {
            place: (latest[place[0]], 2 * len(still_moments(own)) > len(moments(own))) for place, own in pieces.items()
        }


@pytest.mark.parametrize("unit", [1, 25 * 60, 5 * 86_400 + 1800], ids=["seconds", "across hours", "across months"])
def test_any_updates_in_any_batches_agree_with_a_count_from_scratch(archive, unit):
    names = map(str, count())
    quick = settings(max_examples=25, stateful_step_count=60)
    run_state_machine_as_test(lambda: Folding(archive, next(names), unit), settings=quick)


@given(st.integers(-2000, 2000), st.integers(0, 3000))
def test_the_periods_of_a_range_cover_each_of_its_hours_once(first, length):
    periods = periods_of(first, first + length)
    hours = [hour for size, start, end in periods for hour in range(start * size, end * size)]
    assert sorted(hours) == list(range(first, first + length))


def test_a_batch_counts_only_from_the_place_that_the_archive_has_reached(archive):
    script = Script().show("p1", 0, 2)
    archive.apply(script.updates, step=Step("log", "", "4"))
    with pytest.raises(OvertakenError):
        archive.apply(script.updates[:1], step=Step("log", "", "1"))
    assert (archive.place_in("log"), totals(archive)) == ("4", {"p1": (2, 1)})


def test_pieces_of_a_long_shot_are_one_appearance_and_a_move_cuts_it(archive):
    script = Script().listed("p1").listed("p2")
    for piece in range(5):
        script.assign(f"t{piece}", "p1", piece * 0.7, (piece + 1) * 0.7, appearance="t0")
    script.play(archive)
    assert totals(archive) == {"p1": (3.5, 1)}
    script.assign("t2", "p2", 2 * 0.7, 3 * 0.7, appearance="t0").play(archive)
    assert totals(archive) == {"p1": (2.8, 1), "p2": (0.7, 1)}


def test_only_listed_people_are_shown_unless_asked(archive):
    script = Script().show("p1", 0, 2).assign("t", "p2", 2, 5).play(archive)
    assert list(totals(archive)) == ["p1"]
    assert list(totals(archive, unlisted=True)) == ["p2", "p1"]
    assert archive.cast("news").people == 1
    script.listed("p1", False).play(archive)
    assert totals(archive) == {}


def test_a_new_epoch_resets_that_cast_alone(archive):
    first, other = Script().show("p1", 0, 2, jpeg=b"old").show("p2", 2, 3), Script("sport").show("p1", 0, 4)
    archive.apply([*first.updates, *other.updates], first.thumbnails)
    Script(epoch="second").show("p1", 0, 1).play(archive)
    assert [(cast.name, cast.epoch, cast.seq) for cast in archive.casts()] == [
        ("news", "second", 4),
        ("sport", "first", 4),
    ]
    assert (totals(archive), totals(archive, "sport")) == ({"p1": (1, 1)}, {"p1": (4, 1)})
    assert face_of(archive, "p1") is None


def test_a_reset_shows_even_if_the_cast_begins_with_the_same_shot(archive):
    Script().show("p1", 0, 2).show("p2", 2, 3).play(archive)
    Script().show("p1", 0, 1).play(archive)
    assert totals(archive) == {"p1": (1, 1)}


def test_on_air_follows_the_stream_and_ends_when_it_goes_quiet(archive, clock):
    def on_air():
        return {person.id: person.on_air_since for person in archive.people("news", on_air=True).people}

    script = Script().show("p1", 0, 2).show("p2", 2, 4).show("p2", 4, 6).play(archive)
    assert on_air() == {"p2": 2}
    script.show("p1", -2, 0).play(archive)
    assert on_air() == {"p2": 2}, "a late shot is not the present"
    script.watch(1e9, 1e9 + 2).show("p1", 6, 8).play(archive)
    assert on_air() == {"p1": 6}, "a wild timestamp does not last"
    clock.now += 60
    assert on_air() == {}
    assert not archive.cast("news").streams[0].live
    script.show("p1", 8, 10).watch(10, 12).play(archive)
    assert on_air() == {}


def test_the_face_is_the_best_thumbnail_whenever_it_comes(archive):
    archive.apply([], [Face("news", "early", b"vector", b"early")])
    assert archive.casts() == []
    script = Script().assign("early", "p1", 0, 1, quality=0.6).assign("late", "p1", 1, 2, quality=0.9).play(archive)
    assert face_of(archive, "p1") == b"early"
    archive.apply([], [Face("news", "late", b"vector", b"late")])
    assert face_of(archive, "p1") == b"late"
    script.assign("late", "p2", 1, 2, quality=0.9).play(archive)
    assert (face_of(archive, "p1"), face_of(archive, "p2")) == (b"early", b"late")
    script.merge("p2", "p1").play(archive)
    assert face_of(archive, "p1") == b"late"


def test_a_temporary_archive_drops_old_thumbnails_except_the_best(monkeypatch):
    monkeypatch.setattr(thinning, "RECENT", 5)
    archive = Archive()
    script = Script().assign("unplaced", None, 0, 1, jpeg=b"x")
    for number in range(40):
        script.assign(str(number), "p1", number, number + 1, quality=1 - abs(number - 10) / 50, jpeg=b"x")
        if number % 7 == 0:
            script.play(archive)
    script.play(archive)

    def kept(track):
        try:
            return archive.thumbnail("news", str(track))
        except NotFoundError:
            return False

    assert list(filter(kept, ["unplaced", *range(40)])) == [9, 10, 11, 35, 36, 37, 38, 39]


def test_someone_long_on_air_has_been_so_since_their_unbroken_time_began(archive):
    script = Script().show("p1", 0, 5)
    for start in range(10, 4000, 10):
        script.show("p1", start, start + 10)
    script.play(archive)
    assert archive.person("news", "p1").on_air_since == 10


def test_readers_on_other_threads_see_whole_batches(archive):
    script = Script().show("p1", 0, 1).play(archive)

    def write():
        for second in range(1, 300):
            script.show("p1", second, second + 1).play(archive)

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(write)
        pages = [archive.people("news") for _ in range(300)]
        writing.result()
    assert all(page.seq == 1 + 3 * page.people[0].appearances for page in pages)


def test_a_report_holds_up_no_batch_and_sees_none_of_it(archive):
    script = Script().show("p1", 0, 1).play(archive)
    with archive.reading("news") as reading, ThreadPoolExecutor() as threads:
        threads.submit(script.show("p1", 1, 2).play, archive).result(timeout=20)
        assert casts.person(reading, "p1").screen_time == 1
    assert archive.person("news", "p1").screen_time == 2
