"""Reads a cast's name captions, each with whoever has its face now."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import quote, urlencode

from castline.archive import slots
from castline.archive.database import milliseconds, unscoped
from castline.archive.queries import airtime
from castline.archive.queries.reading import Reading
from castline.archive.votes import Vote, are_one_name, claims_of
from castline.errors import NotFoundError
from castline.messages import Box
from castline.messages.api import Appearance
from castline.messages.faces import unpacked_boxes
from castline.messages.shots import NameCaption

LATEST_PRINTED = 20_000
AUTOMATIC_ID = "automatic-"
"""The id of the correction that accepts a name by itself is this, and the person's."""


class Printed(NamedTuple):
    track: str
    person: int | None
    appearance: int | None
    """Both are None for a face that is too poor to place."""
    caption: NameCaption

    @property
    def vote(self) -> Vote:
        return Vote(self.caption.name, self.caption.confidence, self.caption.role, self.appearance)


def latest(reading: Reading, most: int = LATEST_PRINTED) -> list[Printed]:
    """The latest first."""
    rows = reading.rows(
        """SELECT face, (SELECT person FROM faces WHERE key = face), (SELECT appearance FROM tracks WHERE key = face),
           (SELECT content FROM slots WHERE key = slot) FROM printed WHERE cast_key = :cast
           ORDER BY printed.key DESC LIMIT :most""",
        most=most,
    )
    return [
        Printed(unscoped(face), person, appearance, NameCaption.model_validate_json(slots.content_of(content)))
        for face, person, appearance, content in rows
    ]


def by_person(captions: Iterable[Printed]) -> defaultdict[int, list[Printed]]:
    found = defaultdict(list)
    for each in captions:
        if each.person and each.appearance and any(map(str.isalpha, each.caption.name)):
            found[each.person].append(each)
    return found


def role_of(reading: Reading, person: int, name: str) -> str | None:
    """The line that was printed under this name of theirs."""
    claims = claims_of(person, (each.vote for each in by_person(latest(reading))[person]))
    return next((claim.role for claim in claims if are_one_name(claim.name, name)), None)


def is_named_automatically(reading: Reading, person: int, name: str) -> bool:
    """Whether Castline accepted this name for them, on any channel, and no analyst has given it."""
    given = reading.column(
        """SELECT names.correction FROM people JOIN names ON names.key = people.name
           WHERE names.name = :name AND people.key IN (SELECT CAST(:person AS BIGINT) UNION
           SELECT kin.person FROM members JOIN members AS kin USING (identity) WHERE members.person = :person)""",
        person=person,
        name=name,
    )
    return bool(given) and all((correction or "").startswith(AUTOMATIC_ID) for correction in given)


def evidence(reading: Reading, shown: Collection[Printed]) -> dict[str, Appearance]:
    """For each caption's track, its appearance with the frame in which the caption was read."""
    found = reading.appearances("key IN :keys", keys={each.appearance for each in shown})
    described = dict(zip((each.key for each in found), airtime.described(reading, found), strict=True))
    frames = _frames(reading, [each.track for each in shown])

    def illustrated(track: str, appearance: int, time: float) -> Appearance:
        fields: dict[str, object] = {"frame": None, "frame_time": time, "box": None}
        if kept := frames.get((track, milliseconds(time))):
            url = f"{reading.url}/frame?{urlencode({'track': track, 'time': time}, quote_via=quote)}"
            fields |= {"frame": url, "box": kept[1][1:]}
        return described[appearance].model_copy(update=fields)

    return {
        track: illustrated(track, appearance, caption.time) for track, _, appearance, caption in shown if appearance
    }


def frame(reading: Reading, track: str, time: float) -> tuple[str, Box]:
    """Its name in the media store, and the track's box in it."""
    if found := _frames(reading, [track]).get((track, milliseconds(time))):
        return found
    raise NotFoundError(f"no frame of track {track!r} at {time} is kept; take the URL from the suggestion again")


def _frames(reading: Reading, tracks: list[str]) -> dict[tuple[str, int], tuple[str, Box]]:
    """By track and time."""
    query = "SELECT face, name, box FROM frames WHERE face IN :faces AND state = 0"
    return {
        (unscoped(face), milliseconds(box[0])): (name, box)
        for face, name, packed in reading.rows(query, faces=list(map(reading.scoped, tracks)))
        for box in unpacked_boxes(packed)
    }
