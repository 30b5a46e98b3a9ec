"""The papers' methods, as plain functions on arrays. This package imports nothing else of Castline."""

from castline.clustering.arrays import ContradictionError
from castline.clustering.linking import link_first_neighbours
from castline.clustering.min_cut import split_by_min_cut

__all__ = ["ContradictionError", "link_first_neighbours", "split_by_min_cut"]
