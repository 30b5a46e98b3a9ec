from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from castline.clustering import overlapping_pairs


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 4)), max_size=15))
def test_the_sweep_finds_each_overlapping_pair_once(spans):
    start, end = [time for time, _ in spans], [time + length for time, length in spans]
    expected = [[a, b] for a, b in combinations(range(len(spans)), 2) if start[a] < end[b] and start[b] < end[a]]
    assert sorted(map(sorted, overlapping_pairs(start, end).tolist())) == expected


def test_one_long_span_over_many_short_ones_gives_one_pair_each():
    times = np.arange(200_000)
    assert len(overlapping_pairs([0, *times], [len(times), *(times + 1)])) == len(times)
