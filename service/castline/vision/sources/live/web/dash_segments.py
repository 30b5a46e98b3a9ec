"""Lists the segments of one DASH representation, whether it has a template, a list, or one file with an index."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from urllib.parse import urljoin
from xml.etree.ElementTree import Element

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.client import MAX_DOCUMENT_BYTES, Client
from castline.vision.sources.live.web.listings import Entry, Resource

MAX_SEGMENTS = 200_000
MAX_LIVE_SEGMENTS = 300
"""The newest so many of a period are listed. A template may count from 1970."""
ROUNDING = 0.01
"""A period that outlasts its segments by this share of one has no further segment."""

_FIELD = re.compile(r"\$(\w*)(?:%0?(\d{1,2})d)?\$")
_SIDE_ROLES = {"alternate", "supplementary", "commentary", "description", "sign"}


@dataclass(frozen=True)
class Period:
    """Its times are seconds from the presentation's start, and infinite where there is no limit."""

    element: Element
    start: float
    end: float
    is_last: bool
    epoch: float | None
    """The Unix time at which a live presentation starts."""
    now: float


@dataclass(frozen=True)
class Representation:
    levels: tuple[Element, Element, Element]
    """Its period, its adaptation set and itself. Each inherits from those before."""
    base: str

    @property
    def group(self) -> Element:
        return self.levels[1]

    @property
    def element(self) -> Element:
        return self.levels[2]

    @property
    def kind(self) -> str:
        return (self.get("contentType") or self.get("mimeType")).partition("/")[0]

    @property
    def has_drm(self) -> bool:
        return bool(self._descriptors("ContentProtection"))

    @property
    def is_for_seeking(self) -> bool:
        return any("trickmode" in each.get("schemeIdUri", "") for each in self._descriptors("EssentialProperty"))

    @property
    def is_main(self) -> bool:
        roles = {role.get("value") for role in self._descriptors("Role")}
        return "main" in roles or not roles & _SIDE_ROLES

    def get(self, name: str) -> str:
        return self.element.get(name) or self.group.get(name, "")

    def addressing(self) -> Element:
        """Its SegmentTemplate, SegmentList or SegmentBase, with what that inherits. The lowest children come first."""
        kinds = "SegmentTemplate", "SegmentList", "SegmentBase"
        found = [child for level in self.levels for child in level if child.tag in kinds]
        merged = Element(found[-1].tag if found else "SegmentBase")
        for element in found:
            merged.attrib |= element.attrib
            merged[:0] = list(element)
        return merged

    def _descriptors(self, tag: str) -> list[Element]:
        return self.group.findall(tag) + self.element.findall(tag)


@dataclass(frozen=True)
class _Run:
    """Segments of one length that follow each other. Times are in ticks."""

    start: int
    length: int
    count: int


def too_long() -> LostError:
    return LostError(f"its manifest lists over {MAX_SEGMENTS:,} segments; publish it in several parts")


def entries(representation: Representation, period: Period, client: Client) -> Iterator[Entry]:
    addressing = representation.addressing()
    scale, zero = int(addressing.get("timescale", 1)), int(addressing.get("presentationTimeOffset", 0))
    init, has_drm = _init(representation, addressing), representation.has_drm

    def entry(url: str, span: range | None, timestamp: float, seconds: float) -> Entry:
        media = Resource(urljoin(representation.base, url), span, has_drm=has_drm)
        offset = period.start + timestamp - zero / scale
        date = None if period.epoch is None else period.epoch + offset
        return Entry(media, init, offset, seconds, date, timestamp=timestamp)

    if addressing.tag == "SegmentBase":
        if indexed := list(_indexed(client, representation.base, _span(addressing.get("indexRange")))):
            init = init or Resource(representation.base, range(indexed[0][0].start))
            yield from (entry("", *segment) for segment in indexed)
        else:
            init = None if init and init.url == representation.base else init
            yield entry("", None, zero / scale, period.end - period.start if period.end < math.inf else 0)
        return
    listed = addressing.findall("SegmentURL") if addressing.tag == "SegmentList" else None
    for index, start, length in _timing(addressing, period, scale, zero, listed):
        if listed is None:
            number = int(addressing.get("startNumber", 1)) + index
            url, span = _filled(addressing.attrib["media"], representation, Number=number, Time=start), None
        elif index < len(listed):
            url, span = listed[index].get("media", ""), _span(listed[index].get("mediaRange"))
        else:
            return
        yield entry(url, span, start / scale, length / scale)


