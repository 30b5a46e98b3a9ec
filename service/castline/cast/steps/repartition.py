"""Step 3, re-partition: runs C1C over a window, and makes the fewest changes that give the cast its answer."""

from collections import Counter, defaultdict

from castline.cast.rules.doubles import suspects_among
from castline.cast.rules.nodes import Nodes, gather
from castline.cast.rules.partition import LEFT_OUT, partition
from castline.cast.rules.refine import refine
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.cast.steps.reunite import reunite
from castline.cast.writer import Writer
from castline.likeness import calibration
from castline.likeness.evidence import Indices


def is_due(cast: Cast, name: str) -> bool:
    stream, size, limits = cast.streams[name], len(cast.window(name)), cast.tuning.windows
    waited, fullness = stream.clock - stream.partitioned_at, size / limits.appearances
    if cast.header.tracks > limits.settled_tracks and fullness >= 1:
        return stream.fresh_tracks > 0 and (fullness >= limits.settled_growth or waited >= limits.settled_seconds)
    return stream.fresh_tracks > (0 if waited >= limits.seconds else size // limits.fresh_share)


def repartition(cast: Cast, writer: Writer, stream: str) -> None:
    nodes = gather(cast, stream, cast.streams[stream].fresh_tracks)
    writer.arrivals.mark_partitioned(stream)
    if not (count := len(nodes.free)):
        return
    if calibration.is_due(cast.calibration, cast.header.tracks, cast.tuning):
        writer.calibrate(nodes.evidence[:count], nodes.apart[nodes.apart.max(axis=1) < count])
    labels = partition(nodes, cast.scale, len(cast.people))
    if labels.max() == LEFT_OUT:
        return
    people = _identify(writer, nodes, labels)
    _move(writer, nodes, refine(cast, nodes, labels, people), people)
    for first, second in suspects_among(cast, [key for key in people if key and cast.people[key].appearances]):
        reunite(cast, writer, first, second)


def _identify(writer: Writer, nodes: Nodes, labels: Indices) -> list[int]:
    """Each cluster's person: that of its anchors, which merge; else the one it overlaps most; else nobody yet."""
    people = [NOBODY] * (labels.max() + 1)
    anchors = defaultdict(list)
    for person, label in zip(nodes.anchored, labels[len(nodes.free) :].tolist(), strict=True):
        anchors[label].append(person)
    for label, anchored in anchors.items():
        people[label] = writer.merge(anchored)
    taken = {NOBODY, *people}
    overlaps = Counter(zip(labels.tolist(), (appearance.person for appearance in nodes.free), strict=False))
    for (label, person), _ in overlaps.most_common():
        if label != LEFT_OUT and people[label] == NOBODY and person not in taken:
            people[label] = person
            taken.add(person)
    return people


def _move(writer: Writer, nodes: Nodes, labels: Indices, people: list[int]) -> None:
    for appearance, label in zip(nodes.free, labels.tolist(), strict=False):
        if label != LEFT_OUT and people[label] == NOBODY:
            people[label] = writer.found()
        writer.assign(appearance, NOBODY if label == LEFT_OUT else people[label])
