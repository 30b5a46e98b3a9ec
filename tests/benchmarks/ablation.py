"""The C1C paper's ablation: each kind of constraint off and on, with the true number of people."""

import csv
from itertools import pairwise

import numpy as np

from castline.clustering import b_cubed, must_link_components, nmi, wcp
from castline.messages import numbered_lines, open_lines, parse_shot
from castline.offline import RecordedCast
from tests.shared import FAMILIES, SHARED, streams, truth_of

METHODS = {
    "FINCH": {"must_links": False, "cannot_links": False},
    "must-links only": {"must_links": True, "cannot_links": False},
    "cannot-links only": {"must_links": False, "cannot_links": True},
    "C1C": {"must_links": True, "cannot_links": True},
}
DRAWN_SHARE = 0.2
SEEDS = range(5)


class Labelled:
    """A stream with a label for every track. The pieces of a track take the label of its first piece."""

    def __init__(self, path):
        self.shots = [parse_shot(line) for _, line in numbered_lines(open_lines(path))]
        self.frames = {track.id: track.frames for shot in self.shots for track in shot.tracks}
        self.tracks = list(self.frames)
        row = {track: number for number, track in enumerate(self.tracks)}
        whole = must_link_components(len(row), [(row[a], row[b]) for shot in self.shots for a, b in shot.must_link])
        with truth_of(path).open() as table:
            label = {whole[row[line["track"]]]: line["label"] for line in csv.DictReader(table)}
        self.truth = [label[number] for number in whole]

    def drawn_links(self, seed):
        """Link a share of the tracks to their person's previous track, as a tracker that sees across cuts might."""
        by_person = np.argsort(self.truth, kind="stable")
        links = [(self.tracks[a], self.tracks[b]) for a, b in pairwise(by_person) if self.truth[a] == self.truth[b]]
        random = np.random.default_rng(seed)
        return [link for link in links if random.random() < DRAWN_SHARE]

    def scores(self, method, more_must_links=(), count_given=True):
        cast = RecordedCast("ablation")
        for shot in [*self.shots, self.shots[-1].model_copy(update={"must_link": more_must_links})]:
            cast.add(shot)
        people = cast.cluster(len(set(self.truth)) if count_given else None, **METHODS[method]).of_track
        found, frames = [people[track] for track in self.tracks], list(self.frames.values())
        return wcp(self.truth, found, frames), nmi(self.truth, found, frames), b_cubed(self.truth, found).f


def table(title, groups, methods, runs):
    print(f"\n{title} (WCP / NMI / B-cubed F)\n")
    print(f"| method | {' | '.join(groups)} |\n|{' --- |' * (len(groups) + 1)}")
    for method in methods:
        means = (np.mean([run for one in group for run in runs(one, method)], axis=0) for group in groups.values())
        print(f"| {method} | {' | '.join(' / '.join(f'{score:.3f}' for score in mean) for mean in means)} |")


def main():
    families = {family: [Labelled(path) for path in streams(family)] for family in FAMILIES}
    whole = families | {"dlib": [Labelled(path) for family in FAMILIES for path in streams(family, "dlib")]}
    pieced = {path.stem.rpartition(".")[0]: [Labelled(path)] for path in sorted(SHARED.glob("streams/pieced/*.jsonl"))}

    table("Whole tracks", whole, ("FINCH", "C1C"), lambda one, method: [one.scores(method)])
    table("Tracks in pieces", pieced, METHODS, lambda one, method: [one.scores(method)])
    table(
        "Must-links drawn from the labels",
        families,
        METHODS,
        lambda one, method: [one.scores(method, one.drawn_links(seed)) for seed in SEEDS],
    )
    table("No count given", whole, ("FINCH", "C1C"), lambda one, method: [one.scores(method, count_given=False)])


if __name__ == "__main__":
    main()
