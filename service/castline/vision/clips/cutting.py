"""Finds a stretch of video, and writes it as an MP4 in memory."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from io import BytesIO
from itertools import takewhile
from pathlib import Path

import av

from castline.errors import CastlineError, NotFoundError
from castline.messages.media import Segment, VideoFile
from castline.vision.clips.pictures import Pictures
from castline.vision.clips.sound import encoded_sound
from castline.vision.sources.opening import Open, opened
from castline.vision.sources.reading import LEAD_SECONDS, Reading, Sound

INDEX_BYTES, INDEX_BYTES_A_PACKET = 4096, 40


def cut(video: VideoFile | Iterable[Segment], start: float, end: float) -> bytes:
    """H.264 and AAC, whose time 0 is `start`. What is missing is black, but for the end, which comes earlier.

    Raises `NotFoundError` with the cause, if there is no picture of that time.
    """
    try:
        return _cut(video, start, end)
    except av.FFmpegError as error:
        raise NotFoundError(f"has pictures that cannot be converted ({error.strerror})") from error


def _cut(video: VideoFile | Iterable[Segment], start: float, end: float) -> bytes:
    content = BytesIO()
    with av.open(content, "w", "mp4") as output:
        pictures, sounds, ends = Pictures(output, start, end), list[Sound](), list[float | None]()
        for reading in _readings(video, start):
            with suppress(CastlineError), closing(reading.frames()) as frames:  # A damaged segment leaves a gap.
                for frame in takewhile(lambda frame: frame.start < end + LEAD_SECONDS, frames):  # Sound may come late.
                    pictures.add(frame)
                sounds += reading.sounds()
            ends.append(reading.end)
        if not (packets := pictures.finished()):
            raise NotFoundError(_cause(ends, start))
        packets += encoded_sound(output, sounds, start, pictures.seconds)
        # The index goes first, so that a browser plays at once. FFmpeg's `faststart` would need a file on disk.
        output.container_options["moov_size"] = str(INDEX_BYTES + INDEX_BYTES_A_PACKET * len(packets))
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return content.getvalue()


def _readings(video: VideoFile | Iterable[Segment], start: float) -> Iterator[Reading]:
    def reading(open_file: Open, aired: float) -> Reading:
        return Reading(open_file, aired, start, every=True, with_sound=True, hasty=True)

    if isinstance(video, VideoFile):
        yield reading(partial(opened, Path(os.fsdecode(video.path)), video.programme), video.aired)
    else:
        yield from (reading(partial(opened, segment.content), segment.start) for segment in video)


def _cause(ends: list[float | None], start: float) -> str:
    reached = ends[-1] if ends and None not in ends else None
    if reached is None:
        return "cannot be decoded, as it is damaged"
    return f"ends at {reached:.3f} s" if reached <= start else "begins later"
