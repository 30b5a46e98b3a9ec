"""Reads MPEG-DASH manifests: their periods, and which representations to take. PyAV's FFmpeg has no reader for them."""

import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import zip_longest
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import TypeAdapter

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.client import Client, Fetched
from castline.vision.sources.live.web.dash_events import cues_of
from castline.vision.sources.live.web.dash_segments import MAX_SEGMENTS, Period, Representation, entries, too_long
from castline.vision.sources.live.web.listings import (
    MAX_VARIANTS,
    Document,
    Entry,
    Listing,
    Subtitling,
    Track,
    Variant,
    merit,
)

MAX_REPRESENTATIONS = 5000
"""Over all periods. Periods are held to the same number."""
MAX_BASE_URLS = 4
"""For one representation. They are mirrors of each other."""

_ROOT = re.compile(rb"(\xef\xbb\xbf)?\s*(?=<).*?<(\w+:)?MPD[\s>]", re.DOTALL)
_TEXT = re.compile(r"text/vtt|ttml\+xml|\b(stpp|wvtt)\b")
_DURATION = TypeAdapter(timedelta)


def is_manifest(start: bytes) -> bool:
    return bool(_ROOT.match(start))


def variants(client: Client, fetched: Fetched) -> list[Variant]:
    """The nth variant is the nth best representation of each period, whose ids need not be those of the last."""
    manifest = _Manifest.of(fetched)
    count = max((len(manifest.ranked(period, "video")) for period in manifest.periods), default=0)
    if not count:
        raise LostError("its manifest has no video; give the URL of one that has")

    def track(kind: str, rank: int) -> Track:
        in_hand = fetched if manifest.ended or (kind, rank) == ("video", 0) else None
        return Track(partial(_listing, client, Document(client, fetched.url, in_hand), kind, rank))

    kinds = (
        " ".join(each.attrib.values())
        for tag in ("AdaptationSet", "Representation")
        for each in manifest.root.iter(tag)
    )
    text = Subtitling("in its manifest", None) if any(map(_TEXT.search, kinds)) else None
    return [Variant(track("video", rank), track("audio", rank), text) for rank in range(min(count, MAX_VARIANTS))]


def _listing(client: Client, document: Document, kind: str, rank: int) -> Listing:
    fetched = document.read()
    manifest = _Manifest.of(fetched)
    document.url = urljoin(fetched.url, manifest.root.findtext("Location", "").strip())
    listed: list[Entry] = []
    for period in manifest.periods:
        if ranked := manifest.ranked(period, kind):
            if kind == "audio":  # Always the same sound, but from the mirror that the video's rank suggests.
                ranked = [each for each in ranked if each.element is ranked[0].element]
            listed += entries(ranked[rank % len(ranked)], period, client)
        if len(listed) > MAX_SEGMENTS:
            raise too_long()
    if listed and not manifest.ended and (depth := _seconds(manifest.root, "timeShiftBufferDepth")):
        listed = [entry for entry in listed if entry.offset + entry.seconds >= listed[-1].offset - depth]
    cues = tuple(cue for period in manifest.periods for cue in cues_of(period))
    return Listing(listed, manifest.ended, listed[-1].seconds if listed else 1, fetched.asked, cues)


@dataclass(frozen=True)
class _Manifest:
    root: Element
    url: str
    periods: list[Period]
    ended: bool

    @staticmethod
    def of(fetched: Fetched) -> "_Manifest":
        root = _root(fetched.content)
        epoch, now = None, math.inf
        if root.get("type") == "dynamic":
            began = datetime.fromisoformat(root.attrib["availabilityStartTime"].strip())
            epoch = began.replace(tzinfo=began.tzinfo or UTC).timestamp()
            now = time.time() - epoch
        periods = list(_periods(root, epoch, now))
        is_final = "mediaPresentationDuration" in root.attrib or "minimumUpdatePeriod" not in root.attrib
        ended = epoch is None or bool(is_final and periods and periods[-1].end <= now)
        if ended:
            periods = list(_periods(root, epoch, math.inf))
        return _Manifest(root, fetched.url, periods, ended)

    def ranked(self, period: Period, kind: str) -> list[Representation]:
        """The period's `video` or `audio`, the best first, and each once for every mirror that has it."""
        found = [
            Representation((period.element, group, element), base)
            for group in period.element.iterfind("AdaptationSet")
            for element in group.iterfind("Representation")
            for base in self._bases(period.element, group, element)
        ]
        found = [each for each in found if each.kind == kind and not each.is_for_seeking]
        found = [each for each in found if each.is_main] or found  # Another camera or a signer is no backup.
        if kind == "audio":  # The first language, at its best.
            found = [each for each in found if each.group is found[0].group]
        return sorted(found, key=_merit, reverse=True)

    def _bases(self, *levels: Element) -> list[str]:
        bases = [self.url]
        for level in (self.root, *levels):
            if stated := [(base.text or "").strip() for base in level.findall("BaseURL")][:MAX_BASE_URLS]:
                bases = list(dict.fromkeys(urljoin(base, more) for base in bases for more in stated))[:MAX_BASE_URLS]
        return bases


def _root(content: bytes) -> Element:
    try:
        root = ElementTree.fromstring(content.removeprefix(b"\xef\xbb\xbf").lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise LostError("its manifest has a DOCTYPE, which is not safe to read; serve it without") from None
    except ParseError as error:
        raise LostError(f"its manifest is not valid XML, at line {error.position[0]}; check it in a player") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # Packagers spell the namespace in several ways.
    if root.tag != "MPD":
        raise LostError("the server sent no DASH manifest")
    if max(len(list(root.iter(tag))) for tag in ("Period", "Representation")) > MAX_REPRESENTATIONS:
        raise LostError(f"its manifest has over {MAX_REPRESENTATIONS:,} periods or representations; publish fewer")
    return root


def _periods(root: Element, epoch: float | None, now: float) -> Iterator[Period]:
    """Those whose start is known. A period that states no start follows on from the one before."""
    elements, end = root.findall("Period"), 0.0
    for element, following in zip_longest(elements, elements[1:]):
        start = _seconds(element, "start") if "start" in element.attrib else end
        if following is not None and "start" in following.attrib:
            end = _seconds(following, "start")
        elif "duration" in element.attrib:
            end = start + _seconds(element, "duration")
        else:
            end = (following is None and _seconds(root, "mediaPresentationDuration")) or math.inf
        if start < math.inf:
            yield Period(element, start, end, following is None, epoch, now)


def _merit(representation: Representation) -> tuple[bool, float, int]:
    height, bandwidth = representation.get("height"), representation.get("bandwidth")
    return not representation.has_drm, *merit(int(height or 0), int(bandwidth or 0))


def _seconds(element: Element, name: str) -> float:
    return _DURATION.validate_python(element.get(name, "PT0S").strip()).total_seconds()
