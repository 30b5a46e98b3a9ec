"""Stretches of video with features and tags: read from a file or cut from a cast, then grouped by Flip MMC."""

from castline.segments.cutting import StoredCast
from castline.segments.grouping import Group, Grouped, group_segments
from castline.segments.reading import read_segments
from castline.segments.segment import Segment

__all__ = ["Group", "Grouped", "Segment", "StoredCast", "group_segments", "read_segments"]
