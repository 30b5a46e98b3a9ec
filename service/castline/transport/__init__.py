"""Carries shots to the clusterer, and stores what it answers."""

from castline.transport.embedded import Embedded
from castline.transport.folder import reset_cast

__all__ = ["Embedded", "reset_cast"]
