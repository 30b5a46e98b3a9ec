"""The engine's throughput and latency on one core, beside the least that any HNSW-based rule must do."""

import time
from itertools import islice

import hnswlib
import numpy as np
from threadpoolctl import threadpool_limits

from castline.cast import Engine
from castline.simulator import Broadcast
from tests.benchmarks import plots
from tests.cast.scored import shots_of
from tests.shared import FAMILIES, SHARED, streams

SIMULATED_SHOTS = 15_000


def engine_seconds(shots):
    engine, seconds = Engine(shots[0].cast_name), []
    for shot in shots:
        started = time.thread_time()
        engine.handle(shot)
        seconds.append(time.thread_time() - started)
    return seconds


def peer_seconds(shots):
    """One insertion and one query for each track, at hnswlib's default settings."""
    vectors = np.array([track.embedding for shot in shots for track in shot.tracks], np.float32)
    index = hnswlib.Index("cosine", vectors.shape[1])
    index.init_index(len(vectors))
    index.set_num_threads(1)
    started = time.thread_time()
    for vector in vectors:
        index.add_items(vector)
        index.knn_query(vector)
    return time.thread_time() - started


def row(name, recordings):
    tracks = sum(len(shot.tracks) for shots in recordings for shot in shots)
    seconds = np.concatenate([engine_seconds(shots) for shots in recordings])
    p99, worst = 1000 * np.quantile(seconds, [0.99, 1])
    ratio = seconds.sum() / sum(map(peer_seconds, recordings))
    return name, f"{tracks:,}", f"{tracks / seconds.sum():,.0f}", f"{p99:.1f}", f"{worst:.0f}", f"{ratio:.1f}"


def rows():
    for dimension in 128, 512:
        broadcast = Broadcast("news", seed=1, dimension=dimension, avatars=False, people=1000)
        yield row(f"simulated, {dimension} dimensions", [list(islice(broadcast, SIMULATED_SHOTS))])
    if SHARED.is_dir():
        yield row("labelled streams, 128", [shots_of(stream) for family in FAMILIES for stream in streams(family)])


def main():
    with threadpool_limits(1):
        plots.table(["input", "tracks", "tracks a second", "p99 a shot, ms", "worst, ms", "time over peer's"], rows())


if __name__ == "__main__":
    main()
