"""Printed names, from made-up shots through the engine and the archive to the suggestions."""

from io import BytesIO

import httpx2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from castline.archive import Retention, votes
from castline.archive.votes import Vote, choose_names
from castline.gateway import create_app, serving
from castline.messages.media import Whereabouts
from castline.runtime.evidence import Evidence
from castline.settings import DAY
from castline.vision.worker import Seen
from tests.names.newsroom import Newsroom, captioned


def test_one_caption_is_enough_and_follows_its_face(stored_room):
    room = stored_room
    mira, leo = room.person("mira"), room.person("leo")
    [track] = room.caption("mira leo", "Mira Okafor", "Economist")[:1]
    [found] = room.suggestions().values()
    assert (found.person.id, found.name, found.role, found.source) == (mira, "Mira Okafor", "Economist", "screen")
    assert (found.confidence, [each.id for each in found.evidence]) == (pytest.approx(0.95), [track])

    split = room.correct("split", person=mira, appearances=[track])
    assert room.suggested() == {split.others[0]: "Mira Okafor"}
    room.undo(split)
    merge = room.correct("merge", person=mira, into=leo, force=True)
    assert room.suggested() == {leo: "Mira Okafor"}
    [mira] = room.undo(merge).others
    assert room.suggested() == {mira: "Mira Okafor"}
    room.correct("hide", person=mira)
    assert room.suggested() == {}


def test_someone_too_brief_to_list_gets_their_name_and_a_doubtful_caption_gives_none(room):
    room.caption("guest", "Leo Marsh", seconds=0.4)
    room.caption("host", "Evening News", confidence=0.4)
    assert not room.card(room.person("guest")).listed
    assert room.suggested() == {room.person("guest"): "Leo Marsh"}


@pytest.mark.parametrize(
    ("readings", "name"),
    [
        (["MIRA OKAFOR", "Mira Okafor", "Mlra 0kafor"], "Mira Okafor"),
        (["MiraOkafor", "Mira Okafor"], "Mira Okafor"),
        (["José Núñez", "Jose Nunez", "José Núñez"], "José Núñez"),
        (["Mira Okafer", "Mira Okafor", "Okafor", "Mira Okafor"], "Mira Okafor"),
    ],
)
def test_spellings_and_misreadings_vote_together(room, readings, name):
    for each in readings:
        room.caption("mira", each, confidence=0.8)
    [found] = room.suggestions().values()
    assert (found.name, found.mentions) == (name, len(readings))
    assert found.confidence > 0.9


def test_a_caption_that_stays_on_screen_counts_once(room):
    pieces = []
    for role in None, "Economist", None:
        pieces = room.caption("mira", "Mira Okafor", role, confidence=0.7, continues=pieces)
    [found] = room.suggestions().values()
    assert (found.confidence, found.mentions, found.role) == (pytest.approx(0.7), 1, "Economist")


def test_conflicting_captions_lower_the_confidence(room):
    for name in "Mira Okafor", "Mira Okafor", "Bo Sample":
        room.caption("mira", name)
    [found] = room.suggestions().values()
    assert (found.name, found.mentions, found.captions) == ("Mira Okafor", 2, 3)
    assert 0.5 < found.confidence < 0.7
    room.caption("mira", "Bo Sample")
    assert room.suggested() == {}


def test_a_name_goes_to_one_person_and_to_nobody_once_it_is_in_use(room):
    for who in "host", "mira", "mira":
        room.caption(who, "Mira Okafor")
    room.caption("host", "Pat Demo")
    assert room.suggested() == {room.person("mira"): "Mira Okafor", room.person("host"): "Pat Demo"}
    room.correct("name", person=room.person("leo"), name="MIRA OKAFOR")
    assert room.suggested() == {room.person("host"): "Pat Demo"}


def test_two_ids_with_one_caption_conflict_only_if_they_shared_the_screen(room):
    room.caption("disguised", "Mira Okafor", confidence=0.97)
    room.caption("mira", "Mira Okafor")
    [found] = room.suggestions().values()
    assert (found.person.id, found.confidence) == (room.person("mira"), pytest.approx(0.95))
    room.show("mira", "disguised")
    assert room.suggested() == {}


def test_tags_and_captions_give_one_suggestion_for_each_person(room):
    for _ in range(4):
        for who, tag in ("mira", "MIRA"), ("leo", "Leo Marsh"), ("host", "Weather"):
            room.show(who, tags=[tag])
    room.caption("mira", "Mira Okafor", confidence=0.6)
    room.caption("host", "Pat Demo")
    mira, leo, host = (room.suggestions()[room.person(who)] for who in ("mira", "leo", "host"))
    assert [(each.name, each.source) for each in (mira, leo, host)] == [
        ("Mira Okafor", "screen"),
        ("Leo Marsh", "tags"),
        ("Pat Demo", "screen"),
    ]
    assert mira.confidence > 0.9 > host.confidence


async def test_the_evidence_is_the_frame_that_shows_the_caption(room):
    shot = captioned(room.shot("mira"), "Mira Okafor")
    times = [shot.start + part for part in (0, 0.25, 0.5, 0.75)]
    boxes = [(time, 0.1 * place, 0.2, 0.2, 0.4) for place, time in enumerate(times)]
    shot = shot.model_copy(update={"tracks": [shot.tracks[0].model_copy(update={"boxes": boxes})]})
    images = {time: np.full((90, 160, 3), 60 * place, np.uint8) for place, time in enumerate(times)}
    keeper = Evidence(room.archive.media, "cast", "one", pytest.fail, Whereabouts())
    room.send(shot := keeper.illustrated(Seen(shot, images, images[shot.start])))
    keeper.close()
    async with (
        serving(create_app(room.archive, room), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client,
    ):
        [found] = (await client.get("/v1/casts/cast/suggestions")).json()["suggestions"]
        [shown] = found["evidence"]
        assert (shown["frame_time"], shown["box"]) == (times[1], [0.1, 0.2, 0.2, 0.4])
        frame = await client.get(f"{shown['frame']}&box=false")
        assert Image.open(BytesIO(frame.content)).getpixel((5, 5))[0] == pytest.approx(60, abs=5)
        assert (await client.get(f"{shown['frame']}1")).status_code == 404


def test_a_caption_ages_with_its_face(new_archive, clock):
    room = Newsroom(archive := new_archive(Retention(face_days=1)))
    room.caption("mira", "Mira Okafor")
    clock.now += 2 * DAY
    room.caption("leo", "Leo Marsh")
    while archive.age():
        pass
    assert room.suggested() == {room.person("leo"): "Leo Marsh"}


NAMES = st.sampled_from(["Mira Okafor", "MIRA OKAFOR", "Mlra Okafor", "Leo Marsh", "Marsh", "田中"])
VOTES = st.lists(st.builds(Vote, NAMES, st.floats(0, 1), st.none(), st.none() | st.integers(1, 3)), max_size=5)


@given(st.lists(VOTES, max_size=4), st.lists(NAMES, max_size=1), st.booleans())
def test_no_name_is_chosen_twice_or_without_a_vote(cast, in_use, together):
    chosen = choose_names(dict(enumerate(cast)), in_use, lambda *_: together)
    names = [*in_use, *(claim.name for claim, _ in chosen.values())]
    assert len(set(map(votes.skeleton, names))) == len(names)
    for person, (claim, confidence) in chosen.items():
        assert claim.name in [vote.name for vote in cast[person]]
        assert votes.LIKELY <= confidence <= 1
