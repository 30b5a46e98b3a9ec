"""Full frames in the archive, behind the real engine, on both databases."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from castline.archive import Archive, Retention, thinning
from castline.archive.queries import airtime, evidence
from castline.clusterer import Clusterer
from castline.errors import NotFoundError
from castline.messages import Erase, Face, Shot
from castline.messages.api import Range, Stretch
from castline.messages.media import HOUR, Names, Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.local import one_process
from castline.settings import DAY, Settings
from castline.vision.worker import Seen
from tests.archive.test_keeping import Studio, tidy

PLACES = {"ada": (0.1, 0.2, 0.2, 0.4), "bo": (0.7, 0.2, 0.2, 0.4)}


class Filmed(Studio):
    """Each shot has a frame in which the faces are white and all else is black."""

    def shot(self, *names, **options):
        shot, image = super().shot(*names, **options), np.zeros((90, 160, 3), np.uint8)
        for left, top, width, height in (np.multiply(PLACES[name], (160, 90, 160, 90)).astype(int) for name in names):
            image[top : top + height, left : left + width] = 255
        boxes = ([(shot.start, *PLACES[name])] for name in names)
        tracks = [track.model_copy(update={"boxes": own}) for track, own in zip(shot.tracks, boxes, strict=True)]
        keeper = Evidence(self.archive.media, "cast", "one", pytest.fail, Whereabouts())
        shot = keeper.illustrated(Seen(shot.model_copy(update={"tracks": tracks}), {shot.start: image}, image))
        keeper.close()
        return Shot.model_validate_json(shot.to_json())

    def aired(self, name):
        with self.archive.reading("cast") as reading:
            return airtime.appearances(reading, self.person(name), Range(), 0, 500).appearances


def stored_frames(archive):
    within = archive.media.within
    return [name for hour in within("frames.v1") for stream in within(hour) for name in within(stream)]


def who_shows(archive):
    """For each stored frame, those whose face is still white."""
    images = (Image.open(BytesIO(archive.media.get(name))).convert("L") for name in stored_frames(archive))
    return sorted(
        " ".join(name for name, (left, *_) in PLACES.items() if image.getpixel((160 * (left + 0.1), 36)) > 200)
        for image in images
    )


@pytest.fixture
def studio(archive):
    studio = Filmed(archive)
    studio.talk("ada", "bo", turns=3)
    studio.show("ada", "bo")
    return studio


def test_each_appearance_has_a_frame_and_its_box(studio):
    for name, place in PLACES.items():
        found = studio.aired(name)
        assert [(each.frame_time, each.box) for each in found] == [(each.start, place) for each in found]
        assert len({each.frame for each in found}) == 4
    with studio.archive.reading("cast") as reading:
        boxed = evidence.boxes(reading, Stretch(stream="one", start=11, end=14)).people
    assert {each.person.id: [track.boxes for track in each.tracks] for each in boxed} == {
        studio.person("ada"): [[(12, *PLACES["ada"])]],
        studio.person("bo"): [[(10, *PLACES["bo"])], [(12, *PLACES["bo"])]],
    }


def test_someone_erased_leaves_every_frame_and_the_others_keep_theirs(studio):
    archive, [track, *_] = studio.archive, studio.tracks_of("ada")
    assert who_shows(archive) == [*["ada"] * 3, "ada bo", *["bo"] * 3]
    studio.correct("erase", person=studio.person("ada"))
    assert archive.is_erasing()
    with archive.reading("cast") as reading, pytest.raises(NotFoundError):
        evidence.frame(reading, track)
    tidy(archive)
    assert not archive.is_erasing()
    assert who_shows(archive) == ["bo"] * 4
    assert all(each.frame for each in studio.aired("bo"))
    assert archive.media.get(Names.of("cast", "one").latest) is None


def test_a_face_that_is_erased_before_it_reaches_the_archive_leaves_its_frame(archive):
    ada, bo = Filmed(archive).shot("ada", "bo").faces()
    archive.apply([], [ada, bo, Face("cast", ada.track)])
    tidy(archive)
    assert who_shows(archive) == ["bo"]


def test_so_does_one_that_is_erased_while_it_waits_in_a_data_folder(tmp_path):
    with one_process(tmp_path, Settings()) as (transport, archive):
        studio = Filmed(archive)
        shots = [studio.shot("ada", "bo") for _ in range(3)]
        updates = Clusterer(Settings()).handle(shots).updates
        ada = next(each.person for each in updates if getattr(each, "track", None) == shots[0].tracks[0].id)
        tracks = [shot.tracks[0].id for shot in shots]
        assert not any(
            transport.accept([*shots, Erase(cast="cast", id="c", by="ann", at=0, person=ada, tracks=tracks)])
        )
        tidy(archive)
        assert who_shows(archive) == ["bo"] * 3


def test_frames_go_with_a_reset(studio, clock):
    clock.now += 10
    studio.reset()
    studio.show("bo")
    tidy(studio.archive)
    assert who_shows(studio.archive) == ["bo"]


def test_frames_age_with_the_faces_and_so_do_those_of_a_shot_that_never_came(new_archive, clock, monkeypatch):
    monkeypatch.setattr("time.time", clock)
    studio = Filmed(archive := new_archive(Retention(face_days=1)))
    studio.talk("ada", turns=3)
    Filmed(archive).shot("ada")
    clock.now += DAY / 2
    studio.talk("bo", turns=3)
    clock.now += DAY / 2 + 1
    tidy(archive)
    assert who_shows(archive) == ["ada", *["bo"] * 3]
    assert [each.frame for each in studio.aired("ada")] == [None] * 3
    clock.now += HOUR
    assert [archive.age_videos(), archive.age_videos()] == [True, False]
    assert who_shows(archive) == ["bo"] * 3


def test_a_temporary_archive_keeps_only_the_frames_of_its_thumbnails(monkeypatch):
    monkeypatch.setattr(thinning, "RECENT", 4)
    studio = Filmed(archive := Archive())
    for _ in range(30):
        studio.show("ada", "bo")
    tidy(archive)
    assert who_shows(archive) == ["ada bo"] * (thinning.BEST + 2)
