"""Carries shots to the clusterer, and stores what it answers."""

from castline.transport.embedded import Embedded
from castline.transport.folder import stored_updates

__all__ = ["Embedded", "stored_updates"]
