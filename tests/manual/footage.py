"""Stand-ins for the videos, photos and feeds that the guides name: a few seconds of two people, under made-up names."""

from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice

import av
import cv2
import numpy as np

from tests.shared import SHARED
from tests.vision.clips import jpeg, write
from tests.vision.lower_thirds import captioned
from tests.vision.servers import ffmpeg_sending, web_site

MIRA, LEO = "Mira Okafor", "Leo Marsh"
RATE = 10
_SEEN = {MIRA: ("studio.mp4", 3, np.s_[:, :]), LEO: ("interview.mp4", 22, np.s_[40:520, 280:920])}
"""In which video, from which second, and where in its picture."""


@cache
def _pictures(name):
    file, start, part = _SEEN[name]
    with av.open(str(SHARED / "videos" / file)) as container:
        container.seek(start * av.time_base)
        frames = islice((frame for frame in container.decode(video=0) if frame.time >= start), 0, 3 * 7 * RATE, 3)
        return [cv2.resize(frame.to_ndarray(format="bgr24")[part], (480, 360)) for frame in frames]


def take(name, seconds, *caption):
    return [captioned(each, *caption) if caption else each for each in _pictures(name)[: seconds * RATE]]


def video(path, takes, length=None):
    """`takes` are by the second at which each starts. The gaps are black, with few frames, so minutes cost little."""
    pictures = {}
    for start, frames in takes.items():
        black = np.zeros_like(frames[0])
        pictures |= {start + number / RATE: each for number, each in enumerate(frames + [black] * RATE * bool(length))}
    if length:
        pictures[length] = black
    path.parent.mkdir(parents=True, exist_ok=True)
    times = sorted(pictures)
    return write(path, [pictures[time] for time in times], times)


def photos(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / f"{name}.jpg").write_bytes(jpeg(_pictures(name)[-1]))


@contextmanager
def feeds(folder, **who_is_on):
    """Yield the URL under which each channel has its live playlist, `CHANNEL.m3u8`."""
    with ExitStack() as stack:
        for channel, name in who_is_on.items():
            clip = video(folder / f"{channel}.mp4", {0: take(name, 6)})
            stack.enter_context(ffmpeg_sending(clip, "hls -hls_time 1", folder / f"{channel}.m3u8"))
        yield stack.enter_context(web_site(folder)).url
