"""Searches the ranges in `castline.tuning`, and prints the values to put there.

- `streams` tunes what faces alone decide, on the labelled streams. It starts from today's values.
- `footage` tunes the cues on the marked clips. It starts from the middle of each range.
- `held-out` does the same with each hard clip left out in turn, and scores that clip.
- `confidence` fits the confidence's weights on both.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest import mock

import numpy as np
from sklearn.linear_model import LogisticRegression

from castline.cast.rules import confidence
from castline.tuning import FOOTAGE, STREAMS, Tuning
from tests.benchmarks import plots
from tests.cast import variations
from tests.cast.recordings import CASES, CLIPS, HARD_CLIPS, TAKES, case, clip, labelled_streams

TRIALS, KEPT = 20, 5
"""Each round tries so many values around the present one, and moves to the mean of the best."""
GROUP_WEIGHTS = {"lfw": 2, "cfp": 1.5, "friends": 1.5, "lfw, dlib": 0.6, "friends, dlib": 0.4}
WRONG_WEIGHT = 1.6
"""Wrong answers count so many times in the confidence's fit, so that it errs on the low side."""
CALM = 0.25
"""The relabels a track that cost nothing."""


def streams_merit(tuning, round_number):
    """A round plays a third of each large family, and a small one both in order and out of it."""
    merit = 0.0
    for group, recordings in labelled_streams().items():
        chosen = recordings[round_number % 3 :: 3] if len(recordings) > 1 else list(recordings)
        if len(chosen[0].tracks) < 200:
            seeds = range(3 * round_number, 3 * round_number + 3)
            chosen += [chosen[0].varied(partial(variations.out_of_order, seed=seed)) for seed in seeds]
        figures = [recording.played(tuning).figures for recording in chosen]
        each = [one["f"] + one["live_f"] / 2 - max(one["relabels"] - CALM, 0) / 4 for one in figures]
        merit += GROUP_WEIGHTS[group] * np.mean(each)
    return merit


def footage_merit(tuning, round_number, left_out=None):
    """Naming the wrong person is worse than listing one twice, so precision counts again beside `f`.

    Each round shakes the other fields a little, so that a value cannot win by how it happens to meet them.
    """
    shake = np.random.default_rng(round_number).normal
    tuning = tuning.but({path: shake(now, (high - low) / 20) for path, now, low, high in tuning.ranges(STREAMS)})
    recordings = [clip(name, take) for name in HARD_CLIPS if name != left_out for take in TAKES]
    recordings += [clip(name, list(TAKES)[round_number % len(TAKES)]) for name in CLIPS if name not in HARD_CLIPS]
    recordings += [] if left_out == "dinner" else map(case, CASES)
    figures = [recording.played(tuning).figures for recording in recordings]
    return np.mean([one["f"] + one["precision"] + one["listed"] / 4 + one["live_f"] / 8 for one in figures])


def search(on, merit, rounds, *, from_middle):
    """A simple evolution strategy. The mean of good trials is steadier than the best, which is mostly luck."""
    paths, present, low, high = zip(*Tuning().ranges(on), strict=True)
    low, width = np.array(low), np.subtract(high, low)
    centre = np.full(len(paths), 0.5) if from_middle else (present - low) / width

    def values(point):
        return {path: float(f"{value:.3g}") for path, value in zip(paths, low + width * point, strict=True)}

    random = np.random.default_rng(0)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for number, step in enumerate(np.geomspace(0.25 if from_middle else 0.15, 0.08, rounds)):
            moves = step * random.standard_normal((TRIALS // 2, len(paths)))
            points = np.clip(centre + np.concatenate([moves, -moves]), 0, 1)
            merits = list(pool.map(merit, [Tuning().but(values(point)) for point in points], [number] * TRIALS))
            centre = points[np.argsort(merits)[-KEPT:]].mean(axis=0)
    return values(centre)


def held_out(rounds):
    rows = []
    for name in HARD_CLIPS:
        tuning = Tuning().but(search(FOOTAGE, partial(footage_merit, left_out=name), rounds, from_middle=True))
        takes = [clip(name, take).played(tuning).figures for take in TAKES]
        rows.append([takes[0]["f"], takes[0]["precision"], np.mean([figures["f"] for figures in takes])])
    lines = zip([*HARD_CLIPS, "mean"], [*rows, np.mean(rows, axis=0)], strict=True)
    header = ["left out", "`f`", "precision", "`f`, all takes"]
    plots.table(header, [[name, *(f"{figure:.3f}" for figure in row)] for name, row in lines])


def rated(recording):
    """The features that each marked track was last rated on, and whether it is with its main person."""
    features, latest = confidence.features, {}

    def noted(cast, appearance, score, rival):
        row = features(cast, appearance, score, rival)
        latest.update(dict.fromkeys(appearance.tracks, row))
        return row

    with mock.patch.object(confidence, "features", noted):
        verdicts = recording.played().verdicts
    return [(latest[verdict.track], verdict.is_main) for verdict in verdicts if verdict.track in latest]


def confidence_weights():
    """No group weighs more than two thousand tracks, or the two large families would decide alone."""
    groups = [group + [each.varied(variations.out_of_order) for each in group] for group in labelled_streams().values()]
    groups.append([clip(name, take) for name in CLIPS for take in TAKES])
    samples = [[sample for recording in group for sample in rated(recording)] for group in groups]
    rows, rights = zip(*(sample for group in samples for sample in group), strict=True)
    weights = np.concatenate([np.full(len(group), min(len(group), 2000) / len(group)) for group in samples])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000, class_weight={False: WRONG_WEIGHT, True: 1})
    fit = regression.fit(rows, rights, weights)
    return {"confidence.weights": tuple(fit.coef_[0].round(2).tolist())}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["streams", "footage", "held-out", "confidence"])
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    if options.what == "held-out":
        return held_out(options.rounds)
    if options.what == "confidence":
        found = confidence_weights()
    elif options.what == "streams":
        found = search(STREAMS, streams_merit, options.rounds, from_middle=False)
    else:
        found = search(FOOTAGE, footage_merit, options.rounds, from_middle=True)
    return plots.table(["field", "value"], found.items())


if __name__ == "__main__":
    main()
