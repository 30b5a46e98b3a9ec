"""Recordings and latest pictures in each kind of media store, and a store that fails."""

import shutil
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from obstore.exceptions import GenericError
from obstore.store import LocalStore

from castline.archive import Archive, Retention
from castline.archive.media import InDatabase, ObjectStore
from castline.archive.videos import Videos
from castline.messages.media import HOUR, Names, Segment, VideoFile, Whereabouts
from castline.runtime import evidence
from castline.runtime.evidence import Evidence
from castline.settings import DAY
from castline.vision.worker import Seen
from tests.archive.servers import Seaweed
from tests.cast.analyst import Analyst
from tests.directory.site import running

NEWS, TALK = Names.of("cast", "news"), Names.of("cast", "talk")
IMAGE = np.zeros((90, 160, 3), np.uint8)


def seen(studio):
    shot = studio.shot("ada")
    return Seen(shot, {shot.start: IMAGE}, IMAGE)


@pytest.fixture(params=["folder", "database", "s3"])
def media(request, tmp_path, monkeypatch):
    with ExitStack() as stack:
        if request.param == "s3":
            for name, value in stack.enter_context(Seaweed(tmp_path / "s3")).variables.items():
                monkeypatch.setenv(name, value)
        place = {"folder": tmp_path / "media", "s3": "s3://castline/site"}.get(request.param)
        yield ObjectStore(place) if place else InDatabase(None)


def test_each_recording_is_found_by_time_and_ages_by_its_own_days(media, clock, monkeypatch):
    monkeypatch.setattr(evidence.time, "time", clock)
    reports = []
    for stream, days in ("news", 1), ("talk", 3):
        for start in 0, HOUR - 3, HOUR + 3, 11 * HOUR, 30 * HOUR:
            clock.now = start + 6
            keeper = Evidence(media, "cast", stream, reports.append, Whereabouts(record_days=days))
            keeper.record(Segment(start, start + 6, f"{stream} {start}".encode()))
            keeper.close()
    assert reports == []
    for folder in "recordings.v1", NEWS.recording, NEWS.hour(0):
        media.put(f"{folder}/.DS_Store", b"")
    videos = Videos(media)
    assert [media.get(each.name) for each in videos.segments(NEWS, HOUR, HOUR + 4)] == [b"news 3597", b"news 3603"]
    assert [videos.may_have(NEWS, hour * HOUR, hour * HOUR + 5) for hour in (0, 5, 11)] == [True, False, True]
    while videos.age_recordings(now=DAY + 6 * HOUR):
        pass
    kept = [[h for h in (0, 1, 11, 30) if videos.segments(names, h * HOUR, h * HOUR + 6)] for names in (NEWS, TALK)]
    assert kept == [[11, 30], [0, 1, 11, 30]]
    while videos.age_recordings(now=5 * DAY):
        pass
    assert not any(videos.segments(names, 30 * HOUR, 30 * HOUR + 6) for names in (NEWS, TALK))


def test_a_first_segment_waits_for_the_whereabouts_and_does_not_write_them_too(tmp_path, clock, monkeypatch):
    written, second_write = [], threading.Event()

    def put_slowly(_, name, content):
        written.append(name)
        if len(written) > 1:
            second_write.set()
        elif second_write.wait(0.3):
            written.append("at the same time")

    monkeypatch.setattr(evidence.time, "time", clock)
    monkeypatch.setattr(ObjectStore, "put", put_slowly)
    keeper = Evidence(ObjectStore(tmp_path), "cast", "news", pytest.fail, Whereabouts(record_days=1))
    keeper.record(segment := Segment(0, 6, b"video"))
    keeper.close()
    assert written == [NEWS.whereabouts, NEWS.segment(segment, clock.now)]


def test_the_latest_picture_of_a_feed_that_has_stopped_goes(clock):
    studio = Analyst(archive := Archive(clock))
    keeper = Evidence(archive.media, "cast", "one", pytest.fail, Whereabouts())
    studio.send(keeper.illustrated(seen(studio)))
    kept = []
    for clock.now in 599, 601:
        archive.age_videos()
        kept.append(bool(archive.media.get(Names.of("cast", "one").latest)))
    assert kept == [True, False]


def test_a_disk_that_is_nearly_full_is_reported_once_and_left_to_the_archive(tmp_path, monkeypatch):
    free, reports, studio = [2**20], [], Analyst()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (2**40, 0, free[0]))
    monkeypatch.setattr(evidence, "RETRY_SECONDS", 0)
    keeper = Evidence(ObjectStore(tmp_path), "cast", "one", reports.append, Whereabouts())
    assert [keeper.illustrated(seen(studio)).frames for _ in range(3)] == [None] * 3
    assert not list(tmp_path.rglob("*.jpg"))
    free[0] = 2**31
    assert keeper.illustrated(seen(studio)).frames
    assert reports == [
        f"one: frames and video are not being kept, though clustering goes on: the disk of {tmp_path} is nearly "
        "full, with 1 MiB left; make room, or lower record_days or --face-days",
        "one: frames and video are being kept again",
    ]


def test_a_store_that_hangs_holds_up_no_feed(tmp_path, monkeypatch):
    answers, reports, studio = threading.Event(), [], Analyst()
    monkeypatch.setattr(evidence, "LIVE_PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(ObjectStore, "put", lambda *_: answers.wait())
    keeper = Evidence(ObjectStore(tmp_path), "cast", "one", reports.append, Whereabouts(record_days=1))
    for start in range(2 * evidence.MAX_WAITING_SEGMENTS):
        keeper.record(Segment(start, start + 1, b"video"))
        assert keeper.illustrated(seen(studio)).frames is None
    assert len(reports) == 1
    answers.set()
    keeper.close()


def test_a_recording_whose_stream_a_file_has_taken_over_ages_with_the_faces(clock, monkeypatch):
    monkeypatch.setattr(evidence.time, "time", clock)
    archive, kept = Archive(clock, Retention(face_days=2)), []
    keeper = Evidence(archive.media, "cast", "news", pytest.fail, Whereabouts(record_days=1))
    keeper.record(Segment(0, 6, b"video"))
    keeper.close()
    Evidence(archive.media, "cast", "news", pytest.fail, Whereabouts(file=VideoFile(path=b"/tape", size=1))).close()
    for clock.now in 1.5 * DAY, 2.5 * DAY:
        archive.age_videos()
        kept.append(len(archive.videos.segments(NEWS, 0, 6)))
    assert kept == [1, 0]


def test_a_clip_is_offered_only_from_when_the_recording_began(tmp_path):
    keeper = Evidence(media := ObjectStore(tmp_path), "cast", "news", pytest.fail, Whereabouts(record_days=1))
    keeper.record(Segment(100, 106, b"video"))
    keeper.close()
    assert [Videos(media).may_have(NEWS, start, start + 5) for start in (50, 98, 110)] == [False, True, True]


def test_alerts_go_on_while_the_disk_of_the_media_store_is_full(tmp_path, monkeypatch, caplog):
    def refuse(*_, **__):
        raise GenericError("Unable to copy data to file: No space left on device (os error 28)")

    with running(tmp_path / "data") as site:
        site.enrol("Ada", "ada", watch=True)
        site.air("sport", *["ada"] * 4)
        monkeypatch.setattr(LocalStore, "put", refuse)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: (2**40, 2**40, 0))
        site.air("news", *["ada"] * 4)
        assert [(each.cast, bool(each.thumbnail)) for each in site.directory.alerts()] == [
            ("news", False),
            ("sport", True),
        ]
    assert "new faces get no thumbnail: the disk of the media store" in caplog.text
