"""Writes small clips for the tests."""

from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

RATE = 25
MILLISECOND = Fraction(1, 1000)


def write(path, images, times=None, *, rotation=0, pixel_aspect=1, codec="libx264", layout="yuv420p", **muxing):
    """Encode BGR images, by default 25 a second, and return the path as `Video` takes it."""
    with av.open(str(path), "w", options=muxing) as container:
        stream = container.add_stream(codec, rate=RATE)
        stream.height, stream.width, _ = images[0].shape
        stream.pix_fmt, stream.bit_rate = layout, 2_000_000
        stream.codec_context.gop_size = 12
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if codec == "libx264":
            stream.options = {"preset": "ultrafast", "bf": "2", "crf": "18"}
        if times:
            stream.codec_context.time_base = MILLISECOND
        if rotation:
            stream.set_display_rotation(rotation)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            frame.pts = round(times[number] * 1000) if times else number
            frame.time_base = MILLISECOND if times else Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return str(path)


def write_sound(container, seconds):
    """Add a stream of silence to a container that is not started yet, and return its packets."""
    stream = container.add_stream("mp2", rate=16000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 16000 * seconds), np.int16), layout="mono")
    frame.sample_rate, frame.pts = 16000, 0
    return stream.encode(frame) + stream.encode()


def scenery(count, seed=0, speed=1):
    """A pan across a landscape of coloured blobs, with no face in it."""
    blobs = np.random.default_rng(seed).integers(0, 255, (4, 8 + count * speed // 20, 3), np.uint8)
    wide = cv2.resize(blobs, None, fx=24, fy=24, interpolation=cv2.INTER_CUBIC)
    return [wide[:, number * speed :][:, :160] for number in range(count)]


@cache
def still(video, seconds, width=640, height=360):
    """The frame of a real video at a time, straight from PyAV."""
    with av.open(str(video)) as container:
        container.seek(int(seconds * av.time_base))
        frame = next(frame for frame in container.decode(video=0) if frame.time >= seconds)
        return frame.to_ndarray(width=width, height=height, format="bgr24", interpolation="AREA")


def jpeg(image):
    return cv2.imencode(".jpg", image)[1].tobytes()
