"""Names read from the screen. Run `python -m tests.benchmarks.screen_names [PART...]`, with the parts at the end.

`drawn` and `tuning` draw captions over the shared footage, in scenes of 4 s that follow each other as one video. A
suggestion is right if it has the drawn name, letter for letter apart from case, and is on the face it was drawn for.
"""

import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from castline.vision import Video, Worker, load_pack
from castline.vision.text.models import TextModels
from tests.benchmarks.screen_words import REPORTED, SCRIPTS, TUNING
from tests.benchmarks.worker import MODELS, REPEATS, row, table, timed, watch
from tests.shared import SHARED
from tests.vision.lower_thirds import BUNDLED_FONTS, Style, graphic, grid_of, half_around, laid_over
from tests.vision.variants import encode

VIDEOS = SHARED / "videos"
RATE, SECONDS, SCENES = 10, 4, 30
SURE = 0.9
FONT_FILES = (
    "DejaVuSans DejaVuSans-Bold DejaVuSerif DejaVuSans-Oblique STIXGeneralBol LiberationSans-Regular Roboto-Medium"
    " LiberationSerif-Bold LiberationSansNarrow-Bold OpenSans-Regular OpenSans-Semibold RobotoCondensed-Regular"
)
COLOURS = [
    ((255, 255, 255), (80, 35, 15, 255)),
    ((20, 20, 20), (245, 245, 245, 255)),
    ((255, 255, 255), (30, 20, 180, 255)),
    ((255, 255, 255), (0, 0, 0, 150)),
    ((60, 220, 255), (40, 40, 40, 220)),
    ((255, 255, 255), None),
]
LAYOUTS = {
    "one face": 8,
    "split screen": 3,
    "grid": 1,
    "cut under the caption": 1,
    "two-shot": 1,
    "no name": 7,
    "name in a story": 2,
}


class Take(NamedTuple):
    video: str
    start: float
    x: float
    """Of the face."""


SINGLES = [
    [Take("panel.mp4", 18, 0.54), Take("panel.mp4", 30.5, 0.52)],
    [Take("panel.mp4", 44, 0.51), Take("panel.mp4", 72, 0.51)],
    [Take("studio.mp4", 2, 0.49), Take("studio.mp4", 6.5, 0.49)],
    [Take("interview.mp4", 17, 0.46), Take("interview.mp4", 30, 0.46)],
    [Take("dinner.mp4", 78.15, 0.37)],
]
"""Each person's."""
TWO_SHOTS = [Take("studio.mp4", 30, 0.46), Take("studio.mp4", 50, 0.46)]
WHOLE = (0, 0, 1, 1)


@dataclass
class Scene:
    layout: str
    frames: list
    graphics: list = field(default_factory=list)
    names: dict = field(default_factory=dict)
    """For each that should be found, the part of the picture with its face: left, top, right and bottom."""
    until: float = SECONDS


@cache
def fonts():
    installed = {
        path.stem: path for folder in (Path("/usr/share/fonts"), BUNDLED_FONTS) for path in folder.rglob("*.ttf")
    }
    return [installed[name] for name in FONT_FILES.split() if name in installed]


