"""Cuts clips that every browser plays, from a file or a recording."""

from castline.vision.clips.cutting import cut

__all__ = ["cut"]
