"""The online engine: shots in, updates out."""

from castline.cast.engine import Engine
from castline.settings import Settings

__all__ = ["Engine", "Settings"]
