"""Leaves out the quiet stretches of MPEG-2, whose key frames usually come twice a second: as often as we look.

A group is a key frame and the pictures up to the next one. That next key frame is decoded first. The group is then
decoded only until a picture looks like it, and that picture stands for the rest. So a group with a cut is decoded up
to the cut, and one of a talking head not at all.
"""

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import av

from castline.vision.pictures.frames import MAX_WHOLE_SECONDS
from castline.vision.pictures.miniatures import Miniature, Miniatures, change

if TYPE_CHECKING:
    from castline.vision.sources.decode import Decoder, Packet

MAX_CHANGE = 0.2
"""Between two pictures that look alike. It is well below that of a cut."""
MAX_FRAME_SECONDS = 0.05
"""A group is decoded on its own, which loses the two or three pictures that lean on the last. They must be brief."""


class _Key(NamedTuple):
    picture: av.VideoFrame
    miniature: Miniature
    pts: int


class ShortGroups:
    """It holds a group's packets back until the next key frame. Those of a long group it passes on as they come."""

    def __init__(self, decoder: "Decoder") -> None:
        self._decoder: Decoder = weakref.proxy(decoder)  # A cycle would keep the codec's pictures until a collection.
        self._miniature = Miniatures()
        self._key: _Key | None = None
        self._held: list[Packet] = []

    def pictures(self, packet: "Packet | None") -> list[av.VideoFrame]:
        if packet is None:
            return self._released() + self._decoder.decode(None)
        if packet.is_keyframe and packet.pts is not None and self._decoder.frame_seconds <= MAX_FRAME_SECONDS:
            return self._next_group(packet, packet.pts)
        if 0 < len(self._held) * self._decoder.frame_seconds < MAX_WHOLE_SECONDS:
            self._held.append(packet)
            return []
        return self._released() + self._decoder.decode(packet)

    def _next_group(self, packet: "Packet", pts: int) -> list[av.VideoFrame]:
        pictures = self._decoder.decode(None)
        found = self._decoder.decode(packet) + self._decoder.decode(None)
        key = _Key(found[0], self._miniature(found[0]), pts) if found else None
        if self._key and key and 0 < (pts - self._key.pts) * self._decoder.tick_seconds <= MAX_WHOLE_SECONDS:
            pictures += self._until_like(self._key, key)
        else:
            pictures += self._released() + self._decoder.decode(None)
        self._key, self._held = key, [packet]
        return pictures

    def _until_like(self, first: _Key, following: _Key) -> Iterator[av.VideoFrame]:
        for picture, miniature in self._group(first):
            yield picture
            ticks_left = 0 if picture.pts is None else following.pts - picture.pts
            if ticks_left > 0 and change(miniature, following.miniature) <= MAX_CHANGE:
                picture.duration = ticks_left
                self._decoder.decode(None)
                return

    def _group(self, key: _Key) -> Iterator[tuple[av.VideoFrame, Miniature]]:
        """Its pictures from the key frame on, decoded as they are asked for."""
        yield key.picture, key.miniature
        for packet in [*self._held, None] if len(self._held) > 1 else []:
            for picture in self._decoder.decode(packet):
                if picture.pts is None or picture.pts > key.pts:
                    yield picture, self._miniature(picture)

    def _released(self) -> list[av.VideoFrame]:
        held, self._held, self._key = self._held, [], None
        return [picture for packet in held for picture in self._decoder.decode(packet)]
