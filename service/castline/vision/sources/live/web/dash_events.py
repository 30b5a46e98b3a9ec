"""Reads the advert breaks in the event streams of an MPEG-DASH period, as SCTE 214 has them."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from castline.vision.sources.live.web.dash_segments import Period
from castline.vision.sources.signals.breaks import Cue
from castline.vision.sources.signals.scte35 import TICKS_PER_SECOND, cues_in, segmentation_cue


def cues_of(period: Period) -> Iterator[Cue]:
    """In seconds from the start of the presentation. An event that makes no sense is passed over."""
    for stream in period.element.iterfind("EventStream"):
        if not stream.get("schemeIdUri", "").lower().startswith("urn:scte:scte35:"):
            continue
        for event in stream.iterfind("Event"):
            with suppress(ValueError, ArithmeticError):
                scale, origin = int(stream.get("timescale", 1)), int(stream.get("presentationTimeOffset", 0))
                time = period.start + (int(event.get("presentationTime", 0)) - origin) / scale
                seconds = max(0, int(event.get("duration", 0)) / scale)
                yield from (cue._replace(time=time, seconds=seconds or cue.seconds) for cue in _sent(event))


def _sent(event: Element) -> Iterator[Cue]:
    if binary := event.findtext(".//Binary"):
        yield from cues_in(base64.b64decode(binary))
    elif (insert := event.find(".//SpliceInsert")) is not None:
        is_out, is_cancelled = _is_set(insert, "outOfNetworkIndicator"), _is_set(insert, "spliceEventCancelIndicator")
        ticks = next((int(each.get("duration", 0)) for each in insert.iter("BreakDuration")), 0)
        name, seconds = f"splice {insert.get('spliceEventId')}", max(0, ticks / TICKS_PER_SECOND)
        yield Cue("cancel" if is_cancelled else "start" if is_out else "end", "splice", name, None, seconds)
    else:
        for each in event.iter("SegmentationDescriptor"):
            type_id = next(filter(None, (part.get("segmentationTypeId") for part in each.iter())), 0)
            name, ticks = f"segment {each.get('segmentationEventId')}", int(each.get("segmentationDuration", 0))
            if cue := segmentation_cue(int(type_id), name, None, max(0, ticks)):
                yield cue


def _is_set(element: Element, name: str) -> bool:
    return element.get(name) in ("true", "1")
