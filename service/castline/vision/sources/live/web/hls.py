"""Reads HLS playlists. FFmpeg's own reader hides the programme date-time, so it only gets the segments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urljoin

import m3u8

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web import cue_tags
from castline.vision.sources.live.web.client import Client, Fetched
from castline.vision.sources.live.web.listings import (
    MAX_VARIANTS,
    Document,
    Entry,
    Key,
    Listing,
    Resource,
    Subtitling,
    Track,
    Variant,
    merit,
)

Attributes = dict[str, Any]

_START = re.compile(rb"(\xef\xbb\xbf)?\s*#EXTM3U")
_OTHER_KEY_FORMAT = re.compile(r'#EXT-X-KEY:(?!.*METHOD=NONE).*KEYFORMAT="(?!identity")')
_NOT_VIDEO = re.compile(r"mp4a|[ae]c-[34]|opus|flac|alac|mp3|dts|mh[am]|wvtt|stpp", re.IGNORECASE)


def is_playlist(start: bytes) -> bool:
    return bool(_START.match(start))


def variants(client: Client, fetched: Fetched) -> list[Variant]:
    """The best first. Among equals the playlist's order holds, as a backup follows its primary."""

    def track(uri: str, in_hand: Fetched | None = None) -> Track:
        return Track(partial(_listing, Document(client, urljoin(fetched.url, uri), in_hand)))

    playlist = _parsed(fetched)
    if not playlist["is_variant"]:
        return [Variant(track("", fetched))]
    with_video = [variant for variant in playlist["playlists"] if _may_have_video(variant["stream_info"])]
    if not with_video:
        raise LostError("its playlist has no variant with video; give the URL of one that has")
    chosen = []
    for variant in sorted(with_video, key=_merit, reverse=True)[:MAX_VARIANTS]:
        sound = _sound_uri(playlist["media"], variant["stream_info"].get("audio"))
        text = _subtitles(playlist["media"], variant["stream_info"].get("subtitles"))
        subtitling = Subtitling(repr(text.get("name", ""))[:100], track(text["uri"])) if text else None
        chosen.append(Variant(track(variant["uri"]), track(sound) if sound else None, subtitling))
    return chosen


def _may_have_video(stream: Attributes) -> bool:
    return not all(_NOT_VIDEO.match(codec.strip()) for codec in stream.get("codecs", "").split(",")) or (
        "resolution" in stream
    )


def _merit(variant: Attributes) -> tuple[float, int]:
    stream = variant["stream_info"]
    size = re.search(r"[xX](\d+)", stream.get("resolution", ""))
    return merit(int(size[1]) if size else None, stream.get("bandwidth"))


def _sound_uri(renditions: list[Attributes], group: str | None) -> str | None:
    """The group's default rendition, or its first. One with no URI is within the video's segments."""
    sounds = [each for each in renditions if each.get("type") == "AUDIO" and each.get("group_id") == group]
    return max(sounds, key=lambda each: each.get("default") == "YES").get("uri") if sounds else None


def _subtitles(renditions: list[Attributes], group: str | None) -> Attributes | None:
    """Forced ones cover only foreign speech, and those for the deaf name the speakers most often."""

    def worth(each: Attributes) -> tuple[bool, ...]:
        is_for_the_deaf = "public.accessibility" in each.get("characteristics", "")
        return each.get("group_id") == group, each.get("forced") != "YES", is_for_the_deaf, each.get("default") == "YES"

    return max(
        (each for each in renditions if each.get("type") == "SUBTITLES" and each.get("uri")), key=worth, default=None
    )


def _listing(document: Document) -> Listing:
    fetched = document.read()
    playlist = _parsed(fetched)
    entries = list(_entries(playlist, fetched.url))
    target = playlist.get("targetduration") or max((entry.seconds for entry in entries), default=1)
    listing = Listing(entries, playlist["is_endlist"], target, fetched.asked)
    return _with_cues(listing, playlist["cue_tags"]) if entries and playlist["cue_tags"] else listing


def _with_cues(listing: Listing, lines: dict[int, list[str]]) -> Listing:
    """`lines` are the cue tags, by the position of the segment that follows them. That may be still to come."""
    entries, last = listing.entries, listing.entries[-1]
    tagged = [
        cue_tags.Tagged(lines.get(at, []), each.offset, each.seconds, each.date) for at, each in enumerate(entries)
    ]
    tagged.append(cue_tags.Tagged(lines.get(len(entries), []), listing.end, 0, last.date and last.date + last.seconds))
    found = zip(entries, cue_tags.segment_cues(tagged), strict=False)
    entries = [replace(entry, cues=cues) if cues else entry for entry, cues in found]
    return replace(listing, entries=entries, cues=cue_tags.dated_cues(tagged))


def _parsed(fetched: Fetched) -> Attributes:
    """The library keeps only the latest key, and does not say which one an `EXT-X-MAP` is under.

    It also knows only some cue tags, and fails on a faulty one.
    """
    if not is_playlist(fetched.content):
        raise LostError("the server sent no HLS playlist")
    keys_of_maps, cue_lines = [], dict[int, list[str]]()

    def is_passed_over(line: str, _number: int, so_far: Attributes, state: Attributes) -> bool:
        if cue_tags.TAG.match(line):
            cue_lines.setdefault(len(so_far["segments"]), []).append(line)
            return True
        key = state["current_key"]
        if line.startswith("#EXT-X-MAP"):
            keys_of_maps.append(key)
        return bool(_OTHER_KEY_FORMAT.match(line) and key and _is_plain_aes(key))

    playlist: Attributes = m3u8.parse(fetched.content.decode("utf-8-sig", "replace"), custom_tags_parser=is_passed_over)
    for init, key in zip(playlist["segment_map"], keys_of_maps, strict=True):
        init["key"] = key if key and _is_plain_aes(key) else None
    return playlist | {"cue_tags": cue_lines}


def _entries(playlist: Attributes, base: str) -> Iterator[Entry]:
    offset, next_byte = 0.0, 0
    for number, segment in enumerate(playlist["segments"], playlist["media_sequence"] or 0):
        if "uri" not in segment:  # Low-latency parts of a segment that is still to come.
            return
        media, init = _resource(segment, base, number, next_byte), segment.get("init_section")
        date, seconds = segment.get("current_program_date_time"), segment.get("duration", 0)
        yield Entry(
            media,
            _resource(init, base, number) if init else None,
            offset,
            seconds,
            date.timestamp() if date else None,
            number,
            is_gap=bool(segment.get("gap_tag")),
        )
        offset, next_byte = offset + seconds, media.span.stop if media.span else 0


def _resource(tag: Attributes, base: str, number: int, next_byte: int = 0) -> Resource:
    url, key, span = urljoin(base, tag["uri"]), tag.get("key"), None
    if byte_range := tag.get("byterange"):
        length, _, stated = byte_range.partition("@")
        start = int(stated or next_byte)
        span = range(start, start + int(length))
    if key and _is_plain_aes(key):
        vector = int(key["iv"], 16) if key.get("iv") else number
        return Resource(url, span, Key(urljoin(base, key["uri"]), vector.to_bytes(16)))
    return Resource(url, span, has_drm=bool(key and key["method"] != "NONE"))


def _is_plain_aes(key: Attributes) -> bool:
    return bool(key["method"] == "AES-128" and key.get("keyformat", "identity") == "identity")
