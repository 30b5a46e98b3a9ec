"""Says in sentences what a report counted, what it left out, and how far it can be trusted."""

from collections.abc import Iterator, Sequence

from castline.archive.queries import casts, coverage, identities, schedule
from castline.archive.queries.network import Network
from castline.archive.reports.question import Question
from castline.archive.reports.watching import Watching
from castline.archive.spans import Spans, clipped, length, without
from castline.messages.api import label_of
from castline.messages.times import is_dated, written

MAX_NAMED = 10


def sentences(network: Network, question: Question, watching: Watching) -> list[str]:
    return [
        _range(question, watching),
        *_filters(network, question, watching),
        *_left_out(question, watching),
        *_schedules(network, question, watching),
        *_watched(network, question, watching),
    ]


def _range(question: Question, watching: Watching) -> str:
    start, end, zone = watching.start, watching.end, question.query.zone
    if start is None or end is None:
        ends = [
            f" {word} {written(time, zone)}" for word, time in (("from", start), ("up to", end)) if time is not None
        ]
        return f"Airtime{''.join(ends) or ' at any time'}, in the time zone {zone}."
    if is_dated(start) or not is_dated(end):
        return f"Airtime {_between(start, end, zone)}."
    return (
        f"Airtime {_extent(clipped(watching.ever, question.start, question.stop), zone) or _between(start, end, zone)}."
    )


def _between(start: float, end: float, zone: str) -> str:
    clock = f"in the time zone {zone}" if is_dated(end) else "counted from the start of the video"
    return f"from {written(start, zone)} to {written(end, zone)}, {clock}"


def _extent(spans: Spans, zone: str) -> str:
    """On each clock that they are on."""
    clocks = clipped(spans, *coverage.UNIX_CLOCK), clipped(spans, *coverage.OWN_CLOCK)
    return ", and ".join(_between(each[0][0] / 1000, each[-1][1] / 1000, zone) for each in clocks if each)


def _filters(network: Network, question: Question, watching: Watching) -> Iterator[str]:
    query = question.query
    if query.cast:
        yield f"Casts: {_listed(sorted(set(query.cast)), most=None)}."
    if names := [each.channel for each in watching.channels]:
        yield f"Channels: {_listed(names, most=None if query.channel else MAX_NAMED)}."
    if question.people is not None:
        names = [
            *identities.labels(network, query.identity).values(),
            *(_label(network, each) for each in query.person),
        ]
        yield f"People: {_listed(sorted(names), most=None)}."
    if question.programmes:
        titles = sorted(question.titles[each] for each in question.programmes if each)
        yield f"Programmes: {_listed(titles + ['the time outside any'] * query.no_programme, most=None)}."
    for key, wanted in question.wanted_values.items():
        attribute = question.attributes[key]
        values = sorted(attribute.values[each] for each in wanted if each) + ["not given"] * (None in wanted)
        yield f"Only people whose {attribute.key} is {' or '.join(values)}."


def _label(network: Network, person: str) -> str:
    cast, _, person_id = person.rpartition("/")
    [reading] = (each for each in network.casts.values() if each.name == cast)
    return casts.person(reading, person_id).name or f"{label_of(person_id)} ({cast})"


def _left_out(question: Question, watching: Watching) -> Iterator[str]:
    query, adverts = question.query, sum(each.adverts for each in watching.channels)
    if query.adverts:
        yield "Advert breaks are counted."
    elif not adverts:
        yield "Adverts were to be left out, but no break is known in the time watched, so any adverts are counted."
    else:
        yield f"Advert breaks are left out: {_duration(adverts)} of the time watched."
        if unknown := [each.channel for each in watching.channels if each.spans and not each.adverts]:
            yield f"No break is known on {_listed(unknown)} in the time watched, so any adverts there are counted."
    yield f"Photographs, posters and graphics are {'counted' if query.stills else 'left out'}."
    yield "Passers-by who are neither listed nor named, and people who were hidden, are left out."
    if query.min_confidence:
        yield f"Appearances with a confidence below {100 * query.min_confidence:g}%, or with none, are left out."


def _schedules(network: Network, question: Question, watching: Watching) -> Iterator[str]:
    lacking, unscheduled = [], 0
    for channel, spans, _, _ in watching.channels if question.needs_schedule else ():
        slots = schedule.programmes(network, channel, spans[0][0], spans[-1][1]) if spans else []
        if slots:
            unscheduled += length(without(spans, [(slot.start, slot.stop) for slot in slots]))
        elif spans:
            lacking.append(channel)
    if lacking:
        yield f"There is no schedule for {_listed(lacking)} in this range, so that time is outside any programme."
    if unscheduled:
        yield f"The schedule names no programme for {_duration(unscheduled)} of the time watched."


def _watched(network: Network, question: Question, watching: Watching) -> Iterator[str]:
    if not watching.ever:
        yield "Nothing has been watched yet."
    elif question.start == question.stop:
        yield "The range has no length."
    elif watching.is_outside:
        watched = _extent(watching.ever, question.query.zone)
        gaps = ", with gaps" * (len(watching.ever) > 1)
        yield f"The range lies outside what was watched, which is {watched}{gaps}."
    else:
        thousandths = 1000 * watching.watched // watching.asked  # Rounded down, so that 100% means all of it.
        share = f"{thousandths / 10:g}%" if thousandths else "Under 0.1%"
        over = f", summed over {len(watching.channels):,} channels" if len(watching.channels) > 1 else ""
        watched, asked = _duration(watching.watched), _duration(watching.asked)
        if watched == asked and watching.watched < watching.asked:
            watched = f"all but {_duration(watching.asked - watching.watched)}"
        yield f"{share} of the range was watched: {watched} of {asked}{over}."
        if unwatched := [each.channel for each in watching.channels if not each.spans]:
            yield f"Nothing of it was watched on {_listed(unwatched)}."
        if is_dated(network.now) and network.now < (question.query.end or 0):
            yield "The range is not over yet."


def _listed(names: Sequence[str], most: int | None = MAX_NAMED) -> str:
    *first, last = [*names[:most], f"{len(names) - most:,} more"] if most and len(names) > most else names
    return f"{', '.join(first)} and {last}" if first else last


def _duration(time: int) -> str:
    seconds = round(time / 1000)
    parts = (seconds // 3600, "h"), (seconds // 60 % 60, "min"), (seconds % 60, "s")
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count) or f"{time / 1000:g} s"
