"""The worker's speed beside decoding alone, and what it finds. Run `python -m tests.benchmarks.worker`."""

import time
from itertools import combinations

import av
import numpy as np

from castline.vision import Video, Worker, load_pack
from tests.shared import SHARED, scorer

REPEATS = 3


def decode(path):
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        return sum(1 for _ in container.decode(video=0))


def watch(worker, path):
    return list(worker.shots(Video(str(path)), stream=path.stem))


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def accuracy(shots, marks_path):
    """The share of marked faces found, and the mean cosine between tracks of one person and of two."""
    if not marks_path.exists():
        return "no marks | | "
    tracks = {track.id: track.model_dump() for shot in shots for track in shot.tracks}
    marks = [(scorer()["track_at"](mark, tracks), mark["label"]) for mark in scorer()["read_table"](marks_path)]
    found = [(name, label) for name, label in marks if name]
    cosines = {True: [], False: []}
    for (a, label_a), (b, label_b) in combinations(dict(found).items(), 2):
        cosines[label_a == label_b].append(np.dot(tracks[a]["embedding"], tracks[b]["embedding"]))
    return f"{len(found)} of {len(marks)} | {np.mean(cosines[True]):.2f} | {np.mean(cosines[False]):.2f}"


def main():
    worker = Worker(load_pack(SHARED / "models"))
    print("| video | times real time | time over decoding alone | marked faces found | same person | two people |")
    print("| --- | --- | --- | --- | --- | --- |")
    for path in sorted(path for path in (SHARED / "videos").iterdir() if path.suffix != ".csv"):
        decoding, watching = [], []
        for _ in range(REPEATS):
            decoding.append(timed(decode, path)[0])
            seconds, shots = timed(watch, worker, path)
            watching.append(seconds)
        speed = f"{shots[-1].end / min(watching):.1f} | {min(watching) / min(decoding):.1f}"
        print(f"| `{path.name}` | {speed} | {accuracy(shots, path.with_suffix('.faces.csv'))} |")


if __name__ == "__main__":
    main()
