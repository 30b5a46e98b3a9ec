"""A clip's pictures: deinterlaced, upright, with square pixels, and all of one size."""

from collections import deque
from contextlib import suppress
from fractions import Fraction

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from castline.vision.pictures.frames import MAX_FRAME_SECONDS, Frame
from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.reading import blank

MAX_WIDTH, MAX_HEIGHT = 1280, 720
MIN_STEP_MILLISECONDS = 30
"""Of 50 or 60 pictures a second, half are kept."""
MILLISECOND = Fraction(1, 1000)
CONVERTIBLE_COLOURS = {0, 1, 4, 5, 6, 7, 9}
"""The matrices of ITU-T H.273 that FFmpeg converts. Others, and none, are guessed from the size, as players do."""
MAX_SD_LINES = 576
X264 = {"preset": "ultrafast", "crf": "25", "maxrate": "4M", "bufsize": "4M", "x264-params": "cabac=1:deblock=0,0"}
KEY_FRAME_EVERY = 50

_TURNS = {0: [], 1: [("transpose", "cclock")], 2: [("hflip", ""), ("vflip", "")], 3: [("transpose", "clock")]}


class Pictures:
    """The first frame decides the size. Others are stretched to it, since a box is in fractions of its frame."""

    def __init__(self, output: OutputContainer, start: float, end: float) -> None:
        self._output, self._start, self._length = output, start, round((end - start) * 1000)
        self._stream: av.VideoStream | None = None
        self._graph: Graph | None = None
        self._shape: object = None
        self._filtered_times: deque[int] = deque()
        self._packets: list[AnyPacket] = []
        self._last_shown, self._reached = -MIN_STEP_MILLISECONDS, 0

    @property
    def seconds(self) -> float:
        return self._reached / 1000

    def add(self, frame: Frame) -> None:
        start, end = (min(round((time - self._start) * 1000), self._length) for time in (frame.start, frame.end))
        if end <= self._reached or start >= self._length:
            return
        stream = self._stream = self._stream or self._new_stream(frame)
        step = round(MAX_FRAME_SECONDS * 1000)
        if start - self._reached > step:
            for time in range(self._reached, start, step):
                self._show(stream, blank(stream.width, stream.height), time)
        time = max(start, self._reached) if self._graph else 0
        # The picture at 0 may be cut short, and must not displace the next.
        if time - self._last_shown >= MIN_STEP_MILLISECONDS or self._last_shown == 0 or end - time > step / 2:
            self._show(stream, frame.picture, time)
        self._reached = end

    def finished(self) -> list[AnyPacket]:
        if not self._stream:
            return []
        self._filter(self._stream, None)
        packets = self._packets + self._stream.encode()
        packets[-1].duration = self._reached - self._last_shown
        return packets

    def _new_stream(self, frame: Frame) -> av.VideoStream:
        width, height = frame.picture.width * frame.pixel_aspect, float(frame.picture.height)
        if _quarter_turns(frame.picture) % 2:
            width, height = height, width
        scale = min(1, MAX_WIDTH / width, MAX_HEIGHT / height)
        rate = Fraction(min(frame.rate, 1000 / MIN_STEP_MILLISECONDS)).limit_denominator(1001)
        stream = self._output.add_stream("libx264", rate, dict(X264))
        stream.width, stream.height = (max(2, round(side * scale / 2) * 2) for side in (width, height))
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base, codec.gop_size = "yuv420p", MILLISECOND, KEY_FRAME_EVERY
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_count = 1  # So that every gateway makes the same bytes, and a core is left for the other routes.
        return stream

    def _show(self, stream: av.VideoStream, picture: av.VideoFrame, time: int) -> None:
        if picture.colorspace not in CONVERTIBLE_COLOURS:
            picture.colorspace = Colorspace.ITU709 if picture.height > MAX_SD_LINES else Colorspace.ITU601
        colours = picture.format.name, picture.colorspace, picture.color_range
        shape = picture.width, picture.height, picture.rotation, colours
        if shape != self._shape:
            self._filter(stream, None)
            self._graph, self._shape = _graph(picture, stream.width, stream.height), shape
        picture.pts = self._last_shown = time
        self._filtered_times.append(time)
        self._filter(stream, picture)

    def _filter(self, stream: av.VideoStream, picture: av.VideoFrame | None) -> None:
        """Each picture comes out once, but later. None drains the filters."""
        if self._graph:
            self._graph.vpush(picture)
            with suppress(av.BlockingIOError, av.EOFError):
                while ready := self._graph.vpull():
                    ready.pts, ready.time_base = self._filtered_times.popleft(), MILLISECOND
                    ready.pict_type = PictureType.NONE
                    self._packets += stream.encode(ready)


def _graph(like: av.VideoFrame, width: int, height: int) -> Graph:
    graph, turns = Graph(), _quarter_turns(like)
    graph.threads = 1
    source = f"video_size={like.width}x{like.height}:pix_fmt={like.format.name}:time_base={MILLISECOND}"
    size = f"{height}:{width}" if turns % 2 else f"{width}:{height}"
    filters = [
        ("buffer", f"{source}:colorspace={like.colorspace}:range={like.color_range}"),
        ("yadif", "deint=interlaced"),
        ("scale", f"{size}:flags=bilinear:out_color_matrix=bt709:out_range=tv"),
        ("format", "yuv420p"),
        *_TURNS[turns],
        ("setsar", "1"),
        ("buffersink", ""),
    ]
    graph.link_nodes(*(graph.add(name, arguments or None) for name, arguments in filters)).configure()
    return graph


def _quarter_turns(picture: av.VideoFrame) -> int:
    """Anticlockwise."""
    return round(picture.rotation / 90) % 4
