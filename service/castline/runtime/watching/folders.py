"""Finds the video files in a folder."""

import hashlib
import mimetypes
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import av

from castline.runtime.watching.sources import Named
from castline.vision.sources.programmes import footage_in

LONGEST_NAME = 190
"""It leaves room for a number."""
_VIDEO_SUFFIX = re.compile(
    r"\.(3g[p2]|asf|avi|dv|flv|gxf|m2ts?|m[24]v|mkv|mov|mp4|mpe?g|m?ts|mxf|ogv|trp|vob|webm|w[mt]v)"
)
"""A file with one of these that cannot be opened is a damaged video. Any other is just not video."""

_UNFINISHED_SUFFIXES = ".crdownload", ".part", ".partial", ".tmp"
_PICTURE_FORMATS = "_pipe", "image2", "gif", "apng", "ico"
_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine.


class Walk:
    """A folder's files in the order of their paths, each named by its path below the folder.

    Hidden files, the places to `spare` and any media store of Castline's are left out.
    """

    def __init__(self, folder: Named, spare: Collection[Path]) -> None:
        self._folder, self._root = folder, Path(folder.location)
        self._real_root = self._root.resolve()
        self._seen = {path.resolve() for path in spare} | set(self._real_root.parents)
        self.problems: list[str] = []
        self.files = list(map(self._named, self._within(self._root)))

    def _within(self, folder: Path) -> Iterator[Path]:
        try:
            paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except OSError as error:
            self.problems.append(f"{folder}: {error.strerror}; let this user read it, or move it out of the folder")
            return
        if any(path.match("archive-*.v1") for path in paths):  # Its recordings and packs of faces would pass for video.
            return
        for path in paths:
            real = Path(os.path.realpath(path))  # Unlike `resolve`, it takes a link that leads to itself.
            is_an_alias = os.path.islink(path) and real.is_relative_to(self._real_root) and os.path.exists(real)  # noqa: PTH110, PTH114
            if real in self._seen or is_an_alias:
                continue
            self._seen.add(real)
            yield from self._within(path) if os.path.isdir(real) else [path]  # noqa: PTH112

    def _named(self, path: Path) -> Named:
        below = path.relative_to(self._root).with_suffix("").as_posix()
        name = _as_a_name(below if self._folder.stem else f"{self._folder.name}/{below}")
        return replace(self._folder, name=name, stem=name, location=str(path), is_found=True)


def may_be_video(path: Path) -> bool:
    """By its name alone."""
    kind = _TYPES.guess_type(f"file{(suffix := path.suffix.lower())}")[0] or ""
    is_other = kind.startswith(("image/", "audio/", "text/")) or suffix in _UNFINISHED_SUFFIXES
    return bool(_VIDEO_SUFFIX.fullmatch(suffix)) or not is_other


def is_video(path: Path) -> bool:
    """By its content. It is true of a damaged one too, so that reading it says what is wrong."""
    is_named_so = bool(_VIDEO_SUFFIX.fullmatch(path.suffix.lower()))
    try:
        if not path.is_file():
            return is_named_so and not path.exists()  # A link to a video that is gone.
        if _is_text(path):  # Such as a playlist, whose videos are found by themselves.
            return False
        with av.open(str(path), options={"protocol_whitelist": "file"}, metadata_errors="replace") as container:
            if container.format.name.endswith(_PICTURE_FORMATS):
                return False
            if is_named_so:
                return bool(footage_in(container)) or not container.streams.audio
            return any(stream.width for stream in footage_in(container))  # FFmpeg's guess at a format may be wild.
    except (av.FFmpegError, OSError):
        return is_named_so


def _is_text(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    has_controls = any(byte < 9 or 13 < byte < 27 for byte in start)
    return bool(start) and not has_controls and not start.startswith(b"YUV4MPEG")


def _as_a_name(text: str) -> str:
    """A path may be too long for a stream's name, or hold what is not text."""
    name = "".join("_" if character < " " else character for character in text.encode(errors="replace").decode())
    if name == text and len(name) <= LONGEST_NAME:
        return name
    return f"{name[9 - LONGEST_NAME :]}~{hashlib.sha256(os.fsencode(text)).hexdigest()[:8]}"
