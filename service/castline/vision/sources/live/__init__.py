"""Sources that arrive over the network or through a pipe."""

from castline.vision.sources.live.address import Address
from castline.vision.sources.live.feed import Feed
from castline.vision.sources.live.monitor import Monitor

__all__ = ["Address", "Feed", "Monitor"]
