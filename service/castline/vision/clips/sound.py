"""A clip's sound: in stereo, at the times of its pictures, and silent where there is none."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import cast

import av
import numpy as np
from av.container import OutputContainer

from castline.vision.arrays import Floats
from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.reading import Sound

RATE, BITS_A_SECOND = 48_000, 128_000
MAX_DRIFT_SECONDS = 0.02
"""Timestamps are rounded, and following them more closely would click."""


def encoded_sound(output: OutputContainer, sounds: list[Sound], start: float, seconds: float) -> list[AnyPacket]:
    track, is_heard = np.zeros((2, round(seconds * RATE)), np.float32), False
    for time, samples in _placed(sounds):
        first = round((time - start) * RATE)
        within = samples[:, max(0, -first) : max(0, track.shape[1] - first)]
        track[:, max(0, first) :][:, : within.shape[1]] = np.nan_to_num(within).clip(-1, 1)
        is_heard |= bool(within.size)
    if not is_heard:
        return []
    stream = output.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo", bit_rate=BITS_A_SECOND)
    frame = av.AudioFrame.from_ndarray(track, "fltp", "stereo")
    frame.sample_rate, frame.pts = RATE, 0
    return stream.encode(frame) + stream.encode()


def _placed(sounds: list[Sound]) -> Iterator[tuple[float, Floats]]:
    """Runs of stereo samples, each with its time."""
    due = math.nan
    for _, alike in groupby(_decoded(sounds), lambda each: (each[1].format.name, each[1].layout.name, each[1].rate)):
        resampler, resampled = av.AudioResampler("fltp", "stereo", RATE), due
        for time, frame in alike:
            if time is not None and not abs(time - due) <= MAX_DRIFT_SECONDS:
                due = resampled = time
            due += frame.samples / frame.rate
            frame.pts = None
            try:
                stereo = [] if math.isnan(due) else resampler.resample(frame)
            except av.FFmpegError:  # It cannot mix down channels whose places are unknown.
                break
            for each in stereo:
                yield resampled, cast(Floats, each.to_ndarray())
                resampled += each.samples / RATE


def _decoded(sounds: list[Sound]) -> Iterator[tuple[float | None, av.AudioFrame]]:
    """One decoder goes on through a recording's segments, since a new one would click."""
    for _, alike in groupby(sounds, lambda sound: (sound.codec.name, sound.codec.extradata)):
        codec = None
        for sound in alike:
            codec = codec or sound.codec
            try:
                frames = codec.decode(sound.packet)
            except av.FFmpegError:
                continue
            for number, frame in enumerate(frames):
                yield None if number else sound.time, frame
