"""Step 3, re-partition: runs C1C over a window, and makes the fewest changes that give the cast its answer."""

import math
from collections import Counter, defaultdict

from castline.cast.rules.confidence import confidence_of, is_news
from castline.cast.rules.doubles import suspects_among
from castline.cast.rules.nodes import Nodes, gather, recount_cues
from castline.cast.rules.partition import LEFT_OUT, partition
from castline.cast.rules.refine import Verdict, refine
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.cast.steps.reunite import reunite
from castline.cast.writer import Writer
from castline.likeness import calibration
from castline.likeness.evidence import Indices


def is_due(cast: Cast, name: str) -> bool:
    """Effort goes where the doubt is. A stream of sure faces waits until its window has doubled."""
    stream, size, limits = cast.streams[name], len(cast.window(name)), cast.tuning.windows
    if not stream.fresh_tracks:
        return False
    if 2 * stream.fresh_tracks > size or size >= limits.most_growth * limits.appearances:
        return True
    waited = stream.clock - stream.partitioned_at
    needed = limits.doubt_share * size * math.sqrt(min(size / limits.young_appearances, 1))
    return stream.doubt * (1 + waited / limits.patience_seconds) >= needed


def repartition(cast: Cast, writer: Writer, stream: str) -> None:
    nodes = gather(cast, stream)
    writer.arrivals.mark_partitioned(stream)
    writer.observe(stream, recount_cues(cast, stream, nodes))
    if not (count := len(nodes.free)):
        return
    if calibration.is_due(cast.calibration, cast.header.tracks, cast.tuning):
        writer.calibrate(nodes.evidence[:count], nodes.apart[nodes.apart.max(axis=1) < count])
    cue_odds = nodes.scene.cue_odds(cast, stream) if nodes.scene.cosines else None
    labels = partition(cast, nodes, cue_odds)
    if labels.max() == LEFT_OUT:
        return
    people = _identify(writer, nodes, labels)
    _move(cast, writer, nodes, refine(cast, nodes, labels, people, cue_odds), people)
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


def _move(cast: Cast, writer: Writer, nodes: Nodes, verdict: Verdict, people: list[int]) -> None:
    for appearance, label in zip(nodes.free, verdict.labels.tolist(), strict=True):
        if label != LEFT_OUT and people[label] == NOBODY:
            people[label] = writer.found()
        writer.assign(appearance, NOBODY if label == LEFT_OUT else people[label])
    for node, score, rival in verdict.reviewed:
        if (appearance := nodes.free[node]).person:
            confidence = confidence_of(cast, appearance, score, rival)
            has_moved = appearance.person != cast.resolve(nodes.owners.item(node))
            if has_moved or is_news(cast, appearance.confidence, confidence):
                writer.rate(appearance, confidence)
