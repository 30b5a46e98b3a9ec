"""Algorithm 1, from checking the input to reading the answer off the best weights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from castline.clustering.arrays import Indices, Labels, Mask, Vectors, renumber
from castline.clustering.flip.assignment import assign_within_bounds
from castline.clustering.flip.bundle import nrbm
from castline.clustering.flip.features import kernel_features
from castline.clustering.flip.left_out import LeftOut
from castline.clustering.flip.noise import flip_losses
from castline.clustering.flip.recheck import Recheck
from castline.clustering.flip.risk import Problem
from castline.clustering.flip.start import best_start, rough_groupings

MAX_GROUPS = 100
MAX_WORK = 10**8
"""One step takes time in proportion to items * groups * (tags + groups)."""
MAX_STEPS = 300
TOLERANCE = 0.01

_BIAS = 0.5
_ITEMS_A_GROUP = 20
_SMALL_SET = 1000
"""Up to so many items, the solver may have ended far from the groups, so the recheck also tries the first guesses."""
_RIDGE = 4
"""The paper's λ, for a risk that is summed over the items."""


class Grouping(NamedTuple):
    groups: Labels
    tags: Mask
    """The refined tags, by item and tag."""
    group_tags: Mask
    """By group and tag: the refined tags that most of a group's items have."""
    converged: bool
    """Whether the solver stopped on its gap, and not on its limit of steps."""


def flip_mmc(
    features: ArrayLike,
    tags: ArrayLike,
    count: int,
    *,
    min_size: int | None = None,
    max_size: int | None = None,
    tag_weight: float = 1,
    flip: bool = True,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
    recheck: bool = True,
) -> Grouping:
    """Split items into `count` groups by their features and their 0/1 tags, and refine the tags meanwhile.

    >>> features = [[0.0], [0.1], [0.2], [0.1], [0.2], [5.0], [5.1], [5.2], [5.1], [5.0]]
    >>> found = flip_mmc(features, [[1, 0]] * 4 + [[0, 0]] + [[0, 1]] * 5, 2)
    >>> found.groups.tolist(), found.tags[4].tolist()
    ([0, 0, 0, 0, 0, 1, 1, 1, 1, 1], [True, False])
    """
    vectors, given = _tables(features, tags)
    items, random = len(vectors), np.random.default_rng(seed)
    smallest, largest = 1 if min_size is None else min_size, items if max_size is None else max_size
    _check_sizes(items, given.shape[1], count, smallest, largest)
    if not 0.01 <= tag_weight <= 100:
        raise ValueError(f"the tag weight is {tag_weight}; give one from 0.01 to 100")

    mapped = kernel_features(vectors, random)
    left_out = LeftOut(mapped)
    guesses = list(rough_groupings(mapped, left_out, given, count, tag_weight, random))
    losses = flip_losses(given, guesses, count, tag_weight)
    problem = Problem(
        features=np.column_stack([mapped, np.full(items, _BIAS)]),
        tags=given - 0.5,
        groups=count,
        smallest=smallest,
        largest=largest,
        losses=losses if flip else losses._replace(adding=np.inf, removing=np.inf),
        # Tag weights are held in as firmly in a large problem as in a small one, or the solver overshoots for long.
        tag_scale=min((_ITEMS_A_GROUP * count / items) ** 0.5, 1),
    )
    groups, weights = best_start(problem, guesses, _RIDGE)
    # Without bounds, the widest margin has every item in one group.
    sizes = np.bincount(groups)
    problem = replace(
        problem, smallest=min_size or max(int(sizes.min()) // 2, 1), largest=max_size or int(sizes.max() * 1.5)
    )
    minimum = nrbm(problem.risk, weights, _RIDGE / items, TOLERANCE, max_steps)
    inference = problem.infer(minimum.point)
    groups = problem.assign(inference)
    if flip and recheck:
        other_starts = guesses if items <= _SMALL_SET else []
        if (costs := Recheck(vectors, left_out, given, count).costs(groups, other_starts, tag_weight)) is not None:
            groups = assign_within_bounds(costs, smallest, largest)
            # The groups are settled, so tags no longer need to stay as they are to keep an item from its rival.
            inference = inference._replace(against_own=np.ones_like(inference.against_own))
    refined = problem.refined(inference, groups) > 0
    labels = renumber(groups)
    return Grouping(labels, refined, _majorities(refined, labels, count), minimum.converged)


def _majorities(tags: Mask, groups: Indices, count: int) -> Mask:
    return np.array([tags[groups == group].mean(axis=0) > 0.5 for group in range(count)])


def _tables(features: ArrayLike, tags: ArrayLike) -> tuple[Vectors, Mask]:
    try:
        vectors, given = np.asarray(features, dtype=np.float64), np.asarray(tags)
    except ValueError:
        raise ValueError("the features or the tags are ragged or not numbers; give rows of one length") from None
    if vectors.ndim != 2 or given.ndim != 2 or len(vectors) != len(given) or not vectors.size:
        raise ValueError(
            f"the features have the shape {vectors.shape} and the tags {given.shape}; give two tables, one item a row"
        )
    if (broken := ~np.isfinite(vectors).all(axis=1)).any():
        raise ValueError(f"row {broken.argmax()} of the features is not finite; leave it out")
    if not ((given == 0) | (given == 1)).all():
        raise ValueError("the tags are not all 0 or 1; give a column for each tag, with 1 where an item has it")
    if not given.any():
        raise ValueError("no item has a tag; give some of them tags")
    return vectors, given.astype(bool)


def _check_sizes(items: int, tags: int, count: int, smallest: int, largest: int) -> None:
    if not 1 <= count <= min(items, MAX_GROUPS):
        raise ValueError(f"cannot make {count} groups of {items} items; ask for 1 to {min(items, MAX_GROUPS)}")
    if not 1 <= smallest <= items // count:
        raise ValueError(
            f"{items} items cannot make {count} groups of at least {smallest}; "
            f"give a minimum size from 1 to {items // count}, or fewer groups"
        )
    if largest * count < items:
        raise ValueError(
            f"{items} items do not fit in {count} groups of at most {largest}; "
            f"give a maximum size of {-(-items // count)} or more, or more groups"
        )
    if items * count * (tags + count) > MAX_WORK:
        raise ValueError(
            f"{items:,} items * {count} groups * ({tags:,} tags + {count} groups) is over the limit of {MAX_WORK:,}; "
            "use fewer items, groups or tags"
        )
