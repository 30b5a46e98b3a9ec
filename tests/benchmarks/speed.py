"""The engine's throughput and latency on one core, beside release 8e942bd's on the same shots."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from castline.simulator import Broadcast
from tests import release
from tests.benchmarks import plots, stopwatch
from tests.cast.scored import shots_of
from tests.cast.studio import Studio
from tests.cli.command import lines_of
from tests.shared import FAMILIES, ROOT, SHARED, streams

SIMULATED_SHOTS, RANDOM_TRACKS, RUNS = 5000, 10_000, 2


@contextmanager
def timer(service):
    """Yield a function from a file of shots to each one's seconds, under the engine in this folder."""
    command, pipe = [sys.executable, "-P", stopwatch.__file__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=release.importing_from(service)) as process:

        def seconds(path):
            print(path, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield seconds


def random_faces(people):
    """With no scenes, no recent face is a hint, and every track needs a search of the whole cast."""
    studio = Studio(seed=1)
    names = (f"person {number}" for number in studio.random.integers(people, size=RANDOM_TRACKS))
    return [studio.shot(name, model="sface") for name in names]


def inputs():
    if SHARED.is_dir():
        yield "labelled streams", [shots_of(stream) for family in FAMILIES for stream in streams(family)]
    for people in 200, 2000:
        yield f"a random one of {people:,} people", [random_faces(people)]
    for dimension in 128, 512:
        broadcast = Broadcast("news", seed=1, dimension=dimension, avatars=False, people=1000)
        yield f"simulated, {dimension} dimensions", [list(islice(broadcast, SIMULATED_SHOTS))]


def row(name, recordings, timers, path):
    """The engines take turns, and each shot counts at its quickest, so that a busy machine favours neither."""
    quickest = []
    for shots in recordings:
        path.write_text(lines_of(shots))
        quickest.append(np.min([[seconds(path) for seconds in timers] for _ in range(RUNS)], axis=0))
    ours, released = np.concatenate(quickest, axis=1)
    tracks = sum(len(shot.tracks) for shots in recordings for shot in shots)
    p99, worst = 1000 * np.quantile(ours, [0.99, 1])
    ratio = released.sum() / ours.sum()
    return name, f"{tracks:,}", f"{tracks / ours.sum():,.0f}", f"{p99:.1f}", f"{worst:.0f}", f"{ratio:.1f}"


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        timer(ROOT / "service") as ours,
        timer(release.unpacked(Path(folder))) as released,
    ):
        rows = [row(*each, (ours, released), Path(folder, "shots.jsonl")) for each in inputs()]
    plots.table(
        ["input", "tracks", "tracks a second", "p99 a shot, ms", "worst, ms", "times the release's speed"], rows
    )


if __name__ == "__main__":
    main()
