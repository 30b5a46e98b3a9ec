"""The worker: turns video into shots with face tracks."""

from castline.vision.frames import Source
from castline.vision.live import Address, Feed, Monitor
from castline.vision.packs import Pack, fetch_pack, load_pack
from castline.vision.video import Video
from castline.vision.worker import Worker

__all__ = ["Address", "Feed", "Monitor", "Pack", "Source", "Video", "Worker", "fetch_pack", "load_pack"]
