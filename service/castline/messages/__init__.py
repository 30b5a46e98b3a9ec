"""The messages that Castline's roles exchange: shots in, updates out."""

from castline.messages.lines import MAX_MESSAGE_BYTES, numbered_lines, open_lines, parse_shot, parse_shots
from castline.messages.shots import Box, Shot, Thumbnail, Track
from castline.messages.updates import (
    Assigned,
    Expired,
    Listed,
    Merged,
    Overridden,
    Started,
    Update,
    Watched,
    parse_update,
)

__all__ = [
    "MAX_MESSAGE_BYTES",
    "Assigned",
    "Box",
    "Expired",
    "Listed",
    "Merged",
    "Overridden",
    "Shot",
    "Started",
    "Thumbnail",
    "Track",
    "Update",
    "Watched",
    "numbered_lines",
    "open_lines",
    "parse_shot",
    "parse_shots",
    "parse_update",
]
