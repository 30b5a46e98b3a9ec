"""How likely an appearance is to have the right person. It is a logistic regression, which `scripts/tune` fits."""

import math
from operator import mul

from castline.cast.state import Cast
from castline.cast.state.records import Appearance
from castline.likeness.evidence import mean_quality

CERTAIN = 1.0
"""What an analyst's word gives. The engine's own confidence stays under it."""


def features(cast: Cast, appearance: Appearance, score: float, rival: float) -> tuple[float, ...]:
    """`score` is for its own person, and `rival` the best for anyone else. Either is minus infinity for no one."""
    person, limits = cast.people[appearance.person], cast.tuning.confidence
    most = limits.most_score
    score = 0.0 if score < 0 else score if score < most else most
    rival = -most if rival < -most else rival if rival < most else most
    return (
        1.0,
        score,
        rival,
        rival * (rival > 0),
        appearance.quality,
        mean_quality(person.evidence),  # Someone known only by poor faces is often a second part of another.
        math.log(min(person.appearances, limits.most_appearances)),
        cast.calibration.stranger_cosine,
        appearance.quality if appearance.cues else 0.0,
    )


def confidence_of(cast: Cast, appearance: Appearance, score: float, rival: float) -> float:
    """In whole hundredths, from 0.01 to 0.99."""
    log_odds = sum(map(mul, cast.tuning.confidence.weights, features(cast, appearance, score, rival)))
    return min(max(round(1 / (1 + math.exp(-log_odds)), 2), 0.01), 0.99)


def is_news(cast: Cast, published: float | None, confidence: float) -> bool:
    """Whether a confidence has changed by enough to publish it again."""
    limits = cast.tuning.confidence
    if published is None or (published < limits.sure) != (confidence < limits.sure):
        return published is None or abs(confidence - published) >= limits.least_crossing
    return abs(confidence - published) >= limits.least_change
