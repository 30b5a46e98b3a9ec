"""Reads HLS playlists. FFmpeg's own reader hides the programme date-time, so it only gets the segments."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urljoin

import m3u8

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.client import Client, Fetched
from castline.vision.sources.live.web.listings import (
    MAX_VARIANTS,
    Document,
    Entry,
    Key,
    Listing,
    Resource,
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
        chosen.append(Variant(track(variant["uri"]), track(sound) if sound else None))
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


def _listing(document: Document) -> Listing:
    fetched = document.read()
    playlist = _parsed(fetched)
    entries = list(_entries(playlist, fetched.url))
    target = playlist.get("targetduration") or max((entry.seconds for entry in entries), default=1)
    return Listing(entries, playlist["is_endlist"], target, fetched.asked)


def _parsed(fetched: Fetched) -> Attributes:
    """The library keeps only the latest key, and does not say which one an `EXT-X-MAP` is under."""
    if not is_playlist(fetched.content):
        raise LostError("the server sent no HLS playlist")
    keys_of_maps = []

    def is_passed_over(line: str, _number: int, _playlist: Attributes, state: Attributes) -> bool:
        key = state["current_key"]
        if line.startswith("#EXT-X-MAP"):
            keys_of_maps.append(key)
        return bool(_OTHER_KEY_FORMAT.match(line) and key and _is_plain_aes(key))

    playlist: Attributes = m3u8.parse(fetched.content.decode("utf-8-sig", "replace"), custom_tags_parser=is_passed_over)
    for init, key in zip(playlist["segment_map"], keys_of_maps, strict=True):
        init["key"] = key if key and _is_plain_aes(key) else None
    return playlist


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
