"""Announces people on the watchlist as they come on air, once a visit, in whatever order the shots come."""

from collections.abc import Iterable

from castline.cast.evidence import POOR, assumed
from castline.cast.records import Facts, TrackRecord
from castline.cast.roster import Roster

OFF_AIR_SECONDS = 60.0
"""Someone who is watched is spotted again after so long off a stream."""
KEPT_VISITS = 32


def spot(roster: Roster, tracks: Iterable[TrackRecord]) -> None:
    """Announce those on the watchlist whom these new tracks bring on air."""
    for track in tracks:
        person = roster.state.person_of(track)
        is_watched = roster.curation.said(person).watched and assumed(track.quality) >= POOR
        if is_watched and _begins_a_visit(roster.curation.edit(person), track):
            roster.outbox.spotted(person, track)


def _begins_a_visit(facts: Facts, track: TrackRecord) -> bool:
    """Add the track to the person's visits, and say whether it is near none of them."""
    visits = facts.visits.get(track.stream, [])
    if (until := facts.on_air_until.pop(track.stream, None)) is not None:
        visits.append((until, until))
    start, end, others = track.start, track.end, []
    for first, last in visits:
        if track.start - last > OFF_AIR_SECONDS or first - track.end > OFF_AIR_SECONDS:
            others.append((first, last))
        else:
            start, end = min(start, first), max(end, last)
    facts.visits[track.stream] = [*others, (start, end)][-KEPT_VISITS:]
    return len(others) == len(visits)
