"""Settles how alike strangers are under a cast's embedder, by plain cosine.

Under most models strangers are far apart. A cast in which every face is close has two readings: a model under which
everyone is close, or one person alone, perhaps beside their own picture. Only the first has groups of faces that
are much closer still.
"""

import numpy as np

from castline.cast.evidence import CLEAR, QUALITY, WEIGHT, Array, Indices
from castline.cast.records import Scale

PRIOR_KINSHIP = 0.05
SPREAD_MODELS = ("sface", "mobilefacenet")
"""The models under which strangers are known to be far apart."""
FAR_APART, FAR_FACES = 0.5, 3
"""So many faces with a median cosine under this show that strangers are far apart."""
MUCH_CLOSER = 0.5
"""As a share of strangers' distance."""
IDENTICAL = 0.999
ENOUGH_FACES = 24
"""If so many faces form no groups, they are one person."""
CLOSE_MODEL, SEVERAL_PEOPLE = 0.75, 3.5
"""With no cannot-links, groups are taken for people only above this cosine and from this count."""


def fit_kinship(scale: Scale, evidence: Array, apart: Indices) -> None:
    """Learn from a window's appearances, and the pairs of them that are cannot-linked."""
    means = evidence / evidence[:, WEIGHT:]
    opposed = np.vecdot(means[apart[:, 0], :QUALITY], means[apart[:, 1], :QUALITY])
    if scale.strangers_are != "far":
        clear = means[means[:, QUALITY] >= CLEAR, :QUALITY]
        _classify(scale, clear @ clear.T, opposed)
    if scale.strangers_are == "far":
        opposed = opposed[opposed < FAR_APART + scale.kinship]  # A closer pair is one person shown twice.
    if scale.strangers_are in ("far", "close") and len(opposed):
        scale.kinship = float(np.median(opposed))


def _classify(scale: Scale, cosines: Array, opposed: Array) -> None:
    if len(cosines) < FAR_FACES:
        return
    if (np.quantile(cosines, 0.25, axis=1) < FAR_APART).sum() >= max(FAR_FACES, len(cosines) // 20):
        scale.strangers_are = "far"
        scale.kinship = min(scale.kinship, FAR_APART)
    elif scale.strangers_are != "close":
        strangers = float(np.median(opposed) if len(opposed) else np.quantile(cosines, 0.25))
        sizes = (1 - cosines < MUCH_CLOSER * (1 - strangers)).sum(axis=1)
        if strangers > IDENTICAL:
            scale.strangers_are = "unseen"
        elif np.mean(sizes > 1) >= 0.25 and (len(opposed) or _several_people(sizes, strangers)):
            scale.strangers_are, scale.kinship = "close", strangers
        elif len(cosines) >= ENOUGH_FACES:
            scale.strangers_are = "unseen"


def _several_people(sizes: Indices, strangers: float) -> bool:
    """`sizes` holds the size of each face's group."""
    grouped = sizes[sizes > 2]
    return strangers > CLOSE_MODEL and sizes.mean() > 0.05 * len(sizes) + 1 and (1 / grouped).sum() >= SEVERAL_PEOPLE