@cache
def footage(take, height):
    with av.open(str(VIDEOS / take.video)) as container:
        container.seek(int(take.start * av.time_base))
        frames = container.decode(video=0)
        due = (next(f for f in frames if f.time >= take.start + n / RATE) for n in range(RATE * SECONDS - 1))
        images = [frame.to_ndarray(width=height * 16 // 9, height=height, format="bgr24") for frame in due]
    return [*images, images[-1]]


class Director:
    def __init__(self, words, seed, height):
        self.words, self.random, self.height = words, random.Random(seed), height
        self.shape = height, height * 16 // 9, 3
        self.names = iter(self.random.sample(words.names, len(words.names)) * SCENES)
        self.others = iter(self.random.sample(words.others, len(words.others)) * SCENES)
        self.people = []

    def scene(self):
        [layout] = self.random.choices(list(LAYOUTS), list(LAYOUTS.values()))
        others = [person for person in SINGLES if person not in self.people[:1]]
        self.people = self.random.sample(others, 4)
        takes = [self.random.choice(person) for person in self.people]
        scene = Scene(layout, footage(takes[0], self.height))
        style = Style(self.random.choice(fonts()), self.random.uniform(0.04, 0.07), *self.random.choice(COLOURS))
        getattr(self, layout.replace(" ", "_").replace("-", "_"))(scene, takes, style)
        scene.frames = list(self._played(scene, style))
        return scene

    def one_face(self, scene, _, style):
        self._lower_third(scene, name := next(self.names), style)
        scene.names[name] = WHOLE

    def no_name(self, scene, _, style):
        text = next(self.others) if self.random.random() < 0.85 else self.random.choice(self.words.headlines)
        self._lower_third(scene, text, style, self.words.headlines + self.words.others)

    def name_in_a_story(self, scene, _, style):
        lines = [next(self.names), self.random.choice(self.words.stories)]
        scene.graphics.append(graphic(self.shape, lines, self.random.uniform(0.03, 0.15), 0.85, style, widest=0.8))

    def cut_under_the_caption(self, scene, takes, style):
        self.one_face(scene, takes, style)
        scene.until = SECONDS / 2
        scene.frames = scene.frames[: RATE * SECONDS // 2] + footage(takes[1], self.height)[RATE * SECONDS // 2 :]

    def two_shot(self, scene, _, style):
        """The caption is between the two, so it names nobody."""
        take = self.random.choice(TWO_SHOTS)
        scene.frames = footage(take, self.height)
        scene.graphics.append(
            graphic(self.shape, self._lines(next(self.names)), take.x, 0.85, style._replace(centred=True))
        )

    def split_screen(self, scene, takes, style):
        halves = [[half_around(image, take.x) for image in footage(take, self.height)] for take in takes[:2]]
        scene.frames = [np.hstack(pair) for pair in zip(*halves, strict=True)]
        style = style._replace(centred=self.random.random() < 0.5)
        for side in self.random.choice([(0, 0.5), (0, 0.5), (0,), (0.5,)]):
            x = side + (0.25 if style.centred else 0.03)
            scene.graphics.append(
                graphic(self.shape, self._lines(name := next(self.names)), x, 0.85, style, widest=0.43)
            )
            scene.names[name] = side, 0, side + 0.5, 1

    def grid(self, scene, takes, style):
        scene.frames = [grid_of(each) for each in zip(*(footage(take, self.height) for take in takes), strict=True)]
        for left, top in (0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5):
            small = style._replace(size=0.033)
            scene.graphics.append(graphic(self.shape, [name := next(self.names)], left + 0.01, top + 0.49, small))
            scene.names[name] = left, top, left + 0.5, top + 0.5

    def _lines(self, text, roles=None):
        first = text.upper() if self.random.random() < 0.4 else text
        return [first, self.random.choice(roles or self.words.roles)][: 1 + (self.random.random() < 0.7)]

    def _lower_third(self, scene, text, style, roles=None):
        centred = self.random.random() < 0.25
        x, y = 0.5 if centred else self.random.uniform(0.03, 0.15), self.random.uniform(0.82, 0.87)
        scene.graphics.append(
            graphic(self.shape, self._lines(text, roles), x, y, style._replace(centred=centred), widest=0.8)
        )

    def _played(self, scene, style):
        """The captions fade in and out, over a headline or a ticker, and beside a logo."""
        plain, strap = Style(style.font, 0.04), self.random.choice(["headline", "ticker", None])
        strap = None if scene.layout == "grid" else strap
        headlines = self.random.sample(self.words.headlines, 5 if strap == "ticker" else 1)
        text = graphic(self.shape, ["  •  ".join(headlines)], 0.02, 0.99, plain)
        logo = graphic(self.shape, ["LIVE", "News 24"], 0.86, 0.14, plain)
        for number, frame in enumerate(scene.frames):
            moved = text._replace(left=text.left - (strap == "ticker") * number * self.height // 45)
            frame = laid_over(frame, logo, *([moved] if strap else []))
            opacity = np.clip(min(number / RATE - 0.3, SECONDS - 0.3 - number / RATE) / 0.3, 0, 1)
            yield laid_over(frame, *scene.graphics, opacity=opacity)


def filmed(path, director):
    scenes = []
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": "26", "threads": "1"})
        stream.height, stream.width, _ = director.shape
        for scene in islice(iter(director.scene, None), SCENES):
            for image in scene.frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
            scene.frames = []
            scenes.append(scene)
        container.mux(stream.encode())
    return scenes


def captions_in(video):
    """Each with the centre of its face."""
    for shot in Worker(load_pack(MODELS), read_names=True).shots(Video(str(video)), stream="video"):
        for track in shot.tracks:
            if track.caption:
                _, left, top, width, height = next(box for box in track.boxes if box[0] == track.caption.time)
                yield track.caption, left + width / 2, top + height / 2


def judged(scenes, video):
    """Yield the layout and the outcome of each name that was drawn or suggested."""
    suggested = {(int(each[0].time // SECONDS), each[0].name.upper()): each for each in captions_in(video)}
    for (number, name), (caption, x, y) in suggested.items():
        scene = scenes[number]
        left, top, right, bottom = {drawn.upper(): part for drawn, part in scene.names.items()}.get(name, (0, 0, 0, 0))
        is_right = left < x < right and top < y < bottom and caption.time % SECONDS < scene.until
        yield scene.layout, "right" if is_right else "wrong"
        if caption.confidence >= SURE:
            yield scene.layout, "sure and right" if is_right else "sure and wrong"
        if not is_right:
            print(
                f"wrong in {video.name} at {caption.time}: {caption.name}, {caption.role}, {caption.confidence}",
                file=sys.stderr,
            )
    for number, scene in enumerate(scenes):
        for name in scene.names:
            yield scene.layout, "drawn"
            if (number, name.upper()) not in suggested:
                print(f"missed in {video.name} at {number * SECONDS}: {name}, {scene.layout}", file=sys.stderr)


def _drawn(folder, words, seeds):
    counts = Counter()
    for seed in seeds:
        scenes = filmed(video := folder / f"{seed}.mp4", Director(words, seed, 720 if seed % 4 == 0 else 360))
        for layout, outcome in judged(scenes, video):
            counts.update([(layout, outcome), ("all", outcome)])
    outcomes = "drawn", "right", "wrong", "sure and right", "sure and wrong"
    table("layout", *outcomes)
    for layout in [*LAYOUTS, "all"]:
        row(layout, *(counts[layout, outcome] for outcome in outcomes))
    names, right, wrong = (counts["all", outcome] for outcome in outcomes[:3])
    print(f"\nPrecision {right / (right + wrong):.1%}, recall {right / names:.1%}.")


def drawn(folder):
    _drawn(folder, REPORTED, range(301, 313))


def tuning(folder):
    _drawn(folder, TUNING, range(1, 5))


def clips(_):
    table("clip", "time", "name", "role", "confidence", "face at")
    for video in sorted(path for path in VIDEOS.iterdir() if path.suffix != ".csv"):
        for caption, x, y in captions_in(video):
            row(video.name, caption.time, caption.name, caption.role or "", caption.confidence, f"{x:.2f}, {y:.2f}")


def scripts(_):
    """The bundled recogniser on clean lines. A script is left out if no font for it is installed."""
    recogniser = TextModels().recogniser
    noto = next(Path("/usr/share/fonts").rglob("NotoSansCJK-Regular.ttc"), None)
    table("script", "names", "read exactly")
    for script, names in {"Latin": REPORTED.names, **SCRIPTS}.items():
        if font := noto if script in ("Chinese", "Japanese", "Korean") else Style().font:
            lines = (graphic((720, 1280, 3), [name], 0, 0, Style(font)).pixels[4:-4, :, :3] for name in names)
            row(
                script,
                len(names),
                sum(recogniser.read(line).text == name for line, name in zip(lines, names, strict=True)),
            )


def cost(folder):
    """Each run is a new process, so the models' loading counts. A turn runs both ways, to meet the same machine."""
    enlarged = encode(VIDEOS / "news.mp4", folder / "news-720p.mp4", "-vf scale=1280:720 -preset veryfast")
    table("clip", "CPU seconds of `watch --no-serve --no-read-names`", "reading names", "added")
    for video in VIDEOS / "news.mp4", enlarged, VIDEOS / "panel.mp4", VIDEOS / "dinner.mp4":
        both = "--no-read-names", "--read-names"
        turns = [[timed(watch, folder, video, option)[1] for option in both] for _ in range(REPEATS)]
        without, reading = np.median(turns, axis=0)
        row(Path(video).name, f"{without:.1f}", f"{reading:.1f}", f"{reading / without - 1:.0%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (drawn, clips, scripts, cost, tuning)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ["drawn", "clips", "scripts", "cost"]:
            parts[name](Path(scratch))
