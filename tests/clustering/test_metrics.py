import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from castline.clustering import b_cubed, nmi, wcp

rows = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=30)


@given(rows.filter(lambda rows: any(weight for *_, weight in rows)))
def test_the_scores_follow_their_definitions_with_weights_as_repeats(rows):
    weighted = tuple(zip(*rows, strict=True))
    truth, clusters = (np.repeat(column, weighted[2]) for column in weighted[:2])
    same_label, same_cluster = truth[:, None] == truth, clusters[:, None] == clusters
    precision, recall = (
        ((same_label & same_cluster).sum(1) / same.sum(1)).mean() for same in (same_cluster, same_label)
    )

    assert wcp(*weighted) == pytest.approx(contingency_matrix(truth, clusters).max(axis=0).sum() / len(truth))
    assert nmi(*weighted) == pytest.approx(normalized_mutual_info_score(truth, clusters), abs=1e-9)
    assert b_cubed(*weighted) == pytest.approx((precision, recall, 2 / (1 / precision + 1 / recall)))


def test_many_clusters_need_no_full_table():
    labels = np.arange(200_000)
    assert nmi(labels, labels[::-1]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(([1, 2], [1]), "differ in shape"), (([], []), "nothing to score"), (([1, 2], [1, 2], [2, -1]), "negative")],
)
def test_bad_arguments_are_explained(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        wcp(*arguments)
