"""Who belongs on the cast list."""

from castline.cast.state import Cast
from castline.cast.state.records import Appearance, Person, TrackRecord
from castline.tuning import Tuning


def counted_seconds(track: TrackRecord, tuning: Tuning, shown_before: float = 0.0) -> float:
    """Time on screen, as it counts towards being listed: by its quality, but for more once a poor face has stayed."""
    limits, poor, seconds = tuning.listing, tuning.quality.poor, track.end - track.start
    if track.quality is None or track.quality >= limits.counts_fully:
        return seconds
    share = (max(track.quality - poor, 0.0) / (limits.counts_fully - poor)) ** 2
    is_steady = track.quality >= limits.least_quality and not track.still
    glimpse = min(max(limits.glimpse_seconds - shown_before, 0.0), seconds) if is_steady else seconds
    return glimpse * share + (seconds - glimpse) * max(share, limits.steady_share)


def can_found(appearance: Appearance, tuning: Tuning) -> bool:
    """Whether it may start a person, or join two up. A poor face may once it has stayed a while."""
    has_stayed = appearance.seconds >= tuning.listing.seconds * tuning.listing.steady_share
    return appearance.quality >= tuning.quality.poor or has_stayed


def belongs(cast: Cast, person: Person) -> bool:
    needed = cast.tuning.listing.seconds
    has_earned_it = person.seconds >= (needed / 2 if person.listed else needed)
    if not (notes := cast.notes.get(person.id)):
        return has_earned_it
    said = notes.description
    is_named_and_seen = bool(said.name) and person.appearances > len(notes.photos)
    return (has_earned_it or is_named_and_seen) and not (said.hidden or said.not_a_face)
