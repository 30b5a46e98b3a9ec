"""Plays labelled shots through a cast each and a directory, and scores the identities."""

import runpy
import sys
from collections import Counter, defaultdict
from functools import cache
from unittest.mock import patch

from castline.cast import Engine
from castline.directory import Directory
from castline.messages.directory import EnrolIdentity
from tests.cast.scored import shots_of
from tests.shared import SHARED, scorer

NETWORK = SHARED / "network"


class Told:
    """What the casts of some shots tell the directory, and whom they give each track."""

    def __init__(self, shots):
        engines, self.bulletins = {}, []
        for shot in shots:
            if shot.cast_name not in engines:
                engines[shot.cast_name] = Engine(shot.cast_name)
            engines[shot.cast_name].handle(shot)
            self.bulletins += engines[shot.cast_name].take_bulletins()
        self.people = {
            track: (cast, person) for cast, engine in engines.items() for track, person in engine.assignments().items()
        }

    def labels(self, marks):
        """The commonest label of each person's marked tracks."""
        counts = defaultdict(Counter)
        for track, label in marks:
            if track and self.people[track][1]:
                counts[self.people[track]][label] += 1
        return {person: count.most_common(1)[0][0] for person, count in counts.items()}


class Linked:
    def __init__(self, told, before=(), after=(), casts=None):
        self.told, self.directory = told, Directory()
        self.outcomes = [self.directory.correct(each, 0) for each in before]
        for bulletin in told.bulletins:
            if casts is None or bulletin.cast in casts:
                self.directory.hear(bulletin, 1, 0)
        self.outcomes += [self.directory.correct(each, 0) for each in after]
        changes = self.directory.checkpoint()
        self.identities = {key: each for key, each in changes.identities.items() if each}
        self.members = {each.key: each for each in changes.members.values() if each}
        self.people = {(each.cast, each.person): each for each in self.members.values() if not each.photo}

    def network_figures(self):
        rows = [
            {"cast": cast, "person": person, "identity": each.identity, "name": self.identities[each.identity].name}
            for (cast, person), each in self.people.items()
        ]
        return _network_scorer()["score_network"](NETWORK, self.told.people, rows)

    def link_figures(self, marks):
        """Precision and recall. A track takes its person's commonest label, so a cast's own mistakes do not count."""
        score, labels = _network_scorer(), self.told.labels(marks)
        people = [self.told.people[track] for track, _ in marks if track and self.told.people[track] in labels]
        seen = [score["Seen"](each[0], labels[each], self.identity_of(each), "") for each in people]
        return score["agreement"](seen, "identity", "label"), score["agreement"](seen, "label", "identity")

    def identity_of(self, person):
        return self.people[person].identity if person in self.people else person


@cache
def network():
    return Told(shots_of(NETWORK / "shots.jsonl"))


def network_marks():
    return [(row["track"], row["label"]) for row in scorer()["read_table"](NETWORK / "truth.csv")]


def gallery():
    return [
        EnrolIdentity(
            id=f"enrol-{number}",
            by="test",
            at=0,
            name=entry["name"],
            model=entry["model"],
            photos=[{"id": f"photo-{number}", "embedding": entry["embedding"]}],
        )
        for number, entry in enumerate(scorer()["read_lines"](NETWORK / "gallery.jsonl"))
    ]


def cut_in_two(shots):
    return Told(
        shot.model_copy(update={"cast": "early" if number < len(shots) // 2 else "late"})
        for number, shot in enumerate(shots)
    )


@cache
def _network_scorer():
    with patch.object(sys, "path", [str(SHARED / "eval"), *sys.path]):
        return runpy.run_path(str(SHARED / "eval" / "score_network.py"))
