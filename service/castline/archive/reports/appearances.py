"""Lists the appearances behind a report's figures, each as far as the query counts it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from castline.archive.archive import Archive
from castline.archive.database import unscoped
from castline.archive.queries import airtime, schedule
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.archive.reports.choices import Channel, channels_of
from castline.archive.reports.question import Question
from castline.archive.reports.shares import Record, Search, Share, in_order
from castline.archive.reports.stretches import Stretch, When, days_on_air, stretches_of, touching
from castline.archive.reports.tally import BATCH_MS, Tally
from castline.archive.rows import cast_of
from castline.archive.spans import Spans, clipped, in_seconds, length, united
from castline.messages.airtime import AirtimeQuery, CountedAppearance, CountedAppearances
from castline.messages.api import Appearance


class Batch(NamedTuple):
    """Of the appearances that reach into it, it lists those that began no earlier than `since`."""

    start: int
    stop: int
    since: int | None


def counted(archive: Archive, scope: frozenset[str] | None, query: AirtimeQuery) -> Iterator[CountedAppearance]:
    """By channel, then the earliest first. A query that cannot be met is refused at once, before any is taken.

    If the query groups by programme, an appearance is listed once for each programme that it reaches into.
    No read stays open while the caller pauses, so a correction made meanwhile shows from there on.
    """
    with archive.network(scope) as network:
        question = Question.of(network, query.model_copy(update={"by": ["programme"] * ("programme" in query.by)}))
        plan = [
            (each, days_on_air(network, each, question.start, question.stop)) for each in question.channels_to_count
        ]

    def stream() -> Iterator[CountedAppearance]:
        for channel, days in plan:
            casts = frozenset(reading.name for reading, _ in channel.feeds)
            for batch in _batches(days):
                with archive.network(scope) as network:
                    now = channels_of(each for each in network.casts.values() if each.name in casts)[channel.name]
                    found = _described(network, now, _shares(network, question, now, batch))
                yield from found

    return stream()


def counted_page(network: Network, query: AirtimeQuery, offset: int, limit: int) -> CountedAppearances:
    question = Question.of(network, query.model_copy(update={"by": []}))
    page: list[CountedAppearance] = []
    total = 0
    for channel in question.channels_to_count:
        skipped = max(0, offset - total)
        count = sum(each.appearances for each in Tally(network, question, channel).figures().values())
        total += count
        if skipped < count and len(page) < limit:
            batches = _batches(days_on_air(network, channel, question.start, question.stop))
            shares = (share for batch in batches for share in _shares(network, question, channel, batch))
            page += _described(network, channel, list(islice(shares, skipped, min(count, skipped + limit - len(page)))))
    return CountedAppearances(appearances=page, **paging(total, offset, len(page)))


def _batches(days: Spans) -> Iterator[Batch]:
    since = None
    for start, stop in days:
        for at in range(start, stop, BATCH_MS):
            yield (batch := Batch(at, min(at + BATCH_MS, stop), since))
            since = batch.stop


def _shares(network: Network, question: Question, channel: Channel, batch: Batch) -> list[Share]:
    """The earliest first, each cut down to the time that counts."""
    found = Record(network, question, channel).shares([Search(batch.start, batch.stop)])
    if not (found := [each for each in found if batch.since is None or each.appearance.start >= batch.since]):
        return []
    extent = clipped([(batch.start, max(each.appearance.stop for each in found) + 1)], question.start, question.stop)
    stretches = stretches_of(network, question, channel, extent)
    return [
        part for share in sorted(found, key=lambda each: in_order(each.appearance)) for part in _cut(share, stretches)
    ]


def _cut(share: Share, stretches: list[Stretch]) -> Iterator[Share]:
    """One part for each run of stretches that are of the same programme, or of no particular one."""
    reached = touching(stretches, share.present[0][0], share.present[-1][1]) if share.present else ()
    for _, run in groupby(reached, key=lambda each: each.when):
        if present := _within(own := list(run), share.present):
            yield share._replace(present=present, counted=_within(own, share.counted))


def _within(stretches: list[Stretch], spans: Spans) -> Spans:
    return united(part for span in spans for each in touching(stretches, *span) for part in clipped([span], *each[:2]))


def _described(network: Network, channel: Channel, shares: Sequence[Share]) -> list[CountedAppearance]:
    if not shares:
        return []
    pictures: dict[int, Appearance] = {}
    for reading, stream in channel.feeds:
        own = list({each.key: each for each, *_ in shares if each.stream == stream.key}.values())
        pictures |= dict(zip((each.key for each in own), airtime.described(reading, own), strict=True))
    extent = min(each.present[0][0] for each in shares), max(each.present[-1][1] for each in shares)
    scheduled = schedule.programmes(network, channel.name, *extent)
    slots = [Stretch(each.start, each.stop, When(programme=each.title)) for each in scheduled]
    found = []
    for appearance, subject, present, spans in shares:
        start, stop = (spans[0][0], spans[-1][1]) if spans else (present[0][0], min(present[-1][1], appearance.stop))
        found.append(
            CountedAppearance(
                id=unscoped(appearance.label),
                identity=subject.identity,
                name=subject.name,
                attributes=subject.attributes,
                cast=network.casts[cast_of(appearance.person)].name,
                person=subject.people[appearance.person],
                channel=channel.name,
                programme=next((each.when.programme for each in touching(slots, start, start + 1)), None),
                start=start / 1000,
                end=stop / 1000,
                seconds=length(spans) / 1000,
                spans=in_seconds(spans),
                still=appearance.is_still,
                confidence=appearance.confidence,
                thumbnail=pictures[appearance.key].thumbnail,
                frame=pictures[appearance.key].frame,
            )
        )
    return found