def _timing(
    addressing: Element, period: Period, scale: int, zero: int, listed: list[Element] | None
) -> Iterator[tuple[int, int, int]]:
    """Each segment's index, start and length, the latter two in ticks."""
    end, now = (zero + (moment - period.start) * scale for moment in (period.end, period.now))
    runs = list(_runs(addressing, zero, end, now, listed))
    total = sum(run.count for run in runs)
    if period.now == math.inf and total > MAX_SEGMENTS:
        raise too_long()
    oldest, index = 0 if period.now == math.inf else total - MAX_LIVE_SEGMENTS, 0
    for run in runs:
        for step in range(max(0, oldest - index), run.count):
            start = run.start + step * run.length
            # The whole presentation's stated length is often rounded down, so it cuts nothing off.
            if (start + run.length > zero or not run.length) and (start < end or period.is_last):
                yield index + step, start, run.length
        index += run.count


def _runs(addressing: Element, zero: int, end: float, now: float, listed: list[Element] | None) -> Iterator[_Run]:
    """Of segments that only a rule gives, those that are whole by `now`. Of those spelt out, all that have begun."""

    def until(limit: float, start: int, length: int) -> _Run:
        if min(limit, now) == math.inf:
            raise LostError("its manifest is not live, yet states no length; check it in a player")
        count = math.ceil((limit - start) / length - ROUNDING) if limit <= now else int((now - start) // length)
        return _Run(start, length, max(0, count))

    def begun(start: int, length: int, count: int) -> _Run:
        return _Run(start, length, count if now == math.inf else max(0, min(count, math.ceil((now - start) / length))))

    if (timeline := addressing.find("SegmentTimeline")) is not None:
        start, steps = 0, timeline.findall("S")
        for step, following in zip_longest(steps, steps[1:]):
            start, length, repeats = int(step.get("t", start)), int(step.attrib["d"]), int(step.get("r", 0))
            limit = end if following is None else int(following.get("t", start))
            yield (run := until(limit, start, length) if repeats < 0 else begun(start, length, repeats + 1))
            start += length * (run.count if repeats < 0 else repeats + 1)
    elif "duration" not in addressing.attrib:
        yield _Run(zero, round(end - zero) if end < math.inf else 0, 1)
    elif listed is not None:
        length = int(addressing.attrib["duration"])
        passed = 0 if now == math.inf else int(addressing.get("startNumber", 1)) - 1  # A live list slides.
        yield begun(zero + max(0, passed) * length, length, len(listed))
    else:
        length = int(addressing.attrib["duration"])
        if "endNumber" in addressing.attrib:
            count = int(addressing.attrib["endNumber"]) - int(addressing.get("startNumber", 1)) + 1
            end = min(end, zero + count * length)
        yield until(end, zero, length)


def _init(representation: Representation, addressing: Element) -> Resource | None:
    if template := addressing.get("initialization"):
        return Resource(urljoin(representation.base, _filled(template, representation)))
    if (stated := addressing.find("Initialization")) is not None:
        return Resource(urljoin(representation.base, stated.get("sourceURL", "")), _span(stated.get("range")))
    return None


def _filled(template: str, representation: Representation, **numbers: int) -> str:
    fields = {"": "$", "RepresentationID": representation.get("id"), "Bandwidth": representation.get("bandwidth")}
    return _FIELD.sub(lambda field: str((fields | numbers)[field[1]]).zfill(int(field[2] or 0)), template)


def _span(byte_range: str | None) -> range | None:
    if not byte_range:
        return None
    first, last = byte_range.split("-")
    return range(int(first), int(last) + 1)


def _indexed(client: Client, url: str, index: range | None) -> Iterator[tuple[range, float, float]]:
    """The bytes, timestamp and seconds of each segment in an MP4 file's `sidx` box (ISO 14496-12, 8.16.3)."""
    if not index or (box := client.fetch(url, index, limit=MAX_DOCUMENT_BYTES).content)[4:8] != b"sidx":
        return
    head = struct.Struct(">I12xIQQ2xH" if box[8:9] == b"\1" else ">I12xIII2xH")
    try:
        size, scale, start, skipped, count = head.unpack_from(box)
        references = [struct.unpack_from(">II4x", box, head.size + 12 * number) for number in range(count)]
    except struct.error:
        raise LostError("the index of its file is cut short; check the manifest's indexRange") from None
    position = index.start + size + skipped
    for flagged_size, length in references:
        span = range(position, position + flagged_size % 2**31)
        yield span, start / scale, length / scale
        position, start = span.stop, start + length
