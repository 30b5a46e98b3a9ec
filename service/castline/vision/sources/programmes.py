"""Chooses which of a container's streams to read: those of one programme, where it holds several."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from castline.errors import CastlineError
from castline.messages import plain_name
from castline.vision.sources.listing import Programme, listed

MAX_PACKETS_TO_NAMES = 20_000
"""Some 20 s of a full multiplex, which should name its programmes every 2 s."""

_TEXT_AS_VIDEO = {"ansi", "bintext", "idf", "xbin"}
_REMEDY = "set `programme` to the number or the name of one with video"


class Choice(NamedTuple):
    video: av.VideoStream
    sound: av.AudioStream | None
    note: str | None
    """Which programme was taken, if nobody chose and there are others."""
    others: tuple[Stream, ...] = ()
    """The programme's subtitles and data."""


def chosen(container: InputContainer, programme: int | str | None) -> Choice | None:
    """The streams of a file's programme. None if the file has no video at all."""
    if not (footage := footage_in(container)):
        return None
    programmes = listed(container)
    if programme is None and (len(programmes) < 2 or not any(videos_of(each, footage) for each in programmes)):
        return streams_of(container, None, footage)
    if programme is not None and programmes and not called(programmes, programme):
        programmes = _with_later_names(programmes, container.name, programme)
    # A capture of one programme may still list them all.
    airing = [stream for stream in footage if stream.width] or footage
    taken = pick(programmes, programme, airing if programme is None else footage)
    choice = streams_of(container, taken, footage)
    return choice and choice._replace(note=note_of(taken, programmes) if programme is None else None)


def footage_in(container: InputContainer) -> list[av.VideoStream]:
    """FFmpeg also offers cover art and plain text as video."""
    return [
        stream
        for stream in container.streams.video
        if stream.codec_context
        and stream.codec_context.name not in _TEXT_AS_VIDEO
        and Disposition.attached_pic not in stream.disposition
    ]


def called(programmes: list[Programme], wanted: int | str) -> list[Programme]:
    """Those of that number, or else of that name."""
    text = plain_name(str(wanted))
    numbered = [each for each in programmes if str(each.number) == text]
    return numbered or [each for each in programmes if each.name and plain_name(each.name) == text]


def pick(programmes: list[Programme], wanted: int | str | None, footage: Collection[av.VideoStream]) -> Programme:
    """The wanted programme, or else the one of the lowest number, among those that have any of the footage."""
    candidates = programmes if wanted is None else called(programmes, wanted)
    if taken := next((each for each in candidates if videos_of(each, footage)), None):
        return taken
    if not programmes:
        raise CastlineError(f"it has no programme {wanted!r}, as it is not divided into any; leave `programme` out")
    if wanted is None:
        cause = "none of its programmes has video"
    elif not candidates:
        cause = f"it has no programme {wanted!r}"
    elif candidates[0].sounds and not candidates[0].videos:
        cause = f"programme {candidates[0]} is radio"
    else:
        cause = f"programme {candidates[0]} has no video"
    raise CastlineError(f"{cause}. It holds {_enumerated(programmes)}; {_REMEDY}")


def videos_of(programme: Programme, footage: Iterable[av.VideoStream]) -> list[av.VideoStream]:
    own = {(member.position, member.codec) for member in programme.videos}
    return [stream for stream in footage if (stream.index, stream.codec_context.codec.canonical_name) in own]


def streams_of(
    container: InputContainer, programme: Programme | None, footage: Collection[av.VideoStream]
) -> Choice | None:
    """The largest video and the main sound: the programme's, or without one the whole container's."""
    videos, sounds = list(footage), list(container.streams.audio)
    others = [stream for stream in container.streams if stream.type in ("subtitle", "data", "unknown")]
    if programme:
        own = {*programme.cues, *(member.position for member in programme.members)}
        others = [stream for stream in others if stream.index in own]
        videos = videos_of(programme, footage)
        sounds = [stream for member in programme.sounds for stream in sounds if stream.index == member.position]
    video = max(videos, key=lambda stream: stream.width * stream.height, default=None)
    return Choice(video, main_sound(sounds), None, tuple(others)) if video else None


def main_sound(sounds: Iterable[av.AudioStream]) -> av.AudioStream | None:
    """The first, unless another is marked as the default, or it describes the picture for the blind."""
    return min(
        (stream for stream in sounds if stream.codec_context),
        key=lambda each: (Disposition.visual_impaired in each.disposition, Disposition.default not in each.disposition),
        default=None,
    )


def note_of(taken: Programme, programmes: list[Programme]) -> str | None:
    if not (others := [each for each in programmes if each.number != taken.number and each.members]):
        return None
    return f"reading programme {taken}. It also holds {_enumerated(others)}; set `programme` to read another"


def _enumerated(programmes: list[Programme]) -> str:
    def remark(programme: Programme) -> str:
        return "" if programme.videos else " (radio)" if programme.sounds else " (no video)"

    return ", ".join(f"{each}{remark(each)}" for each in programmes)


def _with_later_names(programmes: list[Programme], path: str, wanted: int | str) -> list[Programme]:
    """FFmpeg may have finished its look at a file before the names came."""
    later = programmes
    with (
        suppress(av.FFmpegError, IndexError),  # PyAV raises IndexError at the end of a file in which a stream appeared.
        av.open(path, format="mpegts", options={"protocol_whitelist": "file"}, metadata_errors="replace") as again,
    ):
        for _ in islice(again.demux(), 0, MAX_PACKETS_TO_NAMES, 100):
            if called(later := listed(again), wanted):
                break
        else:
            later = listed(again)
    names = {each.number: each.name for each in later}
    return [replace(each, name=each.name or names.get(each.number)) for each in programmes]
