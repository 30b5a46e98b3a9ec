"""The worker: turns video into shots with face tracks."""

from castline.vision.decode import Video
from castline.vision.packs import Pack, load_pack
from castline.vision.worker import Worker

__all__ = ["Pack", "Video", "Worker", "load_pack"]
