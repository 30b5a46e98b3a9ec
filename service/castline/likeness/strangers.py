"""Settles how alike strangers are under a cast's embedder, by plain cosine.

Under most models strangers are far apart. A cast in which every face is close has two readings: a model under which
everyone is close, or one person alone, perhaps beside their own picture. Only the first has groups of faces that
are much closer still.
"""

import numpy as np

from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices
from castline.tuning import Embedder, Tuning


def judge_strangers(verdict: str, cosine: float, evidence: Array, apart: Indices, tuning: Tuning) -> tuple[str, float]:
    """Revise what strangers are (`far`, `close`, `unseen` or `unknown`) and their typical cosine."""
    means = evidence / evidence[:, WEIGHT:]
    opposed = np.vecdot(means[apart[:, 0], :QUALITY], means[apart[:, 1], :QUALITY])
    if verdict != "far":
        clear = means[means[:, QUALITY] >= tuning.quality.clear, :QUALITY]
        verdict, cosine = _classify(clear @ clear.T, opposed, verdict, cosine, tuning.embedder)
    if verdict == "far":
        opposed = opposed[opposed < tuning.embedder.far_cosine + cosine]  # A closer pair is one person shown twice.
    return verdict, float(np.median(opposed)) if verdict in ("far", "close") and len(opposed) else cosine


def _classify(cosines: Array, opposed: Array, verdict: str, cosine: float, embedder: Embedder) -> tuple[str, float]:
    if len(cosines) < embedder.far_faces:
        return verdict, cosine
    if (np.quantile(cosines, 0.25, axis=1) < embedder.far_cosine).sum() >= max(embedder.far_faces, len(cosines) // 20):
        return "far", min(cosine, embedder.far_cosine)
    if verdict == "close":
        return verdict, cosine
    strangers = float(np.median(opposed) if len(opposed) else np.quantile(cosines, 0.25))
    if strangers > embedder.identical:
        return "unseen", cosine
    group_sizes = (1 - cosines < embedder.much_closer * (1 - strangers)).sum(axis=1)
    if np.mean(group_sizes > 1) >= 0.25 and (len(opposed) or _are_several_people(group_sizes, strangers, embedder)):
        return "close", strangers
    return "unseen" if len(cosines) >= embedder.enough_faces else verdict, cosine


def _are_several_people(group_sizes: Indices, strangers: float, embedder: Embedder) -> bool:
    groups = (1 / group_sizes[group_sizes > 2]).sum()
    are_large = group_sizes.mean() > 0.05 * len(group_sizes) + 1
    return strangers > embedder.close_cosine and are_large and groups >= embedder.several_people
