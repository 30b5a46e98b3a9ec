"""One partition of the hierarchy, with all that is needed to build the next."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from castline.clustering.arrays import Indices, Labels, Pairs, Vectors, as_vectors, count_clusters
from castline.clustering.constraints import checked_pairs, lift, must_link_components
from castline.clustering.linking import link_first_neighbours
from castline.clustering.neighbours import Neighbours, first_neighbours


@dataclass(frozen=True)
class Level:
    """`labels` is about the input's rows. The other arrays are about this level's clusters."""

    labels: Labels
    means: Vectors = field(repr=False)
    cannot_link: Pairs
    exact_up_to: int

    @classmethod
    def first(cls, vectors: ArrayLike, must_link: ArrayLike, cannot_link: ArrayLike, exact_up_to: int) -> Self:
        """The components of the must-links (step 2)."""
        table = as_vectors(vectors)
        size = len(table)
        rows = cls(np.arange(size), table, checked_pairs(cannot_link, size), exact_up_to)
        return rows.merged(must_link_components(size, must_link))

    def __len__(self) -> int:
        return len(self.means)

    @cached_property
    def neighbours(self) -> Neighbours:
        """Step 5."""
        return first_neighbours(self.means, self.cannot_link, self.exact_up_to)

    @cached_property
    def parents(self) -> Labels:
        """Each cluster's cluster in the next level (steps 6 to 10)."""
        return link_first_neighbours(*self.neighbours, self.cannot_link)

    @property
    def is_last(self) -> bool:
        return bool((self.neighbours.row < 0).all())

    def merged(self, parents: Labels) -> Self:
        """The level in which the clusters that share a parent are one (steps 4 and 11)."""
        cannot_link = lift(self.cannot_link, parents)
        means = group_means(self.means, parents, np.bincount(self.labels))
        return replace(self, labels=parents[self.labels], means=means, cannot_link=cannot_link)


def group_means(vectors: Vectors, labels: Labels, weights: Indices | None = None) -> Vectors:
    """Average each cluster's rows. Weighing before the sum keeps large values from overflowing."""
    if count_clusters(labels) == len(labels):
        return vectors
    weights = np.ones_like(labels) if weights is None else weights
    shares = (weights / np.bincount(labels, weights)[labels]).astype(vectors.dtype)
    means: Vectors = scipy.sparse.csr_array((shares, (labels, np.arange(len(labels))))) @ vectors
    return means
