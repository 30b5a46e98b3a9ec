"""Adds up one channel's airtime: whole hours from the totals, and the rest from the record.

The totals are by person, and know nothing of confidence. So the record is also read for an hour in which two people of
one identity were seen, for one with a still that is to be left out, and for all of a range with a least confidence.
"""

from collections import defaultdict
from collections.abc import Iterator, Sized
from dataclasses import dataclass
from itertools import groupby

from castline.archive.queries.network import Network
from castline.archive.reports.choices import Channel
from castline.archive.reports.question import Question
from castline.archive.reports.shares import AT_ONCE, Record, Search, Share
from castline.archive.reports.stretches import Stretch, When, days_on_air, stretches_of, touching
from castline.archive.reports.subjects import Subject, Who
from castline.archive.spans import HOUR, Spans, clipped, length, periods_of, united, without
from castline.errors import InvalidError
from castline.messages.airtime import MAX_ROWS

BATCH_MS = 12 * HOUR
"""About so much of a channel's record is in memory at once."""


@dataclass(slots=True)
class Figures:
    time: int = 0
    appearances: int = 0

    def add(self, time: int, appearances: int) -> None:
        self.time += time
        self.appearances += appearances


def check_size(rows: Sized) -> None:
    if len(rows) > MAX_ROWS:
        raise InvalidError(
            f"this report has over {MAX_ROWS:,} rows; narrow its range or its channels, or group by less"
        )


