"""Turns a clean clip into the feeds that broadcasters really send, with FFmpeg's program."""

from pathlib import Path

import numpy as np

from castline.archive import Archive
from castline.cast import Engine
from tests.deploy.programs import run

H264 = "-c:v libx264 -preset ultrafast -crf 20 -bf 2 -g 12"
TS_PACKET = 188
WRAP_SECONDS = 2**33 / 90_000


def encode(source, target, options, before=""):
    run("ffmpeg", "-nostdin", "-y", "-v", "error", *before.split(), "-i", source, "-an", *options.split(), target)
    return Path(target)


def _encoded(suffix, options):
    return lambda clean, stem, seconds: encode(clean, stem.with_suffix(suffix), options)


def _rotated(clean, stem, seconds):
    sideways = encode(clean, stem.with_suffix(".mov"), f"-vf transpose=clock {H264}")
    return encode(sideways, stem.with_suffix(".mp4"), "-c copy -metadata:s:v rotate=90")


def _spliced(second_options):
    def make(clean, stem, seconds):
        path, half = stem.with_suffix(".ts"), seconds / 2
        first = encode(clean, path, f"-t {half} {H264} -output_ts_offset 100").read_bytes()
        second = encode(clean, path, f"{H264} {second_options.format(then=100 + half)}", f"-ss {half}").read_bytes()
        path.write_bytes(first + second)
        return path

    return make


def _from_mid_stream(clean, stem, seconds):
    """It starts inside a packet of a picture that is not a key frame, just ahead of the clip."""
    path = stem.with_suffix(".ts")
    lead_in = encode(clean, path, f"-t 0.4 {H264}", "-ss 2").read_bytes()
    path.write_bytes(
        lead_in[-40 * TS_PACKET - 77 :] + encode(clean, path, f"{H264} -output_ts_offset 0.5").read_bytes()
    )
    return path


def _wrapped(clean, stem, seconds):
    return encode(clean, stem.with_suffix(".ts"), f"{H264} -output_ts_offset {WRAP_SECONDS - seconds / 2:.0f}")


def _damaged(clean, stem, seconds):
    """About one packet a second is lost, and one has noise in it."""
    path, random = encode(clean, stem.with_suffix(".ts"), H264), np.random.default_rng(0)
    packets = np.fromfile(path, np.uint8).reshape(-1, TS_PACKET)
    lost, noisy = random.integers(200, len(packets), (2, round(seconds)))
    packets[noisy, 100:120] = random.integers(0, 255, (len(noisy), 20))
    np.delete(packets, lost, axis=0).tofile(path)
    return path


VARIANTS = {
    "interlaced MPEG-2": _encoded(
        ".ts", "-vf framerate=50:scene=0,scale=720:576,interlace -c:v mpeg2video -q:v 4 -bf 2 -flags +ildct+ilme"
    ),
    "anamorphic": _encoded(".mp4", f"-vf scale=iw/2:ih {H264}"),
    "rotated": _rotated,
    "letterboxed": _encoded(".mp4", f"-vf pad=iw:iw*3/4:0:-1 {H264}"),
    "10-bit HEVC": _encoded(
        ".mkv",
        "-c:v libx265 -preset ultrafast -crf 22 -x265-params log-level=none -pix_fmt yuv420p10le "
        "-color_primaries bt2020 -color_trc arib-std-b67",
    ),
    "4K": _encoded(".mp4", "-vf fps=8,scale=3840:2160:flags=fast_bilinear -c:v libx264 -preset ultrafast -crf 28"),
    "variable frame rate": _encoded(".mkv", f"-vf select='lt(mod(t,3),1)+not(mod(n,4))' -fps_mode vfr {H264}"),
    "start in mid-stream": _from_mid_stream,
    "jump ahead": _spliced("-output_ts_offset 9000"),
    "jump back": _spliced("-output_ts_offset 5"),
    "33-bit wrap": _wrapped,
    "change of resolution": _spliced("-vf scale=544:480 -output_ts_offset {then}"),
    "damaged packets": _damaged,
}
"""Each takes the clean clip, a path without a suffix, and the clip's length."""


def cast_of(shots):
    """The engine's updates for the shots, and the people whom they list."""
    engine, archive = Engine(shots[0].cast_name), Archive()
    updates = [update for shot in shots for update in engine.handle(shot)]
    archive.apply(updates, [], [0.0] * len(updates))
    return updates, archive.people(engine.cast).people
