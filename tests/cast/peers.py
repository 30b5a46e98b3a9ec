"""Other ways to cluster the same tracks, written from their projects' descriptions.

Each takes the tracks in order of arrival and gives a label for each, or None. Their settings are the best for the
MobileFaceNet streams.
"""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from castline.clustering import unit_rows


def average_linkage(tracks, floor=0.25):
    """Offline, as in pyannote-video."""
    return fcluster(linkage(_vectors(tracks), "average", "cosine"), 1 - floor, "distance").tolist()


def hdbscan(tracks, smallest=10):
    """Offline, from scikit-learn."""
    from sklearn.cluster import HDBSCAN

    labels = HDBSCAN(min_cluster_size=smallest, copy=True).fit_predict(_vectors(tracks))
    return [None if label < 0 else label for label in labels.tolist()]


def immich(tracks, floor=0.5, core=3):
    """A face takes the person of its nearest match that has one. Enough matches with none found a person."""
    vectors, labels = _vectors(tracks), []
    for number, vector in enumerate(vectors):
        cosines = vectors[:number] @ vector
        matches = [other for other in np.argsort(-cosines).tolist() if cosines[other] >= floor]
        label = next((labels[other] for other in matches if labels[other] is not None), None)
        labels.append(number if label is None and len(matches) + 1 >= core else label)
        for other in matches:
            labels[other] = labels[number] if labels[other] is None else labels[other]
    return labels


def greedy_centroids(tracks, floor=0.3):
    """As in COFC: a track joins the nearest centroid that is not on screen with it, or founds one."""
    sums, spans, labels = [], defaultdict(list), []
    for track, vector in zip(tracks, _vectors(tracks), strict=True):
        cosines = unit_rows(np.array(sums)) @ vector if sums else []
        allowed = [
            (cosine, label)
            for label, cosine in enumerate(cosines)
            if cosine >= floor and not any(start < track.end and track.start < end for start, end in spans[label])
        ]
        if not allowed:
            sums.append(np.zeros_like(vector))
        label = max(allowed)[1] if allowed else len(sums) - 1
        sums[label] += vector
        spans[label].append((track.start, track.end))
        labels.append(label)
    return labels


def _vectors(tracks):
    return unit_rows(np.array([track.embedding for track in tracks]))
