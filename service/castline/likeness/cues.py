"""Cues: what describes a person within a scene besides their face, such as clothes and hair.

A cue is any vector whose cosine is high for one person. Each is calibrated on its own, by counting how close it comes
for one person and how close for two. So a cue that tells nothing, like the kit of one team, comes to count for nothing.
"""

from collections.abc import Sequence

import numpy as np

from castline.likeness.evidence import Array
from castline.messages import Track
from castline.messages.faces import unit
from castline.messages.shots import CUES
from castline.tuning import Cues

DISTANCES = np.geomspace(0.01, 1.0, 13)
"""The steps of `1 - cosine` at which pairs are counted."""
_STEPS = np.arange(len(DISTANCES))

Described = dict[str, Array]
"""By cue and length, such as `clothes:64`, since only vectors of one length can be compared."""


def of_track(track: Track) -> Described:
    return {f"{name}:{len(cue)}": unit(cue).astype(np.float32) for name in CUES if (cue := getattr(track, name))}


def added(first: Described, second: Described) -> Described:
    return first | second | {cue: first[cue] + second[cue] for cue in first.keys() & second.keys()}


def directions(described: Sequence[Described], cue: str) -> Array:
    """A unit row for each, or zeros for one that lacks the cue."""
    missing = np.zeros(int(cue.partition(":")[2]), np.float32)
    rows = np.array([each.get(cue, missing) for each in described])
    units: Array = rows / (np.sqrt(np.vecdot(rows, rows)) + np.float32(1e-9))[:, None]
    return units


def counted(counts: Array | None, same: Array, different: Array, limits: Cues) -> Array:
    """Add the cosines of pairs of one person and of two to a cue's counts. Older pairs fade, as programmes change."""
    fresh = np.array(
        [np.bincount(np.rint(_step_of(each)).astype(int), minlength=len(_STEPS)) for each in (same, different)]
    )
    if counts is None:
        return fresh.astype(np.float32)
    kept = np.exp(-fresh.sum(axis=1, keepdims=True) / limits.remembered_pairs)
    return np.asarray(kept * counts + fresh, np.float32)


def log_odds(counts: Array | None, cosines: Array, limits: Cues) -> Array:
    """How much likelier each cosine is for one person than for two.

    That is the log of how much more often one person comes at least so close, plus the same for at least so far.
    """
    typical = np.log([[limits.prior_same], [limits.prior_different]])
    prior = np.exp(-0.5 * ((np.log(DISTANCES) - typical) / limits.prior_spread) ** 2) + 0.02
    shares = prior * (limits.prior_pairs / prior.sum(axis=1, keepdims=True)) + (0 if counts is None else counts)
    shares /= shares.sum(axis=1, keepdims=True)
    closer = shares.cumsum(axis=1) - shares / 2
    same, different = np.log(closer * (1 - closer))
    by_step = np.clip(same - different, -limits.most, limits.most)
    return np.asarray(np.interp(_step_of(cosines), _STEPS, by_step), np.float32)


def _step_of(cosines: Array) -> Array:
    return np.interp(1 - cosines, DISTANCES, _STEPS).astype(np.float32)
