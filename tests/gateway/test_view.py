from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from castline.gateway import NotFoundError, View
from castline.gateway.view import faces, likeness
from castline.messages import Face
from tests.gateway.parts import Script


def totals(view, cast="news", **options):
    return {person.id: (person.screen_time, person.appearances) for person in view.people(cast, **options).people}


def face_of(view, person):
    url = view.person("news", person).thumbnail
    return url and view.thumbnail("news", url.partition("track=")[2])


class Folding(RuleBasedStateMachine):
    """Whatever the updates and however they are batched, the view agrees with a count from scratch."""

    seats = st.integers(0, 2)

    def __init__(self):
        super().__init__()
        self.view, self.script = View(), Script()
        self.ids, self.founded = ["p0", "p1", "p2"], 3
        self.tracks, self.successors = {}, {}

    def replace(self, seat):
        self.ids[seat], self.founded = f"p{self.founded}", self.founded + 1

    @rule(
        track=st.sampled_from("abcdefghij"),
        seat=seats | st.none(),
        stream=st.sampled_from("xy"),
        start=st.integers(0, 12),
        length=st.integers(0, 6),
        appearance=st.sampled_from("ABCD"),
    )
    def assign(self, track, seat, stream, start, length, appearance):
        person = None if seat is None else self.ids[seat]
        self.script.assign(track, person, start, start + length, stream=stream, appearance=appearance)
        self.tracks[track] = (person, stream, start, start + length, appearance)

    @rule(seat=seats, step=st.integers(1, 2))
    def merge(self, seat, step):
        person, into = self.ids[seat], self.ids[(seat + step) % 3]
        self.script.merge(person, into)
        self.tracks = {id: (into, *row[1:]) if row[0] == person else row for id, row in self.tracks.items()}
        self.successors = {old: into if new == person else new for old, new in self.successors.items()} | {person: into}
        self.replace(seat)

    @rule(seat=seats)
    def expire(self, seat):
        self.script.expire(self.ids[seat])
        self.tracks = {id: row for id, row in self.tracks.items() if row[0] != self.ids[seat]}
        self.replace(seat)

    @rule(repeat=st.booleans())
    def play(self, repeat):
        batch = self.script.updates
        self.script.play(self.view)
        if repeat:
            self.view.apply(batch)

    def teardown(self):
        self.script.play(self.view)
        self.agrees()

    @invariant()
    def agrees(self):
        if self.script.updates:
            return
        held = defaultdict(list)
        for person, *row in self.tracks.values():
            held[person].append(row)
        expected = {
            person: (
                len({(stream, second) for stream, start, end, _ in rows for second in range(start, end)}),
                len({row[3] for row in rows}),
                min(row[1] for row in rows),
                max(row[2] for row in rows),
            )
            for person, rows in held.items()
            if person
        }
        people = self.view.people("news", unlisted=True).people
        assert {p.id: (p.screen_time, p.appearances, p.first_seen, p.last_seen) for p in people} == expected
        for old, new in self.successors.items():
            if new in expected:
                assert self.view.person("news", old).id == new


TestFolding = Folding.TestCase
TestFolding.settings = settings(max_examples=80, stateful_step_count=60)


def test_pieces_of_a_long_shot_are_one_appearance_and_a_move_cuts_it(view):
    script = Script().listed("p1").listed("p2")
    for piece in range(5):
        script.assign(f"t{piece}", "p1", piece * 0.7, (piece + 1) * 0.7, appearance="t0")
    script.play(view)
    assert totals(view) == {"p1": (3.5, 1)}
    script.assign("t2", "p2", 2 * 0.7, 3 * 0.7, appearance="t0").play(view)
    assert totals(view) == {"p1": (2.8, 1), "p2": (0.7, 1)}


def test_only_listed_people_are_shown_unless_asked(view):
    script = Script().show("p1", 0, 2).assign("t", "p2", 2, 5).play(view)
    assert list(totals(view)) == ["p1"]
    assert list(totals(view, unlisted=True)) == ["p2", "p1"]
    assert view.cast("news").people == 1
    script.listed("p1", False).play(view)
    assert totals(view) == {}


