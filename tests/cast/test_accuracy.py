"""The engine on the labelled streams, by their own scorer."""

import pytest

from tests.cast import peers, variations
from tests.cast.recordings import labelled_streams
from tests.cast.scored import engine_score, mean, peer_score
from tests.shared import FAMILIES, streams

pytestmark = pytest.mark.usefixtures("shared")

TARGETS = {
    "lfw": {"f": 0.965, "live_f": 0.93, "cast_f1": 0.89},
    "cfp": {"f": 0.78, "live_f": 0.69, "cast_f1": 0.60},
    "friends": {"f": 0.83, "live_f": 0.74, "cast_f1": 0.90},
}


@pytest.mark.parametrize("family", FAMILIES)
def test_it_is_right_and_calm(family):
    scores = [engine_score(stream) for stream in streams(family)]
    for figure, target in TARGETS[family].items():
        assert mean(scores, figure) >= target, figure
    assert mean(scores, "violations") == 0
    assert mean(scores, "relabels_per_track") <= 0.35


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("peer", [peers.immich, peers.greedy_centroids, peers.average_linkage])
def test_it_is_ahead_of_its_peers(family, peer):
    theirs = mean([peer_score(stream, peer) for stream in streams(family)], "f")
    assert mean([engine_score(stream) for stream in streams(family)], "f") > theirs


def test_a_stream_in_pieces_scores_like_the_whole(shared):
    pieced = sorted((shared / "streams" / "pieced").glob("*.jsonl"))
    assert pieced
    for stream in pieced:
        assert engine_score(stream)["f"] == pytest.approx(engine_score(shared / "streams" / stream.name)["f"], abs=0.04)


@pytest.mark.parametrize(("family", "target"), [("lfw", 0.91), ("friends", 0.74)])
def test_another_embedder_needs_no_tuning(family, target):
    scores = [engine_score(stream, variations.with_unknown_model) for stream in streams(family, "dlib")]
    assert mean(scores, "f") >= target
    assert mean(scores, "violations") == 0


@pytest.mark.parametrize(
    "variation",
    [variations.without_quality, variations.one_face_at_a_time, variations.with_wrong_links, variations.out_of_order],
)
def test_harder_forms_of_a_stream_cost_little(variation):
    scores = [engine_score(stream, variation) for stream in streams("lfw")[1::3]]
    assert mean(scores, "f") >= 0.95


@pytest.mark.parametrize("family", FAMILIES)
def test_sure_appearances_are_right_and_hold_most_of_the_screen_time(family):
    verdicts = [verdict for recording in labelled_streams()[family] for verdict in recording.played().verdicts]
    sure = [verdict for verdict in verdicts if verdict.confidence >= 0.9]
    assert sum(verdict.is_right for verdict in sure) >= 0.97 * len(sure)
    assert sum(verdict.seconds for verdict in sure) > sum(verdict.seconds for verdict in verdicts) / 2
