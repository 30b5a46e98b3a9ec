"""Whether faces that are said to be one person are plainly not."""

import numpy as np

from castline.likeness.evidence import Array, mean_quality
from castline.likeness.scale import Scale


def are_two_people(scale: Scale, first: Array, second: Array) -> bool:
    """Only clear faces can tell."""
    if min(mean_quality(first), mean_quality(second)) < scale.tuning.quality.clear or scale.plainly_alike(
        first, second
    ):
        return False
    faces = scale.project(np.array([first, second]))
    return float(faces[0] @ faces[1]) < scale.level(scale.tuning.links.switched_match)


def show_several_people(scale: Scale, rows: Array) -> bool:
    """Whether one of these faces is no more like the others than a stranger would be."""
    if len(rows) < 2:
        return False
    faces, others = scale.project(rows), scale.project(rows.sum(axis=0) - rows)
    return bool(np.vecdot(faces, others).min() < scale.level(scale.tuning.links.switched_match))
