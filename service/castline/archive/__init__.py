"""The lasting record of who was on air, folded from the updates, with the faces for as long as they are kept."""

from castline.archive.archive import Archive
from castline.archive.queries.reading import Cursor
from castline.archive.retention import Retention
from castline.archive.sources import OvertakenError, Step

__all__ = ["Archive", "Cursor", "OvertakenError", "Retention", "Step"]
