"""The worker: turns video into shots with face tracks."""

from castline.vision.models.packs import Pack, fetch_pack, load_pack
from castline.vision.pictures.frames import Source
from castline.vision.sources.live import Address, Feed, Monitor
from castline.vision.sources.video import Video
from castline.vision.worker import Worker

__all__ = ["Address", "Feed", "Monitor", "Pack", "Source", "Video", "Worker", "fetch_pack", "load_pack"]
