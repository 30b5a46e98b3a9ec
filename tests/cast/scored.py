"""Scores the engine and its peers on the labelled streams."""

import tempfile
from functools import cache
from pathlib import Path

from castline.cast import Engine, Settings
from castline.messages import numbered_lines, open_lines, parse_shot
from tests.cli.command import lines_of
from tests.shared import score, truth_of


@cache
def shots_of(stream):
    return [parse_shot(line) for _, line in numbered_lines(open_lines(stream))]


@cache
def engine_score(stream, variation=list, strictness=Settings.strictness):
    shots = variation(shots_of(stream))
    engine = Engine(shots[0].cast_name, Settings(strictness=strictness))
    return _score(stream, shots, "events.jsonl", lines_of(update for shot in shots for update in engine.handle(shot)))


def peer_score(stream, peer):
    shots = shots_of(stream)
    tracks = [track for shot in shots for track in shot.tracks]
    rows = (f"{track.id},{'' if label is None else label}\n" for track, label in zip(tracks, peer(tracks), strict=True))
    return _score(stream, shots, "people.csv", "".join(["track,person\n", *rows]))


def mean(scores, figure):
    values = [figures[figure] for figures in scores]
    return sum(values) / len(values)


def _score(stream, shots, name, result):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shots.jsonl").write_text(lines_of(shots))
        Path(folder, name).write_text(result)
        return score(Path(folder, "shots.jsonl"), Path(folder, name), truth_of(stream))
