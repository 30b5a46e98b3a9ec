"""Answers where in the picture people were, and which frames show them."""

from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from castline.archive.database import milliseconds, unscoped
from castline.archive.queries.reading import Reading
from castline.errors import NotFoundError
from castline.messages import Box
from castline.messages.api import Boxed, BoxedTrack, Boxes, Stretch
from castline.messages.faces import unpacked_boxes


def frames_of(reading: Reading, appearances: Collection[int]) -> dict[int, dict[str, Any]]:
    """The fields of each appearance that has a frame. It is that of its best track with one."""
    found = reading.rows(
        """SELECT appearance, face, box FROM tracks JOIN frames ON face = tracks.key
           WHERE appearance IN :keys AND state = 0 ORDER BY quality IS NOT NULL, quality, start DESC, name DESC""",
        keys=list(appearances),
    )
    return {
        appearance: {
            "frame": f"{reading.url}/frame?track={quote(unscoped(face), safe='')}",
            "frame_time": time,
            "box": place,
        }
        for appearance, face, box in found
        for time, *place in unpacked_boxes(box)
    }


def frame(reading: Reading, track: str) -> tuple[str, Box]:
    """Its name in the media store, and the track's box in it."""
    query = "SELECT name, box FROM frames WHERE face = :face AND state = 0 ORDER BY name LIMIT 1"
    for name, box in reading.rows(query, face=reading.scoped(track)):
        return name, unpacked_boxes(box)[0]
    raise NotFoundError(f"no frame of track {track!r} is kept; take the URL from the appearance again")


def boxes(reading: Reading, asked: Stretch) -> Boxes:
    [stream], start, stop = reading.streams(asked.stream), milliseconds(asked.start), milliseconds(asked.end)
    shown = {each.key: each for each in reading.overlapping(start, stop, "stream = :stream", stream=stream.key)}
    tracks: dict[int, list[BoxedTrack]] = {}
    for key, first, last, packed in reading.rows(
        """SELECT appearance, start, stop, boxes FROM tracks JOIN faces ON faces.key = tracks.key
           WHERE appearance IN :keys AND stop > :start AND start < :stop AND boxes IS NOT NULL ORDER BY start""",
        keys=list(shown),
        start=start,
        stop=stop,
    ):
        times = {"start": first / 1000, "end": last / 1000}
        track = BoxedTrack(appearance=unscoped(shown[key].label), boxes=unpacked_boxes(packed), **times)
        tracks.setdefault(shown[key].person, []).append(track)
    people = reading.people(tracks).items()
    return Boxes(people=[Boxed(person=person, tracks=tracks[key]) for key, person in people if not person.not_a_face])