class Tally:
    def __init__(self, network: Network, question: Question, channel: Channel) -> None:
        self._network, self._question, self._streams = network, question, channel.streams
        self._record = Record(network, question, channel)
        self._subjects = self._record.subjects
        days = days_on_air(network, channel, question.start, question.stop)
        self._stretches = stretches_of(network, question, channel, days)
        self._figures: defaultdict[tuple[Who, When], Figures] = defaultdict(Figures)
        self._recounted: defaultdict[Subject, set[int]] = defaultdict(set)
        """The whole hours in which the totals do not do for each subject."""

    def figures(self) -> dict[tuple[Who, When], Figures]:
        with_stills = self._add_totals()
        self._take_back_doubtful_totals(with_stills)
        added: dict[int, int] = {}  # The stop of each appearance that a later batch may find again, by its key.
        for searches in self._batches():
            added = {key: stop for key, stop in added.items() if stop >= searches[0].start}
            for share in self._record.shares(searches):
                if share.appearance.key not in added:
                    added[share.appearance.key] = share.appearance.stop
                    self._add(share)
            check_size(self._figures)
        return {cell: figures for cell, figures in self._figures.items() if figures.time or figures.appearances}

    def _whole_hours(self, stretch: Stretch) -> range:
        """Those that the totals may answer for."""
        if self._question.query.min_confidence:
            return range(0)
        return range(-(-stretch.start // HOUR), stretch.stop // HOUR)

    def _add_totals(self) -> set[int]:
        """Returns the people who were a still in them."""
        runs = [
            (stretch.when, *run)
            for stretch in self._stretches
            if (whole := self._whole_hours(stretch))
            for run in periods_of(whole.start, whole.stop)
            if run[1] < run[2]
        ]
        people, with_stills = self._question.people, set()
        for first in range(0, len(runs), AT_ONCE):
            some, selects, values = runs[first : first + AT_ONCE], [], dict[str, object]()
            for n, (_, hours, period, beyond) in enumerate(some):
                selects.append(
                    f"""SELECT {n}, person, sum(screen_time), sum(still_time), sum(appearances) FROM totals
                        WHERE stream IN :streams AND hours = :hours{n} AND period >= :first{n} AND period < :beyond{n}
                        {"" if people is None else "AND person + 0 IN :people"} GROUP BY person"""
                )
                values |= {f"hours{n}": hours, f"first{n}": period, f"beyond{n}": beyond}
            rows = self._network.rows(" UNION ALL ".join(selects), streams=self._streams, people=people, **values)
            self._subjects.meet(row[1] for row in rows)
            for n, person, time, still_time, appearances in rows:
                if subject := self._subjects.of_person.get(person):
                    self._figures[subject.who, some[n][0]].add(int(time), int(appearances))
                    if still_time:
                        with_stills.add(person)
            check_size(self._figures)
        return with_stills

    def _take_back_doubtful_totals(self, with_stills: set[int]) -> None:
        """Find the hours that must be recounted for a subject, and subtract what the totals gave for them."""
        stills, subjects = self._question.query.stills, self._subjects.of_person
        linked = {key for key, subject in subjects.items() if len(subject.people) > 1}
        if not (people := linked if stills else linked | with_stills):
            return
        rows = self._network.rows(
            """SELECT period, person, screen_time, still_time, appearances FROM totals
               WHERE stream IN :streams AND hours = 1 AND period BETWEEN :first AND :last AND person + 0 IN :people
               ORDER BY period""",
            streams=self._streams,
            first=self._stretches[0].start // HOUR,
            last=self._stretches[-1].stop // HOUR,
            people=people,
        )
        for hour, of_hour in groupby(rows, key=lambda row: row[0]):
            stretch = next(touching(self._stretches, hour * HOUR, hour * HOUR + 1), None)
            if not (stretch and hour in self._whole_hours(stretch)):
                continue
            theirs = defaultdict(list)
            for _, person, *sums in of_hour:
                theirs[subjects[person]].append(sums)
            for subject, own in theirs.items():
                time, still_time, appearances = map(sum, zip(*own, strict=True))
                if len(own) > 1 or (still_time and not stills):
                    self._recounted[subject].add(hour)
                    self._figures[subject.who, stretch.when].add(-time, -appearances)

    def _batches(self) -> Iterator[list[Search]]:
        """The searches of the record, in order."""
        edges: Spans = []
        for stretch in self._stretches:
            hours = self._whole_hours(stretch)
            # The totals count an appearance where it begins, so one that runs into a stretch must be read too.
            edges += without([stretch[:2]], [(hours.start * HOUR + 1, hours.stop * HOUR)] if hours else [])
        searches = [
            Search(at, min(at + BATCH_MS, stop)) for start, stop in united(edges) for at in range(start, stop, BATCH_MS)
        ]
        people: defaultdict[int, list[int]] = defaultdict(list)
        for subject, recounted in self._recounted.items():
            for hour in recounted:
                people[hour] += subject.people
        searches += (Search(hour * HOUR, (hour + 1) * HOUR, own) for hour, own in people.items())
        batch, size = list[Search](), 0
        for search in sorted(searches, key=lambda each: each.start):
            batch.append(search)
            size += search.stop - search.start
            if size >= BATCH_MS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _add(self, share: Share) -> None:
        """Add what the totals have not given of an appearance."""
        appearance, subject, present, counted = share
        first, last = appearance.start, appearance.stop
        seen_in, in_totals = set(), None
        for stretch in touching(self._stretches, first, last + 1):
            start, stop, when = stretch
            summed = self._summed(subject, stretch, first, last) if stop - start >= HOUR else []
            if summed and summed[0][0] <= first:
                in_totals = when
            is_within = start <= first and last < stop
            if present if is_within else clipped(present, start, stop):
                spans = counted if is_within else clipped(counted, start, stop)
                is_new = when != in_totals and when not in seen_in
                self._figures[subject.who, when].add(length(without(spans, summed) if summed else spans), is_new)
                seen_in.add(when)

    def _summed(self, subject: Subject, stretch: Stretch, first: int, last: int) -> Spans:
        """The hours of a stretch, from one moment to another, for which the totals gave the subject's figures."""
        whole, recounted = self._whole_hours(stretch), self._recounted.get(subject, ())
        hours = range(max(whole.start, first // HOUR), min(whole.stop, last // HOUR + 1))
        return [(hour * HOUR, (hour + 1) * HOUR) for hour in hours if hour not in recounted]
