"""A name is found as it is typed on an English keyboard, and the tiles count everyone who is on screen."""

from contextlib import closing

import pytest

from castline.archive import Archive, migrations
from castline.archive.queries import casts
from castline.messages import Flagged
from castline.messages.api import Selection
from tests.gateway.parts import Script

TYPED = {"Đặng Thái": "dang thai", "Søren Łuk": "soren luk", "Weiß": "weiss", "Þóra Sæther": "thora saether"}


def found(archive, text):
    with archive.reading("news") as reading:
        return [each.name for each in casts.people(reading, Selection(q=text)).people]


def test_letters_without_a_plain_form_in_unicode_are_found(archive):
    script = Script()
    for number, name in enumerate(TYPED):
        script.show(f"p{number}", number, number + 1).name(f"p{number}", name)
    script.play(archive)
    assert [found(archive, text) for pair in TYPED.items() for text in pair] == [[name] for name in TYPED for _ in "12"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_so_are_the_names_that_a_release_stored(database, request, tmp_path, monkeypatch):
    place = request.getfixturevalue("postgres").new_database() if database == "postgresql" else tmp_path / "archive.db"
    with monkeypatch.context() as earlier, closing(Archive(database=place)) as archive:
        earlier.setattr(migrations, "VERSION", 4)
        migrations.upgrade(archive._database)
        with archive._database.writing() as session:
            session.run("INSERT INTO casts (name, seq) VALUES ('news', 1)")
            session.run("INSERT INTO names (key, cast_key, name, plain) VALUES (1, 1, 'Đặng', 'đang')")
            session.run("INSERT INTO people VALUES (2, 1, 'p1', 1, true, false, false, false, false, 2000, 1, 0)")
    with closing(Archive(database=place)) as archive:
        archive.upgrade()
        assert found(archive, "dang") == found(archive, "Đặng") == ["Đặng"]


def test_a_stream_counts_those_beyond_its_list_and_the_unlisted_but_not_the_hidden(archive):
    script = Script()
    for number in range(17):
        script.assign(f"t{number}", f"p{number}", 0, 2).listed(f"p{number}", number < 14)
    script._add(Flagged, person="p16", hidden=True, not_a_face=False, watched=False).watch(0, 2).play(archive)
    [stream] = archive.cast("news").streams
    assert (len(stream.on_air), stream.on_air_total, stream.unlisted_on_air) == (12, 14, 2)
