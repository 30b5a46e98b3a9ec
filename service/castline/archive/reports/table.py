"""Gathers the channels' figures into the rows of a report."""

from collections import defaultdict
from typing import NamedTuple

from castline.archive.queries.network import Network
from castline.archive.reports import statement
from castline.archive.reports.question import Question
from castline.archive.reports.stretches import When
from castline.archive.reports.tally import Figures, Tally
from castline.archive.reports.watching import Watching
from castline.errors import InvalidError
from castline.messages.airtime import MAX_ROWS, AirtimeQuery, AirtimeReport, AirtimeRow
from castline.messages.text import plain_name


class Group(NamedTuple):
    identity: str | None
    person: str | None
    name: str | None
    values: tuple[str | None, ...]
    channel: str | None
    when: When


def report(network: Network, query: AirtimeQuery) -> AirtimeReport:
    question = Question.of(network, query)
    groups, watching = _groups(network, question), Watching(network, question)
    # A range with no end would go on growing behind its figures.
    pinned = query.model_copy(update={"by": ["person"], "end": query.end if query.end is not None else watching.reach})
    ranked = sorted(
        groups, key=lambda each: (each.when.day or (), each.when.hour or (), -groups[each].time, repr(each))
    )
    return AirtimeReport(
        query=query,
        start=watching.start,
        end=watching.end,
        rows=[_row(question, each, groups[each], pinned) for each in ranked],
        seconds=sum(each.time for each in groups.values()) / 1000,
        coverage=watching.coverage,
        watched_share=watching.share,
        outside=watching.is_outside,
        statement=statement.sentences(network, question, watching),
    )


def _groups(network: Network, question: Question) -> dict[Group, Figures]:
    by, keys = question.query.by, list(map(plain_name, question.query.grouped_attributes))
    groups: defaultdict[Group, Figures] = defaultdict(Figures)
    for channel in question.channels_to_count:
        where = channel.name if "channel" in by else None
        for (subject, when), figures in Tally(network, question, channel).figures().items():
            who = (subject.identity, subject.person, subject.name) if "person" in by else (None, None, None)
            group = groups[Group(*who, tuple(map(subject.plain_attributes.get, keys)), where, when)]
            group.time += figures.time
            group.appearances += figures.appearances
        if len(groups) > MAX_ROWS:
            raise InvalidError(
                f"this report has more than {MAX_ROWS:,} rows; narrow its range or its channels, or group by less"
            )
    return groups


def _row(question: Question, group: Group, figures: Figures, whole: AirtimeQuery) -> AirtimeRow:
    day, hour, programme = group.when
    attributes = {
        key: value and question.attributes[plain_name(key)].values[value]
        for key, value in zip(question.query.grouped_attributes, group.values, strict=True)
    }
    title = programme and question.titles[programme]
    return AirtimeRow(
        identity=group.identity,
        person=group.person,
        name=group.name,
        attributes=attributes,
        channel=group.channel,
        programme=title,
        hour=hour and hour.label,
        day=day and day.label,
        seconds=figures.time / 1000,
        appearances=figures.appearances,
        behind=_behind(question, group, attributes, title, whole),
    )


def _behind(
    question: Question, group: Group, attributes: dict[str, str | None], title: str | None, whole: AirtimeQuery
) -> str:
    """The whole report's query, with each filter that it is grouped by narrowed to the row's value."""
    narrowed: dict[str, object] = {}
    if group.identity or group.person:
        narrowed |= {"identity": [*filter(None, [group.identity])], "person": [*filter(None, [group.person])]}
    if group.channel is not None:
        narrowed["channel"] = [group.channel]
    if "programme" in question.query.by:
        narrowed |= {"programme": [title] if title else [], "no_programme": not title}
    if grouped := set(map(plain_name, attributes)):
        others = [each for each in whole.attribute if plain_name(each.partition("=")[0]) not in grouped]
        narrowed["attribute"] = others + [f"{key}={value}" for key, value in attributes.items() if value]
        others = [key for key in whole.no_attribute if plain_name(key) not in grouped]
        narrowed["no_attribute"] = others + [key for key, value in attributes.items() if not value]
    if periods := [each for each in (group.when.day, group.when.hour) if each]:
        narrowed["start"] = max(question.start, *(each.start for each in periods)) / 1000
        stop = min(each.stop for each in periods) / 1000
        narrowed["end"] = stop if whole.end is None else min(stop, whole.end)
    return whole.model_copy(update=narrowed).query_string()
