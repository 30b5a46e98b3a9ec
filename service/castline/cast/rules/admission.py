"""Whether a message can be taken in. These checks come before any change, so one that is refused leaves no trace."""

import math

from castline.cast.rules.overlaps import EDGE_SECONDS, Overlaps
from castline.cast.state import Cast
from castline.errors import MessageError
from castline.messages import Shot, Track


def check_model(cast: Cast, name: str, model: str, dimension: int) -> None:
    own_model, own_dimension = cast.header.model, cast.dimension
    if own_model and model != own_model:
        raise MessageError(
            f"cast {name!r} holds faces from model {own_model!r}, which cannot be compared with {model!r}; "
            f"go back to {own_model!r}, or send the new model's shots under another cast name"
        )
    if own_dimension and dimension and dimension != own_dimension:
        raise MessageError(
            f"cast {name!r} holds embeddings of dimension {own_dimension}, not {dimension}; "
            "embed with the cast's model, or send these shots under another cast name"
        )


def new_tracks(cast: Cast, shot: Shot) -> list[Track]:
    """The shot's tracks, less those that are here already."""
    tracks = []
    for track in shot.tracks:
        known = cast.tracks.get(track.id)
        if known is None:
            tracks.append(track)
        elif (known.stream, known.start, known.end) != (shot.stream, track.start, track.end):
            raise MessageError(
                f"track id {track.id!r} is taken by a track of stream {known.stream!r} at {known.start} s; "
                "give each track of a cast its own id, and each file one name"
            )
    return tracks


def survey(cast: Cast, stream: str, tracks: list[Track]) -> Overlaps:
    """How new tracks would lie in a stream. Raises if too many would be on screen at once."""
    start, end, crowds = math.inf, -math.inf, cast.tuning.crowds
    for track in tracks:
        edge = EDGE_SECONDS if track.start == track.end else 0.0
        start, end = min(start, track.start - edge), max(end, track.end + edge)
    overlaps = Overlaps(tracks, cast.tracks_within(stream, start, end), crowds)
    if overlaps.peak > crowds.most_on_screen:
        raise MessageError(
            f"stream {stream!r} would have {overlaps.peak} tracks on screen at {overlaps.peak_at} s, over the "
            f"limit of {crowds.most_on_screen}; give times on the stream's own clock, not from the start of each shot, "
            "and give each source its own stream"
        )
    return overlaps