def test_a_new_epoch_resets_that_cast_alone(view):
    first, other = Script().show("p1", 0, 2, jpeg=b"old").show("p2", 2, 3), Script("sport").show("p1", 0, 4)
    view.apply([*first.updates, *other.updates], first.thumbnails)
    Script(epoch="second").show("p1", 0, 1).play(view)
    assert [(cast.name, cast.epoch, cast.seq) for cast in view.casts()] == [
        ("news", "second", 4),
        ("sport", "first", 4),
    ]
    assert (totals(view), totals(view, "sport")) == ({"p1": (1, 1)}, {"p1": (4, 1)})
    assert face_of(view, "p1") is None


def test_a_reset_shows_even_if_the_cast_begins_with_the_same_shot(view):
    Script().show("p1", 0, 2).show("p2", 2, 3).play(view)
    Script().show("p1", 0, 1).play(view)
    assert totals(view) == {"p1": (1, 1)}


def test_vectors_go_when_the_retention_period_ends(clock):
    view, script = View(clock, retention=100), Script()
    for person in "p1", "p2":
        script.thumbnails.append(Face.of("news", person, [1, 0]))
        script.assign(person, person, 0, 1).play(view)
        clock.now += 101
    with view.reading("news") as reading:
        assert [match.person.id for match in likeness.search(reading, [1, 0], 5)] == ["p2"]


def test_on_air_follows_the_stream_and_ends_when_it_goes_quiet(view, clock):
    def on_air():
        return {person.id: person.on_air_since for person in view.people("news", on_air=True).people}

    script = Script().show("p1", 0, 2).show("p2", 2, 4).show("p2", 4, 6).play(view)
    assert on_air() == {"p2": 2}
    script.show("p1", -2, 0).play(view)
    assert on_air() == {"p2": 2}, "a late shot is not the present"
    script.watch(1e9, 1e9 + 2).show("p1", 6, 8).play(view)
    assert on_air() == {"p1": 6}, "a wild timestamp does not last"
    clock.now += 60
    assert on_air() == {}
    assert not view.cast("news").streams[0].live
    script.show("p1", 8, 10).watch(10, 12).play(view)
    assert on_air() == {}


def test_the_face_is_the_best_thumbnail_whenever_it_comes(view):
    view.apply([], [Face("news", "early", b"vector", b"early")])
    assert view.casts() == []
    script = Script().assign("early", "p1", 0, 1, quality=0.6).assign("late", "p1", 1, 2, quality=0.9).play(view)
    assert face_of(view, "p1") == b"early"
    view.apply([], [Face("news", "late", b"vector", b"late")])
    assert face_of(view, "p1") == b"late"
    script.assign("late", "p2", 1, 2, quality=0.9).play(view)
    assert (face_of(view, "p1"), face_of(view, "p2")) == (b"early", b"late")
    script.merge("p2", "p1").play(view)
    assert face_of(view, "p1") == b"late"


def test_old_thumbnails_are_dropped_except_the_best(view, monkeypatch):
    monkeypatch.setattr(faces, "RECENT", 5)
    monkeypatch.setattr(faces, "WAITING", 20)
    script = Script().assign("unplaced", None, 0, 1, jpeg=b"x")
    for number in range(40):
        script.assign(str(number), "p1", number, number + 1, quality=1 - abs(number - 10) / 50, jpeg=b"x")
        if number % 7 == 0:
            script.play(view)
    script.play(view)

    def kept(track):
        try:
            return view.thumbnail("news", str(track))
        except NotFoundError:
            return False

    assert list(filter(kept, ["unplaced", *range(40)])) == [9, 10, 11, 35, 36, 37, 38, 39]


def test_expiry_forgets_a_person_with_their_old_ids_and_thumbnails(view):
    script = Script().assign("t", "p1", 0, 2, jpeg=b"x").show("p2", 2, 4).show("p3", 4, 5)
    script.merge("p1", "p2").expire("p2").play(view)
    assert list(totals(view, unlisted=True)) == ["p3"]
    for ask, name in ((view.person, "p1"), (view.person, "p2"), (view.thumbnail, "t")):
        with pytest.raises(NotFoundError):
            ask("news", name)


def test_readers_on_other_threads_see_whole_batches(view):
    script = Script().show("p1", 0, 1).play(view)

    def write():
        for second in range(1, 300):
            script.show("p1", second, second + 1).play(view)

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(write)
        pages = [view.people("news") for _ in range(300)]
        writing.result()
    assert all(page.seq == 1 + 3 * page.people[0].appearances for page in pages)
