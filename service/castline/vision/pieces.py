"""Divides video into pieces that are short and hold no cut, and picks the frames to examine."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from castline.errors import CastlineError
from castline.vision.arrays import Image
from castline.vision.cuts import CutDetector
from castline.vision.frames import DETAIL_SIDE, Frame, Scaler

MAX_PIECE_SECONDS = 2
SAMPLE_SECONDS = 0.19
"""About five frames a second are examined: every fifth at 24 or 25 frames a second, every sixth at 30."""
SEARCH_SIDE = 640


@dataclass
class Sample:
    """An examined frame. It stands for the frames up to the next one: the span `[start, end)`."""

    small: Image
    """Faces are found in this image,"""
    detailed: Image
    """and cut from this one."""
    start: float
    end: float
    first_frame: int
    last_frame: int


@dataclass(frozen=True)
class Piece:
    samples: list[Sample]
    follows_cut: bool

    @property
    def start(self) -> float:
        return self.samples[0].start

    @property
    def end(self) -> float:
        return self.samples[-1].end


def pieces(frames: Generator[Frame, None, None]) -> Generator[Piece, None, None]:
    """Yield pieces that cover the frames. If those end in an error, the last piece still comes before it."""
    cuts, small, detailed = CutDetector(), Scaler(SEARCH_SIDE), Scaler(DETAIL_SIDE)
    piece = Piece([], follows_cut=True)
    failure = None
    try:
        with closing(frames):
            for frame in frames:
                cut = cuts.cuts_to(frame)
                if piece.samples and (cut or frame.end - piece.start > MAX_PIECE_SECONDS):
                    yield piece
                    piece = Piece([], follows_cut=cut)
                if piece.samples and frame.start - piece.samples[-1].start < SAMPLE_SECONDS:
                    piece.samples[-1].end, piece.samples[-1].last_frame = frame.end, frame.number
                else:
                    images = small(frame), detailed(frame)
                    piece.samples.append(Sample(*images, frame.start, frame.end, frame.number, frame.number))
    except CastlineError as error:
        failure = error
    if piece.samples:
        yield piece
    if failure:
        raise failure
