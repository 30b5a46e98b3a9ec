"""Reads a channel's appearances, and shares each subject's time out among them so that no moment counts twice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from castline.archive.queries.network import Network
from castline.archive.queries.reading import FOREVER
from castline.archive.reports.choices import Channel
from castline.archive.reports.question import Question
from castline.archive.reports.subjects import Subject, Subjects
from castline.archive.rows import Appearance, only_as_stills
from castline.archive.spans import Spans, united, without

AT_ONCE = 50
"""So many searches share one query."""


class Search(NamedTuple):
    start: int
    stop: int
    people: Collection[int] | None = None
    """None for everyone."""


class Share(NamedTuple):
    appearance: Appearance
    subject: Subject
    present: Spans
    """When it stands for its subject. An appearance of no length does for a millisecond."""
    counted: Spans
    """The part of that which no earlier appearance of the same person has taken."""


class Record:
    """One channel's appearances of those who count."""

    def __init__(self, network: Network, question: Question, channel: Channel) -> None:
        self._network, self._query, self._streams = network, question.query, channel.streams
        self._everyone = question.people
        self._longest = max(reading.longest for reading, _ in channel.feeds)
        self.subjects = Subjects(network, question)

    def shares(self, searches: Sequence[Search]) -> list[Share]:
        """Of all of each appearance that reaches into a search."""
        found = list(self._read(searches))
        wanted = {each.key: each for _, each in found}
        # What overlaps the parts that lie outside the searches has a claim on them too.
        beyond = united(
            (each.start, each.stop + 1)
            for search, each in found
            if each.start < search.start or each.stop >= search.stop
        )
        neighbours = {each.key: each for _, each in self._read([Search(*span) for span in beyond])}
        theirs = defaultdict(list)
        for each in (neighbours | wanted).values():
            theirs[self.subjects.of_person[each.person]].append(each)
        stills = self._query.stills
        return [
            share
            for subject, own in theirs.items()
            for run in _overlapping(own)
            for share in _shared_out(subject, run, stills=stills)
            if share.appearance.key in wanted
        ]

    def _read(self, searches: Sequence[Search]) -> Iterator[tuple[Search, Appearance]]:
        for first in range(0, len(searches), AT_ONCE):
            some, selects, values = searches[first : first + AT_ONCE], [], dict[str, object]()
            for n, (start, stop, people) in enumerate(some):
                people = self._everyone if people is None else people
                whose = "stream IN :streams" if people is None else f"person IN :people{n} AND stream + 0 IN :streams"
                selects.append(
                    f"SELECT {n}, {Appearance.COLUMNS} FROM appearances WHERE {whose} "
                    f"AND stop BETWEEN :start{n} AND :beyond{n} AND start + 0 < :stop{n}"
                    + " AND confidence >= :least"
                    * bool(self._query.min_confidence)
                )
                values |= {f"start{n}": start, f"stop{n}": stop, f"beyond{n}": stop + self._longest}
                values |= {} if people is None else {f"people{n}": list(people)}
            least = self._query.min_confidence
            rows = self._network.rows(" UNION ALL ".join(selects), streams=self._streams, least=least, **values)
            self.subjects.meet(row[2] for row in rows)
            yield from ((some[row[0]], Appearance.of(row[1:])) for row in rows if row[2] in self.subjects.of_person)


def in_order(appearance: Appearance) -> tuple[int, int]:
    return appearance.start, appearance.key


def _overlapping(appearances: Iterable[Appearance]) -> Iterator[list[Appearance]]:
    """The runs of those that may overlap one another."""
    run, reach = list[Appearance](), -FOREVER
    for each in sorted(appearances, key=in_order):
        start, stop = each.start, each.stop
        if run and start >= reach:
            yield run
            run = []
        run.append(each)
        reach = max(reach, stop, start + 1)
    yield run


def _shared_out(subject: Subject, appearances: list[Appearance], *, stills: bool) -> Iterator[Share]:
    """A moment goes to the subject's first person who has it, and then to their earliest appearance."""
    first, *others = appearances
    if not (others or first.stills) and len(first.spans) == 1 and first.start < first.stop:  # As most are.
        yield Share(first, subject, first.spans, first.spans)
        return
    of_others: Spans = []
    for _, group in groupby(sorted(appearances, key=lambda each: each.person), key=lambda each: each.person):
        own, taken = list(group), of_others
        left_out = of_others if stills else united([*of_others, *only_as_stills(own)])
        for each in own:
            visible = united((start, max(stop, start + 1)) for start, stop in each.spans)
            counted = list(without(each.spans if stills else each.in_person, taken))
            yield Share(each, subject, list(without(visible, left_out)), counted)
            taken = united([*taken, *counted])
        of_others = taken
