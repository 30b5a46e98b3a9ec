"""Gathers the channels' figures into the rows of a report."""

from collections import defaultdict
from typing import NamedTuple

from castline.archive.queries.network import Network
from castline.archive.reports import statement
from castline.archive.reports.question import Question
from castline.archive.reports.stretches import When
from castline.archive.reports.subjects import Who
from castline.archive.reports.tally import Figures, Tally, check_size
from castline.archive.reports.watching import Watching
from castline.messages.airtime import AirtimeQuery, AirtimeReport, AirtimeRow
from castline.messages.text import plain_name


class Group(NamedTuple):
    who: Who
    channel: str | None
    when: When


def report(network: Network, query: AirtimeQuery) -> AirtimeReport:
    question = Question.of(network, query)
    query = question.query
    groups, watching = _groups(network, question), Watching(network, question)
    # A range with no end would go on growing behind its figures.
    whole = query.model_copy(update={"by": ["person"], "end": watching.reach if query.end is None else query.end})
    order = {each: (each.when.day or (), each.when.hour or (), -groups[each].time, repr(each)) for each in groups}
    return AirtimeReport(
        query=query,
        start=watching.start,
        end=watching.end,
        rows=[_row(question, each, groups[each], whole) for each in sorted(groups, key=order.__getitem__)],
        seconds=sum(each.time for each in groups.values()) / 1000,
        coverage=watching.coverage,
        watched_share=watching.share,
        outside=watching.is_outside,
        statement=statement.sentences(network, question, watching),
    )


def _groups(network: Network, question: Question) -> dict[Group, Figures]:
    groups: defaultdict[Group, Figures] = defaultdict(Figures)
    for channel in question.channels_to_count:
        where = channel.name if "channel" in question.query.by else None
        for (who, when), figures in Tally(network, question, channel).figures().items():
            groups[Group(who, where, when)].add(figures.time, figures.appearances)
        check_size(groups)
    return groups


def _row(question: Question, group: Group, figures: Figures, whole: AirtimeQuery) -> AirtimeRow:
    (values, identity, person, name), channel, (day, hour, programme) = group
    keys = question.query.grouped_attributes
    return AirtimeRow(
        identity=identity,
        person=person,
        name=name,
        attributes={
            key: value and question.attributes[plain_name(key)].values[value]
            for key, value in zip(keys, values, strict=True)
        },
        channel=channel,
        programme=programme and question.titles[programme],
        hour=hour and hour.label,
        day=day and day.label,
        seconds=figures.time / 1000,
        appearances=figures.appearances,
        behind=_behind(question, group, whole).query_string(),
    )


def _behind(question: Question, group: Group, whole: AirtimeQuery) -> AirtimeQuery:
    """The whole report's query, with each filter that it is grouped by narrowed to the row's value."""
    (values, identity, person, _), channel, (day, hour, programme) = group
    keys = map(plain_name, question.query.grouped_attributes)
    wanted = question.wanted_values | {key: {value} for key, value in zip(keys, values, strict=True)}
    conditions = [(question.attributes[key], value) for key, own in wanted.items() for value in own]
    narrowed: dict[str, object] = {
        "attribute": sorted(f"{known.key}={known.values[value]}" for known, value in conditions if value),
        "no_attribute": [known.key for known, value in conditions if not value],
    }
    if identity or person:
        narrowed |= {"identity": [identity] if identity else [], "person": [person] if person else []}
    if channel is not None:
        narrowed["channel"] = [channel]
    if "programme" in question.query.by:
        narrowed |= {"programme": [question.titles[programme]] if programme else [], "no_programme": not programme}
    if periods := [each for each in (day, hour) if each]:
        narrowed["start"] = max(question.start, *(each.start for each in periods)) / 1000
        stop = min(each.stop for each in periods) / 1000
        narrowed["end"] = stop if whole.end is None else min(stop, whole.end)
    return whole.model_copy(update=narrowed)
