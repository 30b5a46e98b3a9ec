"""The linker on labelled faces."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest

from castline.vision import Video, Worker, load_pack
from tests.cast.recordings import labelled_streams
from tests.directory.linked import Linked, Told, cut_in_two, gallery, network
from tests.shared import scorer
from tests.vision.variants import H264, encode

pytestmark = pytest.mark.usefixtures("shared")

HALF_OF_DINNER = 41


def test_the_network_is_linked_and_named():
    linked = Linked(network(), before=gallery())
    figures = linked.network_figures()
    assert not any(outcome.refused for outcome in linked.outcomes)
    assert figures["link_precision"] >= 0.97
    assert figures["link_recall"] >= 0.72
    assert figures["name_precision"] >= 0.98
    assert figures["name_recall"] >= 0.83


@pytest.mark.parametrize(("family", "recall"), [("lfw", 0.8), ("lfw, dlib", 0.6), ("cfp", 0.5)])
def test_an_episode_in_two_casts_is_linked(family, recall):
    episode = labelled_streams()[family][-1]
    figures = Linked(cut_in_two(episode.shots)).link_figures(episode.marks)
    assert figures[0] >= 0.95
    assert figures[1] >= recall


def test_a_family_in_two_videos_has_one_identity_each(shared, tmp_path):
    pack, shots, marks = load_pack(shared / "models"), [], []
    for start in 0, HALF_OF_DINNER:
        options = f"-t {HALF_OF_DINNER} {H264}"
        half = encode(shared / "videos" / "dinner.mp4", tmp_path / f"{start}.mp4", options, before=f"-ss {start}")
        seen = list(Worker(pack).shots(Video(str(half)), stream=f"from-{start}"))
        tracks = {track.id: track.model_dump() for shot in seen for track in shot.tracks}
        marks += [
            (scorer()["track_at"](mark | {"time": time}, tracks), mark["label"])
            for mark in scorer()["read_table"](shared / "videos" / "dinner.faces.csv")
            if 0 <= (time := float(mark["time"]) - start) < HALF_OF_DINNER
        ]
        shots += seen
    linked = Linked(told := Told(shots))
    shown = defaultdict(Counter)
    for track, label in marks:
        if (person := told.people.get(track)) in linked.people and linked.people[person].listed:
            shown[person][label] += 1
    main = told.labels(marks)
    # A cast may take two of the family for one person, which no link can mend. It depends on the encoder's build.
    assert len({main[person] for person in shown}) >= 5
    mixed = {person for person, labels in shown.items() if max(labels.values()) < 2 / 3 * labels.total()}
    assert len(mixed) <= 1
    for first, second in combinations(shown, 2):
        if linked.identity_of(first) == linked.identity_of(second):
            assert shown[first] & shown[second]
        elif mixed.isdisjoint([first, second]):
            assert main[first] != main[second]
