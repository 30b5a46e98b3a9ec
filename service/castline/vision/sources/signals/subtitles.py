"""Chooses among a container's subtitle tracks, and reads who speaks in one."""

import re
from collections.abc import Iterable
from typing import cast

import av
from av.stream import DataStream, Disposition, Stream
from av.subtitles.codeccontext import SubtitleCodecContext
from av.subtitles.subtitle import AssSubtitle

from castline.messages.speech import Speech
from castline.speakers import speakers_in
from castline.vision.sources.decode import AnyPacket

MAX_CUE_BYTES = 10_000
UNSTATED_SECONDS = 3
"""How long a subtitle stays that does not say."""
CLOSED_CAPTIONS = "eia_608"
"""QuickTime keeps CEA-608 in a track of its own."""
REMEDY = "for names, convert them to SRT or WebVTT and give that with --captions, or have a feed carry CEA-608"

_AS_STORED = {"webvtt", "subrip"}
"""FFmpeg's decoders would drop the voice spans, which hold names, and a whole cue for one letter not in UTF-8."""
_BOXED = "wvtt"
"""WebVTT in MP4, which FFmpeg takes for data of no known kind."""
_HANDLER = re.compile(r"subtitle|text|vtt", re.IGNORECASE)
_PAYLOAD = re.compile(rb"(\0\0..)payl", re.DOTALL)
_PLACEHOLDERS = {"", "default", "na", "n/a", "ntp"}
"""What editors leave in the name field of ASS."""


def is_subtitles(stream: Stream) -> bool:
    return stream.type == "subtitle" or codec_of(stream) == _BOXED


def is_text(track: Stream) -> bool:
    codec = track.codec_context
    return bool(codec and codec.codec.text_sub) or codec_of(track) in (CLOSED_CAPTIONS, _BOXED)


def codec_of(track: Stream) -> str | None:
    if isinstance(track, DataStream):
        return _BOXED if not track.name and _HANDLER.search(track.metadata.get("handler_name", "")) else None
    return track.codec_context.codec.canonical_name if track.codec_context else None


def best_of(tracks: Iterable[Stream], language: str | None) -> Stream | None:
    """Forced subtitles cover only foreign speech, and those for the deaf name the speakers most often."""

    def merit(track: Stream) -> tuple[bool, ...]:
        marks, title = track.disposition, track.metadata.get("title", "").lower().replace("(", " ").replace(")", " ")
        is_forced = Disposition.forced in marks or "forced" in title.split()
        is_for_the_deaf = Disposition.hearing_impaired in marks or Disposition.captions in marks
        is_for_the_deaf |= not {"sdh", "cc"}.isdisjoint(title.split())
        is_aside = Disposition.comment in marks or Disposition.descriptions in marks
        return not is_forced, not is_aside, is_for_the_deaf, track.language == language, Disposition.default in marks

    return max(filter(is_text, tracks), key=merit, default=None)


def note_on(tracks: list[Stream], taken: Stream | None) -> str | None:
    """Which track is read, or why none is."""
    if taken:
        others = ", ".join(_described(track, tracks) for track in tracks if track is not taken)
        return f"reading names from subtitle track {_described(taken, tracks)}" + (others and f", and not {others}")
    if tracks:
        described = ", ".join(_described(track, tracks) for track in tracks)
        return f"subtitle track {described} cannot be read, as it is not plain text; {REMEDY}"
    return None


def speeches_of(packet: AnyPacket, offset: float) -> list[Speech]:
    """Those of one subtitle, with `offset` added to its times."""
    if packet.pts is None or not packet.time_base or not 0 < packet.size <= MAX_CUE_BYTES:
        return []
    start = float(packet.pts * packet.time_base) + offset
    end = start + (float((packet.duration or 0) * packet.time_base) or UNSTATED_SECONDS)
    return [Speech(start, end, speaker) for speaker in _speakers(packet) if "\ufffd" not in speaker]


def _speakers(packet: AnyPacket) -> list[str]:
    if codec_of(packet.stream) in _AS_STORED:
        return speakers_in(bytes(packet).decode(errors="replace"))
    if codec_of(packet.stream) == _BOXED:
        boxes = _PAYLOAD.finditer(content := bytes(packet))
        texts = (content[box.end() : box.start() + int.from_bytes(box[1])] for box in boxes)
        return [speaker for text in texts for speaker in speakers_in(text.decode(errors="replace"))]
    speakers = []
    for text, name in lines_of(packet.stream.codec_context, packet):
        speakers += speakers_in(text if name.strip().lower() in _PLACEHOLDERS else f"<v {name}>")
    return speakers


def lines_of(codec: av.CodecContext, packet: AnyPacket) -> list[tuple[str, str]]:
    """The plain text of each, and its name field. FFmpeg's decoders of text all give ASS."""
    try:
        lines = cast(list[AssSubtitle], cast(SubtitleCodecContext, codec).decode(packet))
    except av.FFmpegError:
        return []
    names = (b"".join(line.ass.split(b",")[3:4]) for line in lines)
    return [
        (line.dialogue.decode(errors="replace"), name.decode(errors="replace"))
        for line, name in zip(lines, names, strict=True)
    ]


def _described(track: Stream, tracks: list[Stream]) -> str:
    codec = track.codec_context
    kind = codec_of(track) if is_text(track) else "bitmap" if codec else "teletext or TTML"
    language = (track.language or "und").partition(",")[0].replace("und", "")
    return f"{tracks.index(track) + 1} ({', '.join(filter(None, [kind, language]))})"
