"""Announces people on the watchlist as they come on air, once a visit.

The shots may come in any order, and a face may become theirs only later: by a link, a move or a merge.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from castline.cast.rules.visits import Visits
from castline.cast.state import Cast
from castline.cast.state.records import TrackRecord
from castline.cast.writer import Writer


@dataclass
class _Change:
    """What a message did to one person's tracks in one stream."""

    new: list[TrackRecord] = field(default_factory=list)
    gained: list[TrackRecord] = field(default_factory=list)
    lost: list[TrackRecord] = field(default_factory=list)


def spot(cast: Cast, writer: Writer, new_tracks: Iterable[TrackRecord] = ()) -> None:
    """Announce the visits that this message has brought to light."""
    if not cast.notes:
        return
    for (person, stream), change in sorted(_changes(cast, writer, new_tracks).items()):
        visits, notes = Visits(cast, person, stream), cast.notes[person]
        visits.take_away(change.lost)
        visits.add_earlier(change.gained)
        visits.add_new(change.new)
        for track in (news := visits.news()):
            writer.outbox.spotted(person, track)
        writer.notes.change(
            person,
            visits=notes.visits | {stream: visits.spans()},
            announced=notes.announced | {stream: visits.announcements(news)},
            on_air_until={name: until for name, until in notes.on_air_until.items() if name != stream},
        )


def _changes(cast: Cast, writer: Writer, new_tracks: Iterable[TrackRecord]) -> dict[tuple[int, str], _Change]:
    """Of those who are watched, by person and stream."""
    changes: defaultdict[tuple[int, str], _Change] = defaultdict(_Change)
    for track in new_tracks:
        if cast.description(person := cast.person_of(track)).watched:
            changes[person, track.stream].new.append(track)
    for track, former, person in writer.outbox.moves():
        if cast.description(former).watched:
            changes[former, track.stream].lost.append(track)
        if cast.description(person).watched:
            changes[person, track.stream].gained.append(track)
    # Retired tracks are not indexed by person, and a merge into someone who is watched is rare enough for a search.
    if heirs := {heir for heir in writer.outbox.heirs() if cast.description(heir).watched}:
        for track in cast.tracks.values():
            if (person := cast.person_of(track)) in heirs:
                changes[person, track.stream].gained.append(track)
    return changes
