"""Shots with their truth: the labelled streams, and what the worker sees in the marked clips."""

import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from castline.cast import Engine, Settings
from castline.messages import Shot
from castline.tuning import Tuning
from castline.vision import Video, Worker, load_pack
from tests.cast.scored import shots_of
from tests.cli.command import lines_of
from tests.shared import FAMILIES, ROOT, SHARED, scorer, streams, truth_of
from tests.vision.variants import H264, encode

HARD_CLIPS = "dinner", "kitchen", "panel", "adverts"
CLIPS = *HARD_CLIPS, "news", "interview", "trio"
CASES = {
    "clean": lambda x, y: [(x, y)],
    "twice": lambda x, y: [(x / 2, y), (0.5 + x / 2, y)],
    "mirror": lambda x, y: [(x / 2, y), (1 - x / 2, y)],
    "inset": lambda x, y: [((100 + 426 * x) / 1920, (100 + 240 * y) / 1080)],
    "poster": lambda x, y: [] if x < 170 / 854 and y < 170 / 480 else [(x, y)],  # The photograph hides that corner.
}
"""Each is made from the first seconds of `dinner`, and shows a point of it at these places."""
CASE_SECONDS = 25
TAKES = {
    "as recorded": None,
    "mirrored": "hflip",
    "smaller and later": "fps=20:start_time=0.13,scale=trunc(iw*0.4)*2:-2",
}
"""Other takes of a clip give other tracks, so that a setting cannot win by the luck of a few marks."""


@dataclass(frozen=True)
class Recording:
    name: str
    shots: list[Shot]
    marks: list[tuple[str | None, str]]
    """Each marked face's track, if it has one, and its label."""

    @cached_property
    def tracks(self):
        return {track.id: track for shot in self.shots for track in shot.tracks}

    def varied(self, variation):
        return replace(self, shots=variation(self.shots))

    def played(self, tuning=None):
        engine = Engine(self.shots[0].cast_name, Settings(tuning=tuning or Tuning()))
        return Outcome(self, [update for shot in self.shots for update in engine.handle(shot)])


class Verdict(NamedTuple):
    track: str
    confidence: float
    is_right: bool
    """Its person is mostly the one marked."""
    is_main: bool
    """And is not a second, smaller part of them."""
    seconds: float


class Outcome:
    """What the engine made of a recording."""

    def __init__(self, recording, updates):
        self.recording, self.updates = recording, updates
        self.person, self.first_person, self.relabels = scorer()["fold"](map(vars, updates))
        listings = {update.person: update.listed for update in updates if update.type == "listed"}
        self.listed = {person for person in self.person.values() if listings.get(person)}

    @cached_property
    def figures(self):
        tracks, labels = zip(*self.recording.marks, strict=True)
        last, first = (
            scorer()["compare"](labels, list(map(people.get, tracks)), [1] * len(labels))
            for people in (self.person, self.first_person)
        )
        listed = sum(self.person.get(track) in self.listed for track in tracks) / len(tracks)
        return last | {"live_f": first["f"], "listed": listed, "relabels": self.relabels / len(self.person)}

    @cached_property
    def verdicts(self):
        """A `Verdict` on each marked track that has a person."""
        said = [update for update in self.updates if update.type == "assigned"]
        appearance = {update.track: update.appearance for update in said}
        confidence = {update.appearance: update.confidence for update in said}
        marks = {track: label for track, label in self.recording.marks if self.person.get(track)}
        main_label, main_person = {}, {}
        for (label, person), _ in Counter((label, self.person[track]) for track, label in marks.items()).most_common():
            main_label.setdefault(person, label)
            main_person.setdefault(label, person)
        return [
            Verdict(
                track,
                confidence[appearance[track]],
                main_label[self.person[track]] == label,
                main_label[self.person[track]] == label and main_person[label] == self.person[track],
                self.recording.tracks[track].end - self.recording.tracks[track].start,
            )
            for track, label in marks.items()
        ]

    @property
    def living(self):
        """The listed people who are not mostly stills."""
        seconds = dict.fromkeys(self.listed, 0.0)
        for key, track in self.recording.tracks.items():
            if self.person[key] in seconds:
                seconds[self.person[key]] += (track.end - track.start) * (-1 if track.still else 1)
        return {person for person, balance in seconds.items() if balance > 0}


@cache
def labelled_streams():
    """By family, and then by family under the other embedder."""
    groups = {family: streams(family) for family in FAMILIES}
    groups |= {f"{family}, dlib": streams(family, "dlib") for family in ("lfw", "friends")}
    return {group: list(map(_labelled, paths)) for group, paths in groups.items()}


def _labelled(path):
    marks = [(row["track"], row["label"]) for row in scorer()["read_table"](truth_of(path))]
    return Recording(path.stem, shots_of(path), marks)


@cache
def clip(name, take="as recorded"):
    [video] = (path for path in (SHARED / "videos").glob(f"{name}.*") if path.suffix != ".csv")
    if not (path := _kept(f"{name}, {take}")).exists():
        with tempfile.TemporaryDirectory() as folder:
            _record(
                encode(video, Path(folder, "take.mp4"), f"-vf {TAKES[take]} {H264}") if TAKES[take] else video, path
            )
    marks = _marks_of(name)
    return _marked(name, path, [mark | {"x": 1 - float(mark["x"])} for mark in marks] if take == "mirrored" else marks)


@cache
def case(name):
    if not _kept(name).exists():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["sh", SHARED / "cases" / "make-videos", folder], check=True, stdin=subprocess.DEVNULL)
            for each in CASES:
                _record(Path(folder, f"{each}.mp4"), _kept(each))
    marks = [
        mark | {"x": x, "y": y}
        for mark in _marks_of("dinner")
        for x, y in CASES[name](float(mark["x"]), float(mark["y"]))
        if float(mark["time"]) < CASE_SECONDS
    ]
    return _marked(name, _kept(name), marks)


def _marks_of(name):
    table = SHARED / "videos" / f"{name}.faces.csv"
    return scorer()["read_table"](table) if table.exists() else []


def _marked(name, path, marks):
    tracks = {track.id: track.model_dump() for shot in shots_of(path) for track in shot.tracks}
    return Recording(name, shots_of(path), [(scorer()["track_at"](mark, tracks), mark["label"]) for mark in marks])


def _record(video, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = lines_of(Worker(load_pack(SHARED / "models")).shots(Video(str(video)), stream="clip"))
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as unfinished:
        unfinished.write(lines)
    Path(unfinished.name).replace(path)


def _kept(name):
    """Shots are kept until the worker's code changes, since recording them takes minutes."""
    sources = b"".join(map(Path.read_bytes, sorted((ROOT / "service" / "castline" / "vision").rglob("*.py"))))
    return ROOT / ".shots_cache" / blake2b(sources, digest_size=6).hexdigest() / f"{name}.jsonl"
