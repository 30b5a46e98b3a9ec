"""Step 3, reconcile: turns a window's new partition into the fewest changes to the people that exist."""

from collections import Counter, defaultdict

from castline.cast.evidence import Indices
from castline.cast.nodes import Nodes, gather
from castline.cast.partition import LEFT_OUT, partition
from castline.cast.records import NOBODY
from castline.cast.refine import refine
from castline.cast.roster import Roster
from castline.cast.twins import reunite_among


def repartition(roster: Roster, stream: str, fresh: int) -> None:
    nodes = gather(roster, stream, fresh)
    if not (count := len(nodes.free)):
        return
    if roster.calibration.due():
        roster.calibration.fit(nodes.evidence[:count], nodes.apart[nodes.apart.max(axis=1) < count])
    labels = partition(nodes, roster.calibration)
    if labels.max() == LEFT_OUT:
        return
    people = _identify(roster, nodes, labels)
    _move(roster, nodes, refine(roster, nodes, labels, people), people)
    reunite_among(roster, [person for person in people if person and roster.state.people[person].appearances])


def _identify(roster: Roster, nodes: Nodes, labels: Indices) -> list[int]:
    """Each cluster's person: that of its anchors, which merge; else the one it overlaps most; else nobody yet."""
    people = [NOBODY] * (labels.max() + 1)
    anchors = defaultdict(list)
    for person, label in zip(nodes.anchored, labels[len(nodes.free) :].tolist(), strict=True):
        anchors[label].append(person)
    for label, anchored in anchors.items():
        people[label] = roster.merge(anchored)
    taken = {NOBODY, *people}
    overlaps = Counter(zip(labels.tolist(), (appearance.person for appearance in nodes.free), strict=False))
    for (label, person), _ in overlaps.most_common():
        if label != LEFT_OUT and people[label] == NOBODY and person not in taken:
            people[label] = person
            taken.add(person)
    return people


def _move(roster: Roster, nodes: Nodes, labels: Indices, people: list[int]) -> None:
    for appearance, label in zip(nodes.free, labels.tolist(), strict=False):
        if label != LEFT_OUT and people[label] == NOBODY:
            people[label] = roster.found()
        roster.assign(appearance, NOBODY if label == LEFT_OUT else people[label])
