"""Divides video into pieces that are short and hold no cut, and picks the frames to examine."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

from castline.errors import CastlineError
from castline.vision.arrays import Image
from castline.vision.pictures.cuts import CutDetector, Judged
from castline.vision.pictures.frames import DETAIL_SIDE, Scaler, Source, progressive
from castline.vision.pictures.miniatures import Miniature, change
from castline.vision.pictures.sizes import shrunk

MAX_SAMPLE_SECONDS = 0.5
MIN_SAMPLE_SECONDS = 0.19
MOTION = 0.15
"""Two frames a second are examined, and up to five where the picture has changed by this much."""
OVERVIEW_SIDE = 640


@dataclass
class Sample:
    """An examined frame. It stands for the frames up to the next one: the span `[start, end)`."""

    image: Image
    miniature: Miniature
    rate: float
    start: float
    end: float
    overview: Image | None = None
    """A smaller copy of a large image. FFmpeg makes it from the decoder's picture faster than OpenCV could."""

    def at_least(self, side: float) -> Image:
        """The smallest copy whose longer side has so many pixels, or else the largest."""
        return self.overview if self.overview is not None and side <= OVERVIEW_SIDE else self.image

    def shrunk(self, side: int) -> Image:
        return shrunk(self.at_least(side), side)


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


def pieces(source: Source, *, every: bool = False) -> Generator[Piece, None, None]:
    """Yield pieces that cover the source's frames. If those end in an error, the last piece still comes before it."""
    cuts, divider = CutDetector(), _Divider(source, every)
    failure = None
    try:
        with closing(source.frames(every=every)) as frames:
            for frame in frames:
                yield from divider.take(cuts.judge(frame), lull=frame is None)
    except CastlineError as error:
        failure = error
    yield from divider.take(cuts.judge(None), lull=True)
    if failure:
        raise failure


class _Divider:
    def __init__(self, source: Source, every: bool) -> None:
        self._source = source
        self._every = every
        self._in_detail, self._in_overview = Scaler(DETAIL_SIDE), Scaler(OVERVIEW_SIDE)
        self._piece = Piece([], follows_cut=True)

    def take(self, frames: Iterator[Judged], lull: bool) -> Iterator[Piece]:
        """Yield the pieces that these frames complete. A lull completes one too, or its faces would wait."""
        for judged in frames:
            frame, piece, longest = judged.frame, self._piece, self._source.piece_seconds
            fits = not piece.samples or (frame.start == piece.end and frame.end - piece.start <= longest)
            if judged.is_cut or not fits:
                yield from self._finish(judged.is_cut)
            samples = self._piece.samples
            if not samples or self._every or _is_due(judged, samples[-1]):
                samples.append(self._sample(judged))
            else:
                samples[-1].end = frame.end
        if lull and self._piece.samples:
            yield from self._finish(at_cut=False)

    def _sample(self, judged: Judged) -> Sample:
        frame = progressive(judged.frame)
        image = self._in_detail(frame)
        overview = self._in_overview(frame) if max(image.shape) > OVERVIEW_SIDE else None
        return Sample(image, judged.miniature, frame.rate, frame.start, frame.end, overview)

    def _finish(self, at_cut: bool) -> Iterator[Piece]:
        piece, self._piece = self._piece, Piece([], follows_cut=at_cut)
        if piece.samples:
            yield piece


def _is_due(judged: Judged, last: Sample) -> bool:
    if judged.frame.end - last.start > MAX_SAMPLE_SECONDS:
        return True
    return judged.frame.start - last.start >= MIN_SAMPLE_SECONDS and change(last.miniature, judged.miniature) > MOTION
