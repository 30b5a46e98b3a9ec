"""However a face comes to be a watched person's, their visit is announced once, with the time when they came on."""

import msgspec
import pytest

from castline.cast import Engine
from castline.likeness.evidence import assumed
from castline.messages import Watch
from tests.cast.analyst import Analyst
from tests.cast.scored import shots_of
from tests.cast.studio import Reader, tuning
from tests.shared import streams

OTHERS = "cy", "di", "ed"


@pytest.fixture
def studio():
    studio = Analyst()
    studio.show(*OTHERS)
    studio.talk(*OTHERS, turns=2)
    return studio


def spotted(studio):
    return [(each.person, each.start) for each in studio.of_type("spotted")]


def watched(studio, name):
    studio.show(name)
    studio.correct("watch", person=(person := studio.person(name)))
    studio.time += 100
    return person


def mistaken_for_cy(studio):
    [track] = studio.show("ada", faces=[0.8 * studio.identity("cy") + 0.6 * studio.identity("ada")], quality=0.7)
    assert studio.tracks[track] == studio.person("cy")
    return track


@pytest.mark.parametrize("by", ["the engine", "an analyst"])
def test_a_face_that_is_moved_to_them(studio, by):
    ada, came_on = watched(studio, "ada"), studio.time
    track = mistaken_for_cy(studio)
    [cy] = studio.show("cy")
    studio.time += 40
    studio.restart()
    if by == "the engine":
        studio.show("di", cannot_link=[(track, cy)])
    else:
        studio.correct("not_this_person", person=studio.person("cy"), appearances=[track])
    assert spotted(studio) == [(ada, came_on)]
    studio.show("ada")
    assert spotted(studio) == [(ada, came_on)]


def test_a_face_that_is_moved_as_they_come_on_again_gives_the_earlier_time(studio):
    ada, came_on = watched(studio, "ada"), studio.time
    track = mistaken_for_cy(studio)
    [cy] = studio.show("cy")
    studio.time += 40
    studio.show("ada", cannot_link=[(track, cy)])
    assert spotted(studio) == [(ada, came_on)]


@pytest.mark.parametrize("is_heir", [True, False])
def test_a_merge_announces_the_visits_since_the_watch_began(studio, is_heir):
    studio.show("ada in a mask")
    studio.time += 100
    ada, visits = watched(studio, "ada"), []
    for _ in range(2):
        visits.append(studio.time)
        studio.talk("ada in a mask", "cy", turns=3)
        studio.time += 100
    studio.show("ada")
    studio.show("ada in a mask")
    studio.restart()
    masked = studio.person("ada in a mask")
    person, heir = (masked, ada) if is_heir else (ada, masked)
    studio.correct("merge", person=person, into=heir)
    studio.show("ada")
    assert spotted(studio) == [(ada, studio.time - 6), *((heir, start) for start in visits)]


def test_a_merge_does_not_repeat_visits_that_are_no_longer_remembered():
    studio = Analyst(tuning=tuning(analysts__visits=2))
    studio.show(*OTHERS)
    ada = watched(studio, "ada")
    for _ in range(5):
        studio.show("ada")
        studio.time += 100
    studio.show("ada in a mask")
    studio.correct("merge", person=studio.person("ada in a mask"), into=ada)
    assert len(set(spotted(studio))) == len(spotted(studio)) == 6


def test_a_face_that_leaves_and_comes_back_is_not_news(studio):
    ada, came_on = watched(studio, "ada"), studio.time
    [mistaken] = studio.show("ada~2")
    taken = studio.correct("split", person=ada, appearances=[mistaken])
    studio.undo(taken)
    assert spotted(studio) == [(ada, came_on)]


def test_a_face_that_was_not_theirs_does_not_hide_their_visit(studio):
    ada, false_alarm = watched(studio, "ada"), studio.time
    [mistaken] = studio.show("ada~2")
    studio.time += 30
    came_on = studio.time
    studio.show("ada")
    studio.restart()
    studio.correct("split", person=ada, appearances=[mistaken])
    studio.show("ada")
    assert spotted(studio) == [(ada, false_alarm), (ada, came_on)]


def test_a_watch_from_an_earlier_release_does_not_announce_the_past(studio):
    studio.show("ada in a mask")
    studio.time += 100
    ada = watched(studio, "ada")
    for key in [key for key in studio.saved if key.startswith(b"f")]:
        studio.saved[key] = msgspec.msgpack.encode(msgspec.msgpack.decode(studio.saved[key])[:6])
    studio.restart()
    studio.correct("merge", person=studio.person("ada in a mask"), into=ada)
    studio.show("ada")
    assert spotted(studio) == [(ada, studio.time - 2)]


def test_every_visit_in_an_episode_is_announced(shared):
    shots, reader = shots_of(streams("cfp")[0]), Reader()
    engine, opening, rest = Engine(shots[0].cast_name), shots[: len(shots) // 5], shots[len(shots) // 5 :]
    reader.read(update for shot in opening for update in engine.handle(shot))
    watches = [Watch(cast=engine.cast, id=each, by="ann", at=0, person=each) for each in sorted(reader.listed)]
    reader.read(update for message in (*watches, *rest) for update in engine.handle(message))
    announced = {each.track for each in reader.of_type("spotted") if reader.tracks[each.track] == each.person}
    tracks = sorted((t for shot in rest for t in shot.tracks if assumed(t.quality) >= 0.3), key=lambda t: t.start)
    visits = []
    for watch in watches:
        until = -1000
        for track in (track for track in tracks if reader.tracks[track.id] == watch.person):
            visits += [set()] if track.start - until > 60 else []
            visits[-1].add(track.id)
            until = max(until, track.end)
    assert len(visits) > 20
    assert [len(visit & announced) for visit in visits] == [1] * len(visits)
