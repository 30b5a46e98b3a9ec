"""An erasure takes a person's printed name from every face, and leaves the others' names."""

import pytest

from castline.archive import slots
from tests.archive.test_keeping import tidy


def stored(room):
    """Every text that the archive and the engine's state hold."""
    with room.archive.looking() as session:
        kept = map(slots.content_of, session.column("SELECT content FROM slots"))
        texts = session.column("SELECT name FROM names UNION ALL SELECT json FROM updates")
    return b"".join([*kept, *map(str.encode, texts), *room.saved.values()]).lower()


def erase(room, who):
    assert not room.correct("erase", person=room.person(who)).refused
    tidy(room.archive)


def test_the_name_and_role_go_from_every_face_and_tag(stored_room):
    room = stored_room
    room.caption("mira", "Mira Okafor", "Economist")
    room.caption("host", "MIRA 0KAFOR", "Economist")
    room.caption("leo", "Leo Marsh", "Lawyer for Mira Okafor")
    room.caption("leo", "Leo Marsh", "Lawyer")
    room.caption("host", "Ben Okafer")
    room.show("host", tags=["Mira Okafor resigns", "Budget"])
    erase(room, "mira")
    assert [word for word in (b"kafor", b"economist", b"budget") if word in stored(room)] == [b"budget"]
    found = [(each.name, each.role) for each in room.suggestions().values()]
    assert sorted(found) == [("Ben Okafer", None), ("Leo Marsh", "Lawyer")]


@pytest.mark.parametrize("afterwards", [None, "undo", "rename"])
def test_a_name_that_was_accepted_automatically_for_the_wrong_face_goes(room, afterwards):
    room.caption("host", "Mira Okafor", "Economist")
    room.accept_names()
    if afterwards == "undo":
        room.correct("undo", correction=room.trail()[0].id)
    elif afterwards:
        room.correct("name", person=room.person("host"), name="Pat Demo")
    room.caption("mira", "Mira Okafor", "Economist")
    erase(room, "mira")
    assert not [word for word in (b"okafor", b"economist") if word in stored(room)]
    assert room.name_of("host") == ("Pat Demo" if afterwards == "rename" else None)


def test_a_namesake_whom_an_analyst_named_keeps_the_name(room):
    for who in "mira", "leo":
        room.caption(who, "Jo Smith", f"Role of {who}")
    room.correct("name", person=room.person("leo"), name="Jo Smith")
    erase(room, "mira")
    assert room.name_of("leo") == "Jo Smith"
    assert (b"role of leo" in stored(room), b"role of mira" in stored(room)) == (True, False)


@pytest.mark.parametrize(("own", "times"), [(["Pat Demo"] * 2, 1), ([], 4)])
def test_a_stray_caption_takes_nothing_from_its_true_owner(room, own, times):
    for name in "Mira Okafor", *own:
        room.caption("host", name)
    for _ in range(times):
        room.caption("mira", "Mira Okafor")
    erase(room, "host")
    assert room.suggested() == {room.person("mira"): "Mira Okafor"}
