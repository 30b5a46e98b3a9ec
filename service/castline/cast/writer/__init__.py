"""The one way to change a cast. It keeps the indexes true, marks what must be stored, and collects the updates."""

from castline.cast.writer.writer import Writer

__all__ = ["Writer"]
