"""Writes what the directory has changed into the tables that the gateway reads."""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from castline.archive import remembered, slots
from castline.archive.database import Session, scoped
from castline.archive.fold import log
from castline.archive.rows import NO_CAST, former_id
from castline.directory import Changes, Identity, Member, Outcome
from castline.messages.directory import DirectoryCorrection, EraseIdentity


class Moved(NamedTuple):
    people: set[int]
    """Those who have joined an identity."""
    identities: set[str]
    """Those whose watch has begun, or reaches further back."""


def project(session: Session, changes: Changes) -> Moved:
    people = _write_members(session, changes.members)
    return Moved(people, _write_identities(session, changes.identities))


def add_to_trail(session: Session, correction: DirectoryCorrection, outcome: Outcome) -> None:
    entry: dict[str, Any] = {"author": correction.by} | correction.model_dump(include={"id", "action", "at"})
    undoes = None if outcome.refused else getattr(correction, "correction", None)
    entry |= {"undoes": undoes, "watched": getattr(correction, "watched", None)}
    if whom := getattr(correction, "person", None):
        entry |= {"cast_name": whom.cast, "person": whom.person}
    entry |= {field: value for field, value in vars(outcome).items() if field != "then"}
    if (outcome.changed or outcome.refused) and not isinstance(correction, EraseIdentity):
        entry |= _names_of_the_time(session, correction, outcome)
    session.put("directory_trail", [entry])


def identities_of(session: Session, members: list[str]) -> list[str]:
    return session.column("SELECT identity FROM members WHERE key IN :keys", keys=members) if members else []


def people_of(session: Session, members: list[str]) -> set[int]:
    query = "SELECT person FROM members WHERE key IN :keys AND person + 0 IS NOT NULL"
    return set(session.column(query, keys=members) if members else ())


def _names_of_the_time(session: Session, correction: DirectoryCorrection, outcome: Outcome) -> dict[str, object]:
    columns: dict[str, object] = {}
    for role, identity in ("identity", outcome.identity), ("other", outcome.other):
        if identity and (then := outcome.then.get(identity)):
            columns[f"{role}_name"] = remembered.name(session, identity, then.name, correction.at)
            columns[f"{role}_member"] = then.member
    if outcome.changed and outcome.identity:
        columns["name"] = remembered.name(session, outcome.identity, getattr(correction, "name", None), correction.at)
    return columns


def _write_members(session: Session, members: Mapping[str, Member | None]) -> set[int]:
    if not members:
        return set()
    query = "SELECT key, identity, cast_key, person, overruled FROM members WHERE key IN :keys"
    before = {row[0]: row[1:] for row in session.rows(query, keys=list(members))}
    present = [member for member in members.values() if member]
    places = {key: (cast, person) for key, (_, cast, person, _) in before.items() if person}
    places |= _places(session, [member for member in present if member.cast and member.key not in places])
    rows, joined = [], set()
    for member in present:
        cast, person = places.get(member.key, (NO_CAST, None))
        identity, _, known_as, overruled = before.get(member.key, (None,) * 4)
        if person and (identity, known_as) != (member.identity, person):
            joined.add(person)
        if member.cast_name and not member.name:
            overruled = overruled or session.value("SELECT name FROM people WHERE key = :key", key=person)
        else:
            overruled = None
        fields = "key", "identity", "confidence", "confirmed", "doubt", "doubt_confidence"
        place = {"cast_key": cast, "person": person, "overruled": overruled}
        has_face = bool(member.cast) and member.evidence is not None
        rows.append({name: getattr(member, name) for name in fields} | place | {"has_face": has_face})
    session.put("members", rows, replacing="key")
    if gone := [key for key, member in members.items() if member is None]:
        session.run("DELETE FROM members WHERE key IN :keys", keys=gone)
    return joined


def _places(session: Session, members: Collection[Member]) -> dict[str, tuple[int, int | None]]:
    """Each one's cast and person. The archive may be ahead, and then has no person for one who was merged away."""
    if not members:
        return {}
    query = "SELECT name, key, life FROM casts WHERE name IN :names"
    casts = {name: (key, life) for name, key, life in session.rows(query, names={each.cast for each in members})}
    ids = {
        each.key: (cast[0], each.person if each.life >= cast[1] else former_id(each.person, each.life))
        for each in members
        if (cast := casts.get(each.cast))
    }
    rows = session.rows(
        "SELECT people.cast_key, id, people.key FROM ids JOIN people ON people.key = person WHERE ids.key IN :keys",
        keys=[scoped(*each) for each in ids.values()],
    )
    people = {(cast, person): key for cast, person, key in rows}
    return {key: (place[0], people.get(place)) for key, place in ids.items()}


def _write_identities(session: Session, identities: Mapping[str, Identity | None]) -> set[str]:
    if not identities:
        return set()
    rows = session.rows(
        """SELECT id, identities.name, (SELECT name FROM names WHERE key = identities.name), attributes,
           (SELECT content FROM slots WHERE key = attributes), watched_since FROM identities WHERE id IN :ids""",
        ids=list(identities),
    )
    before, written, watched = {row[0]: row[1:] for row in rows}, [], set()
    for key, identity in identities.items():
        name_key, name, slot, content, watched_since = before.get(key, (None,) * 5)
        row: dict[str, Any] = {
            "id": key,
            "name": _name(session, name_key, name, identity.name if identity else None),
            "attributes": _attributes(session, slot, content, identity.shown_attributes if identity else {}),
        }
        if identity is None:
            session.run("DELETE FROM identities WHERE id = :id", id=key)
            continue
        namer = "SELECT person FROM members WHERE key = :key"
        row["named_as"] = identity.named_as and session.value(namer, key=identity.named_as)
        row["revision"] = identity.revision
        written.append(row | {"watched_since": identity.watched_since, "successor": identity.successor})
        if identity.watched_since not in (None, watched_since):
            watched.add(key)
    session.put("identities", written, replacing="id")
    return watched


def _name(session: Session, key: int | None, before: str | None, name: str | None) -> int | None:
    if name == before:
        return key
    if key:
        log.blank_names(session, "key = :key", key=key)
    return log.store_name(session, name, cast_key=NO_CAST) if name else None


def _attributes(session: Session, slot: int | None, before: bytes | None, attributes: dict[str, str]) -> int | None:
    content = json.dumps(attributes, ensure_ascii=False).encode() if attributes else None
    if content == (slots.content_of(before) if before else None):
        return slot
    slots.free(session, [slot])
    return slots.put(session, [content])[0] if content else None
