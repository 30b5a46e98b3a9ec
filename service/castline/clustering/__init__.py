"""The papers' methods, as plain functions on arrays. This package imports nothing else of Castline."""

from castline.clustering.arrays import ContradictionError, unit_rows
from castline.clustering.choice import best_level
from castline.clustering.constraints import must_link_components, overlapping_pairs
from castline.clustering.flip.mmc import Grouping, flip_mmc
from castline.clustering.hierarchy import c1c, cluster_into, finch
from castline.clustering.linking import link_first_neighbours
from castline.clustering.metrics import BCubed, b_cubed, nmi, wcp
from castline.clustering.min_cut import split_by_min_cut

__all__ = [
    "BCubed",
    "ContradictionError",
    "Grouping",
    "b_cubed",
    "best_level",
    "c1c",
    "cluster_into",
    "finch",
    "flip_mmc",
    "link_first_neighbours",
    "must_link_components",
    "nmi",
    "overlapping_pairs",
    "split_by_min_cut",
    "unit_rows",
    "wcp",
]
