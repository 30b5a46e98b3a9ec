"""Looks: the few ways in which a person has appeared, such as frontal, in profile, or in one studio's light."""

import numpy as np

from castline.likeness.evidence import WEIGHT, Array
from castline.likeness.scale import Scale


def folded(scale: Scale, looks: Array, more: Array) -> Array:
    """Add rows of evidence to a person's looks, joining the closest until all are distinct and few enough."""
    looks, limits = np.concatenate([looks, more]), scale.tuning.looks
    if len(looks) == 1:
        return looks
    faces = scale.project(looks)
    similarities = faces @ faces.T
    np.fill_diagonal(similarities, -np.inf)
    kept = np.ones(len(looks), bool)
    same_look = scale.level(limits.same_match)
    for count in range(len(looks), 1, -1):
        first, second = divmod(int(similarities.argmax()), len(looks))
        if count <= limits.most and similarities[first, second] < same_look:
            break
        looks[first] += looks[second]
        looks[first] *= min(1.0, limits.most_weight / looks[first, WEIGHT])
        similarities[first] = similarities[:, first] = (similarities[first] + similarities[second]) / 2
        similarities[second] = similarities[:, second] = -np.inf
        kept[second] = False
    return looks[kept]
