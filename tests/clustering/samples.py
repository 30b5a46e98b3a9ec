"""Synthetic faces for the tests and benchmarks of the offline methods."""

import warnings
from typing import NamedTuple

import numpy as np


class Sample(NamedTuple):
    vectors: np.ndarray
    people: np.ndarray
    must_link: np.ndarray
    cannot_link: np.ndarray


def sample(rows, people, dimension=128, noise=1.0, seed=0):
    """Gaussian people, whose own rows have a cosine of about `1 / (1 + noise**2)`.

    A tenth of the rows are must-linked to another of their person. Each row is cannot-linked to the next, if that
    is someone else.
    """
    random = np.random.default_rng(seed)
    person = random.integers(people, size=rows)
    centres = random.standard_normal((people, dimension), dtype=np.float32)
    vectors = random.standard_normal((rows, dimension), dtype=np.float32)
    vectors *= noise
    for top in range(0, rows, 10_000):
        vectors[top : top + 10_000] += centres[person[top : top + 10_000]]

    def consecutive(order, same):
        pairs = np.column_stack([order[:-1], order[1:]])
        return pairs[(person[pairs[:, 0]] == person[pairs[:, 1]]) == same]

    return Sample(vectors, person, consecutive(person.argsort(), True)[::10], consecutive(np.arange(rows), False))


def finch_clust():
    """The peer's function, set to follow Eq. 1 alone. It returns the levels, their counts and a requested partition."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "pynndescent is not installed")
        from finch import FINCH

    return lambda vectors, count=None: FINCH(vectors, req_clust=count, ensure_early_exit=False)
