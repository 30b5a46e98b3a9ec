"""What the archive keeps and lets go of, behind the real engine, on both databases."""

import base64
import random

import pytest

from castline.archive import Cursor, Retention
from castline.archive.queries import likeness, reports, trail
from castline.errors import NotFoundError
from castline.messages.api import Selection
from castline.settings import DAY
from tests.cast.analyst import Analyst

HOUR = 3600


class Studio(Analyst):
    """Each track has a thumbnail of its own."""

    def shot(self, *names, **options):
        shot = super().shot(*names, **options)
        tracks = [t.model_copy(update={"thumbnail": base64.b64encode(self.jpeg(t)).decode()}) for t in shot.tracks]
        return shot.model_copy(update={"tracks": tracks})

    def jpeg(self, track):
        return b"\xff\xd8" + random.Random(track.embedding[0]).randbytes(60)

    def report(self, **asked):
        with self.archive.reading("cast") as reading:
            return reports.report(reading, Selection(**asked))

    def airtime(self, **asked):
        return {person.name or person.id: person.screen_time for person in self.report(**asked).people}

    def search(self, name):
        with self.archive.reading("cast") as reading:
            return [match.person.id for match in likeness.search(reading, self.face(name).tolist(), 5)]

    def faces_of(self, name):
        shots = (message for message in self.messages if message.type == "shot")
        return [face for shot in shots for face in shot.faces() if self.truth.get(face.track) == name]


def tidy(archive):
    while archive.age() | archive.finish_erasures():
        pass


