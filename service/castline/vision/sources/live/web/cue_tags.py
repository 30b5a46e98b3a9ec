"""Reads the tags with which HLS playlists mark advert breaks. A tag that makes no sense is passed over."""

import base64
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from castline.vision.sources.signals.breaks import Cue
from castline.vision.sources.signals.scte35 import cues_in

TAG = re.compile(r"#EXT-(X-CUE-(?:OUT-CONT|OUT|IN|SPAN)|X-DATERANGE|OATCLS-SCTE35|X-SCTE35)(?::(.*)|\s*$)")

_ATTRIBUTE = re.compile(r'(?:([\w-]+)\s*=\s*)?("[^"]*"|[^,\s][^,]*)')
_START, _END = Cue("start", "tag"), Cue("end")


class Tagged(NamedTuple):
    """A segment, and the lines before it that match `TAG`."""

    lines: list[str]
    offset: float
    seconds: float
    date: float | None


def segment_cues(segments: list[Tagged]) -> list[tuple[Cue, ...]]:
    """For each segment, the cues that count from its start."""
    found = [list(_cues(segment)) if segment.lines else [] for segment in segments]
    latest: tuple[int, int] | None = None
    for number, cues in enumerate(found):
        for at, cue in enumerate(cues):
            if cue.act == "start" and cue.kind == _START.kind:
                latest = number, at
            elif cue == _END and latest:  # An end that is listed counts for more than a planned length.
                seconds = segments[number].offset - segments[latest[0]].offset
                found[latest[0]][latest[1]] = _START._replace(time=0, seconds=seconds) if seconds else _END
                latest = None
    return [tuple(cues) for cues in found]


def dated_cues(segments: list[Tagged]) -> tuple[Cue, ...]:
    """Those of date ranges, in Unix time. They may stand anywhere in the playlist."""
    cues: list[Cue] = []
    starts: dict[str | None, float] = {}
    for segment in segments:
        for name, attributes in _tags(segment.lines):
            if name == "X-DATERANGE" and segment.date is not None:
                cues += _date_range(attributes, segment.date, starts)
    return tuple(cues)


def _cues(segment: Tagged) -> Iterator[Cue]:
    tags = list(_tags(segment.lines))
    payloads = [each.get("" if name == "OATCLS-SCTE35" else "CUE", "") for name, each in tags]
    sent = [cue._replace(time=None) for payload in payloads for cue in _decoded(payload)]
    planned = next((cue.seconds for cue in sent if cue.act == "start"), None)
    stated = [cue for name, attributes in tags for cue in _stated(name, attributes, segment, planned)]
    yield from stated or sent


def _stated(name: str, attributes: dict[str, str], segment: Tagged, planned: float | None) -> Iterator[Cue]:
    elapsed, _, length = attributes.get("", "").rpartition("/")
    seconds = _seconds(attributes.get("DURATION", attributes.get("PLANNED-DURATION", length))) or planned
    is_undated = name == "X-DATERANGE" and segment.date is None
    if name == "X-CUE-IN" or attributes.get("CUE-IN") == "YES" or (is_undated and "SCTE35-IN" in attributes):
        yield _END
    if name == "X-CUE-OUT" or attributes.get("CUE-OUT") == "YES" or (is_undated and "SCTE35-OUT" in attributes):
        yield _START._replace(time=0, seconds=seconds)
    elif name in ("X-CUE-OUT-CONT", "X-CUE-SPAN") or attributes.get("CUE-OUT") == "CONT":
        past = _seconds(attributes.get("ELAPSEDTIME", attributes.get("ELAPSED", elapsed)))
        left = seconds - past if seconds and past is not None else 0
        yield _START._replace(time=0, seconds=max(left, segment.seconds) or None)


def _date_range(attributes: dict[str, str], here: float, starts: dict[str | None, float]) -> Iterator[Cue]:
    """`starts` has those of the breaks so far, by id. `here` is the date at which the tag stands."""
    event, date = attributes.get("ID"), _date(attributes.get("START-DATE", ""))
    start, seconds = starts.get(event, date), _seconds(attributes.get("DURATION", ""))
    end = _date(attributes.get("END-DATE", "")) or (start + seconds if start and seconds else None)
    if "SCTE35-OUT" in attributes and date:
        starts[event] = date
        sent = next((cue.seconds for cue in _decoded(attributes["SCTE35-OUT"])), None)
        yield Cue("start", "range", event, date, _seconds(attributes.get("PLANNED-DURATION", "")) or sent)
    if end and event in starts:
        yield Cue("end", "range", event, end)
    elif "SCTE35-IN" in attributes and "SCTE35-OUT" not in attributes:
        # Some packagers repeat the break's start, and others give the moment of the return.
        yield Cue("end", "range", event, end or (date if event in starts and date != start and date else here))
    for cue in _decoded(attributes.get("SCTE35-CMD", "")):
        yield cue._replace(time=date or here)


def _tags(lines: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each with its attributes. A value without a name has the empty one."""
    for name, text in (match.groups("") for match in map(TAG.match, lines) if match):
        if name == "OATCLS-SCTE35":
            yield name, {"": text}
        else:
            pairs = reversed(_ATTRIBUTE.findall(text))
            yield name, {key.upper(): value.strip('" ') for key, value in pairs}


def _decoded(payload: str) -> list[Cue]:
    with suppress(ValueError):
        return cues_in(bytes.fromhex(payload[2:]) if payload[:2].lower() == "0x" else base64.b64decode(f"{payload}=="))
    return []


def _seconds(text: str) -> float | None:
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    return None


def _date(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        date = datetime.fromisoformat(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None
