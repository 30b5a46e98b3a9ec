"""Who belongs on the cast list."""

from castline.cast.state import Cast
from castline.cast.state.records import Person, TrackRecord
from castline.tuning import Tuning


def clear_seconds(track: TrackRecord, tuning: Tuning) -> float:
    """Time on screen, as it counts towards being listed."""
    poor, full = tuning.quality.poor, tuning.listing.counts_fully
    share = 1.0 if track.quality is None else min(max((track.quality - poor) / (full - poor), 0.0), 1.0)
    return (track.end - track.start) * share**2


def belongs(cast: Cast, person: Person) -> bool:
    needed = cast.tuning.listing.seconds
    has_earned_it = person.seconds >= (needed / 2 if person.listed else needed)
    if not (notes := cast.notes.get(person.id)):
        return has_earned_it
    said = notes.description
    is_named_and_seen = bool(said.name) and person.appearances > len(notes.photos)
    return (has_earned_it or is_named_and_seen) and not (said.hidden or said.not_a_face)
