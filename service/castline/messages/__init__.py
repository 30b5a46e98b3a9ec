"""The messages that Castline's roles exchange: shots in, updates out."""

from castline.messages.faces import Face
from castline.messages.lines import MAX_MESSAGE_BYTES, TOO_LARGE, numbered_lines, open_lines, parse_shot, parse_shots
from castline.messages.shots import Box, Shot, Track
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
    "TOO_LARGE",
    "Assigned",
    "Box",
    "Expired",
    "Face",
    "Listed",
    "Merged",
    "Overridden",
    "Shot",
    "Started",
    "Track",
    "Update",
    "Watched",
    "numbered_lines",
    "open_lines",
    "parse_shot",
    "parse_shots",
    "parse_update",
]
