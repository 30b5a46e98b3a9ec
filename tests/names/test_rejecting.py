"""A name that an analyst has rejected for someone is not suggested or accepted for them again."""

import pytest

from castline.archive.queries import sure_names


@pytest.mark.parametrize("then", ["restart", "merge"])
def test_a_rejection_lasts_covers_other_spellings_and_can_be_undone(stored_room, then):
    room, mira = stored_room, stored_room.person("mira")
    for name in "Mira Okafor", "Mira Okafor", "Mira Okafor", "Nadia Haddad":
        room.caption("mira", name)
    rejection = room.correct("reject_name", person=mira, name="MIRA OKAFOR")
    assert "okafor" not in (room.messages[-1].to_json() + rejection.to_json()).lower()
    if then == "merge":
        room.correct("merge", person=mira, into=(mira := room.person("leo")))
    room.restart()
    for name in "Mlra 0kafor", "Okafor", "Mira Okafer":
        room.caption("mira", name)
    assert room.suggested() == {mira: "Nadia Haddad"}
    room.undo(rejection)
    assert room.suggested() == {mira: "Mira Okafor"}


def test_it_holds_off_automatic_acceptance_however_long_ago_the_name_was_printed(room, monkeypatch):
    room.caption("mira", "Mira Okafor")
    room.correct("reject_name", person=room.person("mira"), name="Mira Okafor")
    room.caption("mira", "Mira Okafer")
    monkeypatch.setattr(sure_names, "EARLIER_PRINTED", 0)
    with room.archive.looking() as session:
        latest = sure_names.arrivals(session, after=sure_names.last_key(session) - 1)
    with room.archive.reading("cast") as reading:
        assert (len(latest), list(sure_names.namings(reading, list(latest), 0.9))) == (1, [])


def test_it_is_about_one_person_and_one_undo_takes_back_a_double_click(room):
    room.caption("mira", "Mira Okafor")
    *_, again = (room.correct("reject_name", person=room.person("mira"), name="Mira Okafor") for _ in range(2))
    assert room.suggested() == {}
    room.undo(again)
    assert room.suggested() == {room.person("mira"): "Mira Okafor"}
    room.correct("reject_name", person=room.person("mira"), name="Mira Okafor")
    room.caption("leo", "Mira Okafor")
    assert room.suggested() == {room.person("leo"): "Mira Okafor"}


def test_it_covers_names_from_tags_and_lets_the_next_one_come_up(room):
    for turn in range(12):
        room.show("host", tags=["Weather", *["Pat Demo"] * (turn > 2)])
        room.show("leo", tags=["Budget"])
        room.show("mira", tags=["Budget"])
    assert room.suggested() == {room.person("host"): "Weather"}
    room.correct("reject_name", person=room.person("host"), name="weather")
    assert room.suggested() == {room.person("host"): "Pat Demo"}


def test_it_settles_a_doubt_about_an_automatic_name(room):
    room.caption("mira", "Mira Okafor")
    room.accept_names()
    room.caption("mira", "Nadia Haddad")
    assert list(room.suggested().values()) == ["Nadia Haddad"]
    room.correct("reject_name", person=room.person("mira"), name="Nadia Haddad")
    assert (room.suggested(), room.name_of("mira")) == ({}, "Mira Okafor")
