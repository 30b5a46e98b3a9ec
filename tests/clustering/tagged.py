"""Real features with attribute tags, some of them dropped or wrong."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.preprocessing import scale

from castline.clustering import unit_rows
from tests.cast.scored import shots_of
from tests.labels import labels_of

ATTRIBUTES = 16
SEGMENT_SECONDS = 8
LEADS = 6


class Tagged(NamedTuple):
    features: np.ndarray
    groups: np.ndarray
    true_tags: np.ndarray
    tags: np.ndarray

    @property
    def count(self):
        return self.groups.max() + 1


@cache
def digits():
    return load_digits(return_X_y=True)


@cache
def segments(stream):
    """Stretches of an episode, described by their mean face. The group is who is on screen longest."""
    label_of, faces, seconds = labels_of(stream), defaultdict(float), defaultdict(Counter)
    for track in (track for shot in shots_of(stream) for track in shot.tracks):
        segment = track.start // SEGMENT_SECONDS
        faces[segment] += (track.end - track.start) * unit_rows(np.array([track.embedding]))[0]
        seconds[segment][label_of[track.id]] += track.end - track.start
    lead_of = {segment: times.most_common(1)[0][0] for segment, times in seconds.items()}
    leads = [lead for lead, _ in Counter(lead_of.values()).most_common(LEADS)]
    kept = [segment for segment, lead in lead_of.items() if lead in leads]
    return unit_rows(np.array([faces[one] for one in kept])), np.array([leads.index(lead_of[one]) for one in kept])


def blobs(items, groups, dimension=8, spread=1.0, seed=0):
    random, truth = np.random.default_rng(seed), np.arange(items) % groups
    return random.normal(size=(groups, dimension))[truth] + spread * random.normal(size=(items, dimension)), truth


def with_tags(features, groups, noise, seed, attributes=ATTRIBUTES):
    """Each group has a random quarter of the attributes. A `noise` share is dropped or, as often, swapped."""
    random = np.random.default_rng(seed)
    truth = (random.random((groups.max() + 1, attributes)).argsort(axis=1) < attributes // 4)[groups]
    lost = truth & (random.random(truth.shape) < noise)
    swapped = random.binomial(lost.sum(axis=1), 0.5)
    wrong = (random.random(truth.shape) + truth).argsort(axis=1).argsort(axis=1) < swapped[:, None]
    return Tagged(features, groups, truth, (truth & ~lost) | wrong)


def f1(tags, truth):
    return 2 * (tags & truth).sum() / (tags.sum() + truth.sum())


def small_set(name, seed, items=None, noise=1.0, flipped=0.25, own_tags=4):
    """One of scikit-learn's, scaled, with Gaussian noise. Each group has its own tags, which flip either way."""
    features, groups = {"iris": load_iris, "wine": load_wine, "cancer": load_breast_cancer}[name](return_X_y=True)
    random = np.random.default_rng(seed)
    features = scale(features) + noise * random.normal(size=features.shape)
    truth = np.repeat(np.eye(groups.max() + 1, dtype=bool), own_tags, axis=1)[groups]
    tags = truth ^ (random.random(truth.shape) < flipped)
    kept = random.permutation(len(groups))[:items]
    return Tagged(features[kept], groups[kept], truth[kept], tags[kept])
