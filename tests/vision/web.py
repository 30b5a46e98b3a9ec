"""Packages a small clip for HLS and DASH, and watches it as a worker would."""

from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from castline.vision import Address, Feed, Monitor
from castline.vision.sources.live.connect import Connector
from tests.deploy.programs import run

SECONDS, RATE = 4, 25
NOON = 1_714_564_800
NOON_TEXT = "2024-05-01T12:00:00Z"


@cache
def _packaged(options, size, seconds, rate):
    picture, tone = f"testsrc=size={size}:rate={rate}:duration={seconds}", f"sine=duration={seconds}"
    inputs = f"-nostdin -v error -f lavfi -i {picture} -f lavfi -i {tone} -c:a aac"
    coding = f"-c:v libx264 -preset ultrafast -pix_fmt yuv420p -bf 2 -g {rate} -threads 1"
    with TemporaryDirectory() as folder:
        run("ffmpeg", *f"{inputs} {coding} {options}".replace("@", f"{folder}/").split())
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def package(folder, options, size="160x96", seconds=SECONDS, rate=RATE):
    """Have FFmpeg write a clip with sound and a key frame each second. In `options`, @ stands for the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in _packaged(options, size, seconds, rate).items():
        (folder / name).write_bytes(content)


@dataclass
class Watched(Monitor):
    frames: list = field(default_factory=list)
    causes: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    def down(self, cause, pause):
        self.causes.append(cause)

    def note(self, text):
        self.notes.append(text)

    def assert_shows(self, seconds, since=0, rate=RATE):
        """That it had every frame of these seconds of the clip, each at its time, and never lost the feed."""
        assert not self.causes
        expected = [second + number / rate for second in seconds for number in range(rate)]
        np.testing.assert_allclose([frame.start - since for frame in self.frames], expected, atol=0.005)

    @property
    def heights(self):
        """Of each second's first picture."""
        return [frame.picture.height for frame in self.frames[::RATE]]


def watch(url, **options):
    """Until the feed ends, or is first reported lost."""
    watched = Watched()
    with closing(Feed(url, monitor=watched, **options).frames(every=True)) as frames:
        for frame in frames:
            watched.frames += [frame] if frame else []
            if watched.causes:
                break
    return watched


def sound_by_part(url, with_sound=True):
    """For each part, the time of its first picture and those of its sound's packets. Then the notes."""
    parts, notes = [], []
    for part in Connector(Address(url), 10, Event(), print, with_sound=with_sound, note=notes.append).parts():
        packets = part.sound.demux(audio=0) if part.sound else []
        times = [float(packet.pts * packet.time_base) for packet in packets if packet.size]
        parts.append((next(part.container.decode(video=0)).time, times))
    return parts, notes


def assert_sound_is_whole(parts):
    heard = [time for _, times in parts for time in times]
    assert heard[-1] - heard[0] > len(parts) - 0.1
    assert np.ptp(np.diff(heard)) < 0.001
    assert all(abs(times[0] - start) < 0.15 for start, times in parts)


def asked(site, name):
    return [request for request in site.requests if request.name == name]
