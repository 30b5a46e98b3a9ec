"""Video that tells its own time: each picture shows its number, and each second starts with a beep."""

from fractions import Fraction

import av
import numpy as np

from tests.deploy.programs import run

RATE, BITS = 25, 12
SOUND_RATE = 48_000
H264 = "-c:v libx264 -preset ultrafast -crf 20 -bf 2 -g 25"


def picture(number):
    """Its upper half has a stripe for each bit, and its lower half is orange."""
    image = np.full((96, 16 * BITS, 3), (240, 120, 20), np.uint8)
    image[:48] = np.repeat(255 * (number >> np.arange(BITS) & 1), 16)[:, None]
    return image


def number_in(frame):
    """None if it is black."""
    image = frame.to_ndarray(width=4 * BITS, height=8, format="rgb24", interpolation="AREA")
    return int((image[1, 2::4, 1] > 128) @ (1 << np.arange(BITS))) if image[6].max() > 40 else None


def write_numbered(path, seconds):
    with av.open(str(path), "w") as container:
        video = container.add_stream("rawvideo", RATE, width=16 * BITS, height=96, pix_fmt="yuv420p")
        sound = container.add_stream("pcm_s16le", SOUND_RATE, layout="mono")
        times = np.arange(SOUND_RATE) / SOUND_RATE
        beep = (20_000 * np.sin(2000 * np.pi * times) * (times < 0.1)).astype(np.int16)[None]
        for number in range(seconds * RATE):
            frame = av.VideoFrame.from_ndarray(picture(number), "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            container.mux(video.encode(frame))
            part = av.AudioFrame.from_ndarray(np.split(beep, RATE, axis=1)[number % RATE], layout="mono")
            part.sample_rate, part.pts = SOUND_RATE, number * SOUND_RATE // RATE
            container.mux(sound.encode(part))
    return path


def encode(source, target, options, start=0, seconds=3600):
    reading = f"-nostdin -y -v error -filter_threads 1 -ss {start} -t {seconds} -i"
    run("ffmpeg", *reading.split(), source, "-threads", 1, *options.split(), target)
    return target


def spliced(source, target, options, offsets, seconds):
    """The source in parts of so many seconds, whose timestamps start at these offsets."""
    parts = [
        encode(source, target, f"{options} -output_ts_offset {offset}", number * seconds, seconds).read_bytes()
        for number, offset in enumerate(offsets)
    ]
    target.write_bytes(b"".join(parts))
    return target
