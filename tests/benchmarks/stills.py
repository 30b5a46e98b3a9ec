"""How often photographs and living faces are marked as stills. Run `python -m tests.benchmarks.stills`."""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import cv2

from castline.vision import Worker, load_pack
from castline.vision.faces.stills import Stills
from tests.benchmarks.worker import MODELS, row, table
from tests.shared import SHARED
from tests.vision.photographs import TREATMENTS, beside, filmed, photograph, refilmed
from tests.vision.test_stills import ALBUM_LIVING, ALBUM_PHOTOGRAPHS, seconds_of, still_share, tracks_in, within

VIDEOS = {path.stem: path for path in (SHARED / "videos").glob("*") if path.suffix != ".csv"}
LIVING = "dinner", "kitchen", "panel", "adverts", "news", "interview", "trio", "studio", "battle"
PARTS = {"panel": (5, 45), "news": (50, 48), "studio": (0, 40), "trio": (0, 24), "interview": (0, 25)}
"""The start and the length."""
LISTENERS = (
    ("studio", 11, 48, "240:135:230:70"),
    ("panel", 5.8, 6.5, "iw/2:ih/2:0:ih/2"),
    ("panel", 5.8, 6.5, "iw/2:ih/2:0:0"),
    ("news", 53.2, 6, "iw/4:ih/2:iw*3/4:0"),
)
"""The people who move least, cropped so that nobody else is seen."""
PHOTOGRAPHS = {"dinner": 16, "panel": 40, "news": 119, "studio": 50, "trio": 18, "interview": 30, "kitchen": 3}
"""The times of frames that no limit was chosen on."""
PRESENTERS = {"panel": 14, "news": 115, "studio": 20, "dinner": 75, "interview": 20}


def report(name, tracks):
    row(name, f"{seconds_of(tracks):.0f}", f"{still_share(tracks):.1%}")


def real(worker):
    among, spent = Stills.among, []

    def timed(stills, runs):
        began = time.thread_time()
        found = among(stills, runs)
        spent.append(time.thread_time() - began)
        return found

    began = time.process_time()
    with patch.object(Stills, "among", timed):
        tracks = {name: tracks_in(worker, VIDEOS[name]) for name in (*LIVING, "album")}
    print(f"Telling stills takes {sum(spent) / (time.process_time() - began):.1%} of the worker's CPU time.")
    table("real footage", "face seconds", "marked")
    report("living people", [t for name in LIVING for t in tracks[name]] + within(ALBUM_LIVING, tracks["album"]))
    report("the photographs in `album.mp4`", within(ALBUM_PHOTOGRAPHS, tracks["album"]))


def living(worker, clip):
    table("living people", "face seconds", "marked")
    groups = {"whole picture": [(name, *part) for name, part in PARTS.items()], "a listener alone": LISTENERS}
    for group, parts in groups.items():
        for treatment in "held", "held, heavily compressed", "zoomed", "zoomed to a stop":
            clips = (refilmed(VIDEOS[name], clip, treatment, *part) for name, *part in parts)
            report(f"{group}, {treatment}", [track for made in clips for track in tracks_in(worker, made)])


def photographs(worker, clip):
    photos = [photograph(VIDEOS[name], at, clip.with_name(f"{name}.png")) for name, at in PHOTOGRAPHS.items()]
    table("a frame shown as a photograph", "face seconds", "marked")
    for treatment in TREATMENTS:
        report(treatment, [track for photo in photos for track in tracks_in(worker, filmed(photo, clip, treatment))])
    for treatment in "held", "zoomed":
        inset = filmed(photos[0], clip.with_name("inset.mp4"), treatment)
        clips = (beside(VIDEOS[name], start, inset, clip) for name, start in PRESENTERS.items())
        tracks = [track for made in clips for track in tracks_in(worker, made)]
        report(f"{treatment}, beside living people", [track for track in tracks if track.boxes[0][1] > 0.5])


if __name__ == "__main__":
    cv2.setNumThreads(1)  # Or other threads would do some of the timed work.
    worker = Worker(load_pack(MODELS))
    real(worker)
    with tempfile.TemporaryDirectory() as scratch:
        living(worker, Path(scratch) / "clip.mp4")
        photographs(worker, Path(scratch) / "clip.mp4")
