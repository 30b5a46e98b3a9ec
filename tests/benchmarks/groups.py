"""Flip MMC beside k-means and its own parts, on real features with noisy tags, and its time on a large input."""

import time
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from castline.clustering import flip_mmc, nmi
from castline.clustering.flip.features import standardised
from tests.benchmarks import plots
from tests.clustering.tagged import blobs, digits, f1, segments, small_set, with_tags
from tests.shared import streams

NOISES = 0.1, 0.2, 0.3, 0.4
SMALL_SETS = ("iris", 150), ("iris", 60), ("iris", 30), ("wine", 178), ("wine", 60), ("cancer", 100)


def digit_runs(noise, tuning):
    return [with_tags(*digits(), noise, seed) for seed in (range(100, 102) if tuning else range(5))]


def segment_runs(noise, tuning):
    episodes = list(enumerate(streams("lfw") + streams("cfp")))
    seeds = [100] if tuning else range(3)
    return [with_tags(*segments(stream), noise, [seed, number]) for number, stream in episodes for seed in seeds]


def k_means(data, tag_weight=0):
    points = np.hstack([standardised(data.features), tag_weight * standardised(data.tags)])
    return KMeans(data.count, n_init=10, random_state=0).fit_predict(points)


def ours(data, tag_weight=1, **options):
    return flip_mmc(data.features, data.tags, data.count, tag_weight=tag_weight, **options).groups


def tuned(method, weights, runs):
    """The method with the tag weight that does best on these runs."""
    best = max(weights, key=lambda weight: sum(nmi(data.groups, method(data, weight)) for data in runs))
    return partial(method, tag_weight=best)


def measure(runs_at, noise):
    runs, others, unflipped = runs_at(noise, tuning=False), runs_at(noise, tuning=True), partial(ours, flip=False)
    methods = {
        "k-means, features": k_means,
        "k-means, features and tags, tuned": tuned(k_means, (0.5, 0.6, 0.7, 0.85, 1, 1.2, 1.5, 2), others),
        "flipping off": unflipped,
        "flipping off, tuned": tuned(unflipped, (0.25, 0.5, 0.75, 1), others),
        "Flip MMC without the recheck": partial(ours, recheck=False),
    }
    scores = {name: [nmi(data.groups, method(data)) for data in runs] for name, method in methods.items()}
    found = [(data, flip_mmc(data.features, data.tags, data.count)) for data in runs]
    scores["Flip MMC"] = [nmi(data.groups, result.groups) for data, result in found]
    scores["F1 of the given tags"] = [f1(data.tags, data.true_tags) for data in runs]
    scores["F1 of the refined tags"] = [f1(result.tags, data.true_tags) for data, result in found]
    return {name: cell(row) for name, row in scores.items()}


def cell(scores):
    return f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1) / len(scores) ** 0.5:.3f}"


def k_means_unscaled(data):
    return KMeans(data.count, n_init=10, random_state=0).fit_predict(np.hstack([data.features, 2 * data.tags]))


def small_sets():
    methods = {
        "k-means, features and 2 \xd7 tags": k_means_unscaled,
        "without the recheck": partial(ours, recheck=False),
        "Flip MMC": ours,
    }
    rows = []
    for name, items in SMALL_SETS:
        runs = [small_set(name, seed, items) for seed in range(16)]
        cells = (cell([nmi(data.groups, method(data)) for data in runs]) for method in methods.values())
        rows.append([f"{name}, {items}", *cells])
    plots.table(["set, items", *methods], rows)


def speed():
    data = with_tags(*blobs(5000, 10, dimension=128, spread=4), noise=0.3, seed=0, attributes=100)
    for label, bounds in {"default sizes": {}, "equal sizes": {"min_size": 500, "max_size": 500}}.items():
        started = time.process_time()
        found = flip_mmc(data.features, data.tags, data.count, **bounds)
        seconds, score = time.process_time() - started, nmi(data.groups, found.groups)
        print(f"5,000 items, 100 tags, 10 groups, {label}: {seconds:.1f} CPU seconds, NMI {score:.3f}", flush=True)


def main():
    with threadpool_limits(1):
        small_sets()
        for title, runs_at in {"digits": digit_runs, "segments": segment_runs}.items():
            columns = [measure(runs_at, noise) for noise in NOISES]
            rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
            plots.table([title, *(f"{noise:.0%}" for noise in NOISES)], rows)
        speed()


if __name__ == "__main__":
    main()
