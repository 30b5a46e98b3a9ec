"""Tells the directory who is in the cast: at once when something is said of a person, and seldom for their face."""

from collections.abc import Iterable, Sequence, Set

from castline.cast.rules.apart import forbidden, known_to_differ
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Person, Portrayal, TrackRecord
from castline.cast.writer import Writer
from castline.cast.writer.outbox import private_id, public_id
from castline.likeness.evidence import WEIGHT, mean_quality
from castline.messages import Corrected, Started, Update


def portray(
    cast: Cast, writer: Writer, updates: Sequence[Update], tracks: Iterable[TrackRecord] = (), *, moved: bool = True
) -> None:
    """Write the bulletins of a message that gave these updates and brought these tracks.

    Unless earlier faces may have `moved`, only the new tracks can have changed who is apart from whom.
    """
    portraits, last = writer.portraits, updates[-1]
    if type(updates[0]) is Started:
        portraits.begin()
    corrected = last if type(last) is Corrected and not last.refused else None
    parted = _bring_back(writer, corrected)
    heirs = _see_off(cast, writer, corrected) | parted.keys()
    people = portraits.changed | heirs
    people.update(_not_yet_considered(cast, writer))
    if corrected:
        people.update(_concerned(cast, corrected))

    due, unchanged = _sort_out(cast, writer, people, heirs)
    doubtful = unchanged if moved else unchanged & _in_new_company(cast, tracks)
    due.update([key for key in doubtful if _company_changed(cast, key, due)])
    for key in sorted(due):
        portraits.draw(key, _company(cast, key, due), parted[key] if parted.get(key) in due else NOBODY)


def _sort_out(cast: Cast, writer: Writer, people: Set[int], heirs: Set[int]) -> tuple[set[int], set[int]]:
    """Withdraw the hidden. Returns those who are due a portrait, and those whose last one still holds."""
    due, unchanged = set(), set()
    for key in sorted(people):
        if not (person := cast.people.get(key)):
            continue
        said, portrayal = cast.description(key), _standing(person)
        if said.hidden or said.not_a_face:
            if portrayal:
                writer.portraits.withdraw(key, portrayal)
        elif person.evidence[WEIGHT] <= 0:
            continue
        elif key in heirs or (_has_news(cast, person, portrayal) if portrayal else _is_worth_it(cast, person)):
            due.add(key)
        elif portrayal:
            unchanged.add(key)
    return due, unchanged


def _see_off(cast: Cast, writer: Writer, corrected: Corrected | None) -> set[int]:
    """Returns the people whom others merged into."""
    heirs, action = set(), corrected.action if corrected else None
    erased = corrected.person if corrected and action == "erase" else None
    for key in writer.portraits.gone:
        if public_id(key) != erased:
            writer.portraits.see_off(key, heir := cast.resolve(key), action if action in ("merge", "undo") else None)
            heirs.add(heir)
    if erased:
        writer.portraits.erase(erased)
    return heirs


def _bring_back(writer: Writer, corrected: Corrected | None) -> dict[int, int]:
    """Returns the two whom the undo of a merge has parted, each with the other."""
    if not (corrected and corrected.restores):
        return {}
    writer.portraits.bring_back(corrected.restores, corrected.others[0])
    heir, restored = private_id(corrected.person or ""), private_id(corrected.others[0])
    return {heir: restored, restored: heir}


def _not_yet_considered(cast: Cast, writer: Writer) -> range:
    """A cast from before there were portraits has people who may never air again. Each message takes a few."""
    first = cast.header.considered + 1
    people = range(first, min(first + cast.tuning.portraits.backlog_at_once, cast.header.people + 1))
    if people:
        writer.portraits.mark_considered(people[-1])
    return people


def _concerned(cast: Cast, corrected: Corrected) -> Iterable[int]:
    """Those whom a correction names, and those whom it may no longer keep apart from them."""
    for public in (corrected.person, *corrected.others):
        if person := cast.people.get(private_id(public or "")):
            yield person.id
            yield from person.portrayal.apart if person.portrayal else ()


def _standing(person: Person | None) -> Portrayal | None:
    return person.portrayal if person and person.portrayal and not person.portrayal.withdrawn else None


def _is_worth_it(cast: Cast, person: Person) -> bool:
    """A glimpse of a clear face counts too, since it may be of someone who is watched."""
    said = cast.description(person.id)
    is_clear = mean_quality(person.evidence) >= cast.tuning.portraits.unlisted_quality
    return person.listed or is_clear or bool(said.name) or said.watched or person.portrayal is not None


def _has_news(cast: Cast, person: Person, last: Portrayal) -> bool:
    said = cast.description(person.id)
    if (person.listed, said.name, said.role, said.watched) != (last.listed, last.name, last.role, last.watched):
        return True
    change = person.evidence - last.evidence
    return bool(change.dot(change) > cast.tuning.portraits.change**2 * last.evidence.dot(last.evidence))


def _in_new_company(cast: Cast, tracks: Iterable[TrackRecord]) -> set[int]:
    people = set()
    for track in tracks:
        appearance = cast.appearances.get(track.appearance)
        if appearance and appearance.person and (appearance.apart or appearance.apart_from_people):
            others = (other for other in forbidden(cast, appearance) if _standing(cast.people[other]))
            if not all(_is_told(cast, appearance.person, other) for other in others):
                people.add(appearance.person)
    return people


def _is_told(cast: Cast, first: int, second: int) -> bool:
    """Whether the directory knows that the two are apart. One of their portraits is enough."""
    one, other = _standing(cast.people[first]), _standing(cast.people[second])
    return bool((one and second in one.apart) or (other and first in other.apart))


def _company_changed(cast: Cast, key: int, due: Set[int]) -> bool:
    last, company = cast.people[key].portrayal, _company(cast, key, due)
    assert last is not None
    if any(other not in due and not _is_told(cast, key, other) for other in company):
        return True
    has_room = len(company) < cast.tuning.portraits.most_apart
    return has_room and any(_standing(cast.people.get(other)) for other in set(last.apart).difference(company))


def _company(cast: Cast, key: int, due: Set[int]) -> list[int]:
    """The portrayed people who cannot be this one. Of too many, those seen last."""
    most, others = cast.tuning.portraits.most_apart, known_to_differ(cast, key)
    for appearance in cast.members(key):
        if appearance.apart or appearance.apart_from_people:
            others |= forbidden(cast, appearance)
    for span in cast.people[key].crowds[-1:]:
        others.update(map(cast.person_of, cast.tracks_within(span.stream, span.start, span.end)[:most]))
    known = [other for other in others - {key, NOBODY} if other in due or _standing(cast.people[other])]
    return sorted(sorted(known, key=lambda other: (cast.people[other].last_seen, other))[-most:])
