from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from castline.vision.faces.sightings import Sighting
from castline.vision.faces.track import Tracker
from castline.vision.pictures.pieces import Sample


def sightings(*places):
    """Five samples a second, with a face a tenth of the frame wide at each of a sample's places."""
    samples = [Sample(None, None, 25, n / 5, (n + 1) / 5) for n in range(len(places))]
    return [
        [Sighting(sample, np.array([left, 0.4, 0.1, 0.2]), 0.9, None, 0.9) for left in lefts]
        for sample, lefts in zip(samples, places, strict=True)
    ]


def test_neighbours_keep_their_own_runs_as_they_move():
    runs = Tracker().runs(sightings([0.1, 0.2], [0.23, 0.13], [0.16, 0.26]))
    assert [[face.box[0] for face in run.sightings] for run in runs] == [[0.1, 0.13, 0.16], [0.2, 0.23, 0.26]]


def test_a_short_gap_is_linked_and_a_long_one_is_not():
    first, second, third = Tracker().runs(sightings([0.1], [], [], [0.1], [], [], [], [0.1]))
    assert (first.after, second.after, third.after) == (None, first.sightings[0], None)


@given(st.lists(st.lists(st.floats(0, 0.4), max_size=4), min_size=1, max_size=12), st.integers(0, 12))
def test_runs_overlap_exactly_when_they_share_a_frame(places, boundary):
    samples, tracker = sightings(*places), Tracker()
    runs = tracker.runs(samples[:boundary]) + tracker.runs(samples[boundary:])
    assert sorted(id(face) for run in runs for face in run.sightings) == sorted(id(f) for s in samples for f in s)
    for a, b in combinations(([face.sample for face in run.sightings] for run in runs), 2):
        together = {sample.start for sample in a} & {sample.start for sample in b}
        assert (a[0].start < b[-1].end and b[0].start < a[-1].end) == bool(together)
    linked = [run for run in runs if run.after]
    assert len({run.after for run in linked}) == len(linked)
    assert all(run.after.sample.end <= run.sightings[0].sample.start for run in linked)