def stored(archive):
    """The bytes of the media store, and of the database where that is a file."""
    paths = (path for path in archive.folder.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return b"".join(path.read_bytes() for path in paths)


def is_kept(archive, face):
    try:
        return archive.thumbnail("cast", face.track) == face.jpeg
    except NotFoundError:
        assert face.jpeg not in stored(archive)
        assert face.vector not in stored(archive)
        return False


def rows_in(archive, *tables):
    with archive.reading("cast") as reading:
        return [reading.column(f"SELECT count(*) FROM {table}")[0] for table in tables]


def test_someone_who_expires_stays_in_the_reports_with_no_face_until_they_are_erased(archive):
    studio = Studio(archive, retention_days=0.1)
    studio.talk("guest", "anchor", turns=3)
    guest, faces = studio.person("guest"), studio.faces_of("guest")
    assert all(is_kept(archive, face) for face in faces)
    while not studio.of_type("expired"):
        studio.show("anchor", seconds=60)
    tidy(archive)
    assert not any(is_kept(archive, face) for face in faces)
    assert guest not in [*studio.search("guest"), *(person.id for person in archive.people("cast").people)]
    assert studio.airtime()[guest] == studio.airtime(start=0, end=100)[guest] == 6
    assert (studio.card(guest).former, studio.card(guest).thumbnail) == (True, None)
    assert guest not in studio.airtime(former=False)

    assert not studio.correct("erase", person=guest).refused
    assert guest not in studio.airtime() | studio.airtime(start=0, end=100)
    tidy(archive)
    assert rows_in(archive, "appearances", "people") == [studio.card(studio.person("anchor")).appearances, 1]


def test_after_a_reset_names_airtime_and_the_trail_stay_and_no_face_does(archive, clock):
    studio = Studio(archive)
    studio.talk("ada", "bo", turns=3)
    studio.correct("name", person=studio.person("ada"), name="Ada Example")
    earlier = studio.faces_of("ada")

    clock.now += 60
    studio.reset()
    studio.dimension, studio.messages = 64, []
    studio.talk("cy", turns=2)
    tidy(archive)
    [reused, _] = studio.faces_of("cy")
    assert reused.track == earlier[0].track
    assert archive.thumbnail("cast", reused.track) == reused.jpeg
    assert not any(secret in stored(archive) for face in earlier for secret in (face.jpeg, face.vector))
    assert studio.search("cy") == [person.id for person in archive.people("cast").people] == ["p1"]
    assert studio.airtime() == {"Ada Example": 6, "p2~1": 6, "p1": 4}
    assert studio.report().streams[0].watched == 16
    with archive.reading("cast") as reading:
        assert [(each.person, each.name) for each in trail.trail(reading, 0, 9).corrections] == [
            ("p1~1", "Ada Example")
        ]


def test_someone_from_before_a_reset_can_be_erased_and_their_successor_stays(archive, clock):
    studio = Studio(archive)
    for _ in range(3):
        studio.show("ada", tags=["Ada Example", "Budget talks collapse"])
        studio.show("bo", tags=["Bo Sample"])
    studio.correct("name", person=studio.person("ada"), name="Ada Example")
    clock.now += 60
    studio.reset()
    for _ in range(3):
        studio.show("cy", tags=["Cy Person"])

    assert not studio.correct("erase", person="p1~1").refused
    tidy(archive)
    log = "".join(archive.log())
    assert [log.count(text) for text in ("Ada", "Budget talks", "Bo Sample", "Cy Person")] == [0, 3, 3, 3]
    assert b"Ada Example" not in stored(archive)
    assert studio.airtime() == {"p2~1": 6, "p1": 6}
    assert studio.card("p1").thumbnail


def test_what_is_watched_again_after_a_reset_counts_once(archive, clock):
    studio = Studio(archive)
    studio.talk("ada", turns=3)
    studio.talk("bo", turns=3)
    clock.now += 60
    studio.reset()
    studio.time = 0
    studio.talk("ada", turns=3)
    assert studio.airtime() == studio.airtime(start=0, end=2 * HOUR) == {"p2~1": 6, "p1": 6}


@pytest.mark.parametrize("way", ["erasure", "age"])
def test_a_name_whose_whole_record_was_watched_again_can_still_go(new_archive, clock, way):
    studio = Studio(archive := new_archive(Retention(record_days=1)))
    studio.talk("ada", turns=3)
    studio.correct("name", person=studio.person("ada"), name="Ada Example")
    clock.now += 60
    studio.reset()
    studio.time = 0
    studio.talk("ada", turns=3)
    with pytest.raises(NotFoundError, match="can only be erased"):
        studio.correct("hide", person="p1~1")
    if way == "erasure":
        studio.correct("erase", person="p1~1")
        assert "Ada" not in "".join(archive.log())
    clock.now += DAY - 30 if way == "age" else 0
    tidy(archive)
    assert rows_in(archive, "people", "names WHERE trim(name) <> ''") == [1, 0]


def test_a_cast_that_has_stopped_lets_go_of_its_faces_but_not_of_its_record_or_photos(new_archive, clock):
    studio = Studio(archive := new_archive(Retention(face_days=2)))
    studio.talk("ada", "bo", turns=3)
    enrolled = studio.enrol("Di", "di").person
    clock.now += DAY
    studio.talk("bo", turns=1)
    clock.now += 1.5 * DAY
    tidy(archive)
    assert [is_kept(archive, face) for face in studio.faces_of("bo")] == [False, False, False, True]
    clock.now += 100 * DAY
    tidy(archive)
    assert not [path for path in archive.folder.glob("media/faces/**/*") if path.is_file()]
    assert studio.search("di") == [enrolled]
    assert sorted(studio.airtime().values()) == [6, 8]


def test_any_appearance_can_be_split_off_for_as_long_as_its_face_is_kept(archive, clock):
    studio = Studio(archive)
    studio.talk("ada", turns=300)
    clock.now += 29 * DAY
    tidy(archive)
    oldest = studio.appearances_of(ada := studio.person("ada"))[-1]
    [split] = studio.correct("split", person=ada, appearances=[oldest]).others
    assert studio.card(split).thumbnail.endswith(f"={oldest}")


def test_the_archive_levels_off_under_its_retention(new_archive, clock):
    archive = new_archive(Retention(face_days=1.5, record_days=3.5, log_days=2.5))
    studio, sizes = Studio(archive, retention_days=0.001), []
    clock.now = 1.8e9
    tables = "appearances", "tracks", "totals", "people", "ids", "coverage", "faces", "vectors", "updates", "trail"
    for day in range(12):
        studio.time = clock.now = clock.now + DAY
        studio.talk("anchor", f"guest {day}", turns=3)
        studio.correct("watch", person=studio.person("anchor"))
        for _ in range(110):
            studio.show(seconds=1)
        tidy(archive)
        sizes.append(
            [*rows_in(archive, *tables), len([p for p in archive.folder.glob("media/faces/**/*") if p.is_file()])]
        )
    assert all(late <= 1.25 * early for early, late in zip(sizes[5], sizes[-1], strict=True)), sizes
    assert sorted(studio.airtime().values()) == sorted(studio.airtime(start=0).values()) == [6, 6, 6, 6, 24]
    assert studio.report().streams[0].watched == pytest.approx(4 * 122, abs=0.01)
    assert archive.backlog("cast", Cursor(archive.head("cast").epoch, 1)).updates is None


def test_no_erasure_among_many_leaves_a_byte_behind(archive):
    """SQLite moves rows as its trees grow, and would leave copies of them that no deletion reaches."""
    studio, chance, names = Studio(archive), random.Random(1), [f"Person{n}x" for n in range(30)]
    for _ in range(400):
        name = chance.choice(names)
        studio.show(name, tags=[f"{name} Surname"])
    for name in names:
        studio.correct("name", person=studio.person(name), name=f"{name} Surname")
    for name in chance.sample(names, 20):
        secrets = [
            name.encode(),
            name.lower().encode(),
            *(s for f in studio.faces_of(name) for s in (f.vector, f.jpeg)),
        ]
        studio.correct("erase", person=studio.person(name))
        assert archive.is_erasing()
        tidy(archive)
        assert not archive.is_erasing()
        left = stored(archive) + "".join(archive.log()).encode()
        assert not [secret for secret in secrets if secret in left]
        names.remove(name)
    assert all(is_kept(archive, face) for name in names for face in studio.faces_of(name))
