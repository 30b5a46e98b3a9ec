"""Answers who there is across casts."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from castline.archive import slots
from castline.archive.database import scoped
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.archive.queries.versions import version_of
from castline.archive.rows import NO_CAST
from castline.messages.identities import (
    CROP,
    GalleryPhoto,
    Identities,
    Identity,
    IdentitySelection,
    Member,
    label_of_identity,
)
from castline.messages.text import searchable

SLOW_SECONDS, REUSE = 0.2, 10
"""A ranking that is this slow to make is used again for so many times as long as it took."""

_Changes = defaultdict[str, list[object]]
_NAMED = "identities LEFT JOIN names ON names.key = identities.name"
_HAS_PICTURE, _PREFIX = "EXISTS (SELECT 1 FROM faces WHERE key = :prefix || id AND size > 0)", scoped(NO_CAST, "")


def identities(network: Network, selection: IdentitySelection, offset: int, limit: int) -> Identities:
    ids = _lately_ranked(network, selection)
    page = ids[offset : offset + limit]
    return Identities(identities=list(described(network, page).values()), **paging(len(ids), offset, len(page)))


def identity(network: Network, identity_id: str) -> Identity:
    [found] = described(network, [network.resolve(identity_id)]).values()
    return found


def _lately_ranked(network: Network, selection: IdentitySelection) -> list[str]:
    key = network.scope, *(getattr(selection, field) for field in IdentitySelection.model_fields)
    until, ids = network.cache.get(key, (0.0, []))
    if (began := time.monotonic()) >= until:
        ids = ranked(network, selection)
        if (took := time.monotonic() - began) > SLOW_SECONDS and not selection.q:
            network.cache[key] = began + REUSE * took, ids
    return list(ids)


def ranked(network: Network, selection: IdentitySelection) -> list[str]:
    own = f"FROM {network.shown_members} AND identity = identities.id"
    aired = f"EXISTS (SELECT 1 {own} {'' if selection.unlisted else 'AND listed AND appearances > 0'})"
    kinds = ["identities.name IS NOT NULL"] * selection.gallery + ["watched_since IS NOT NULL"] * selection.watched
    conditions = kinds or [f"(identities.name IS NOT NULL OR watched_since IS NOT NULL OR {aired})"]
    if not network.is_whole:
        conditions += ["identities.id IN (SELECT identity FROM members WHERE cast_key IN :casts)"]
        conditions += [f"EXISTS (SELECT 1 {own})"]
    if text := searchable(selection.q):
        label = "coalesce(plain, 'unnamed ' || substr(identities.id, 2, 6))"
        conditions.append(f"(strpos({label}, :text) > 0 OR identities.id = :text)")
    longest = f"(SELECT coalesce(sum(screen_time), 0) {own})" if selection.order == "screen_time" else "0"
    found = network.rows(
        f"SELECT -{longest}, plain IS NULL, coalesce(plain, ''), identities.id FROM {_NAMED} "
        f"WHERE {' AND '.join(conditions)}",
        text=text,
    )
    return [row[-1] for row in sorted(map(tuple, found))]


def described(network: Network, ids: Sequence[str]) -> dict[str, Identity]:
    """In the order of the ids. One that is gone is left out."""
    members, photos = _members(network, ids), _photos(network, ids)
    found, (corrected, merged) = {}, _changes_in_casts(network, ids)
    for key, name, attributes, watched_since, revised in network.rows(
        f"""SELECT id, names.name, (SELECT content FROM slots WHERE key = attributes), watched_since, revision
            FROM {_NAMED} WHERE id IN :ids AND coalesce(successor, '') = ''""",
        ids=list(ids),
    ):
        own = sorted(members[key], key=lambda each: (-each.person.screen_time, each.cast, each.person.id))
        if not network.is_whole and len(own) == 1 and not name:  # Or it would tell of a link to another cast.
            own = [own[0].model_copy(update={"confidence": 1.0, "confirmed": False})]
        people = [member.person for member in own]
        pictures = [person.thumbnail for person in people] + [photo.url for photo in photos[key]]
        said = key, name, watched_since is None, network.is_whole and revised, corrected[key]
        found[key] = Identity(
            id=key,
            name=name,
            attributes=json.loads(slots.content_of(attributes)) if attributes else {},
            watched=watched_since is not None,
            screen_time=round(sum(person.screen_time for person in people), 3),
            appearances=sum(person.appearances for person in people),
            first_seen=min((person.first_seen for person in people if person.first_seen is not None), default=None),
            last_seen=max((person.last_seen for person in people if person.last_seen is not None), default=None),
            on_air=any(person.on_air for person in people),
            thumbnail=next(filter(None, pictures), None),
            people=own,
            photos=photos[key],
            version=version_of(said, merged[key]),
        )
    return {key: found[key] for key in ids if key in found and (network.is_whole or found[key].people)}


def revision(network: Network, identity: str) -> int:
    return int(network.session.value("SELECT revision FROM identities WHERE id = :id", id=identity))


def labels(network: Network, ids: Iterable[str | None]) -> dict[str, str]:
    """What those that still exist are called now."""
    now = {key: found for key in set(ids) if key and (found := network.find(key))}
    names = dict(network.rows(f"SELECT id, names.name FROM {_NAMED} WHERE id IN :ids", ids=list(now.values())))
    return {key: names[found] or label_of_identity(found) for key, found in now.items()}


def names(network: Network) -> dict[str, str]:
    """Of everyone in the gallery, by id."""
    return dict(network.rows(f"SELECT id, names.name FROM {_NAMED} WHERE identities.name IS NOT NULL"))


def to_know_again(network: Network, after: str, limit: int) -> list[tuple[str, str | None]]:
    """The ids and names of those who are named or watched, by id."""
    wanted = "id > :after AND (identities.name IS NOT NULL OR watched_since IS NOT NULL)"
    query = f"SELECT id, names.name FROM {_NAMED} WHERE {wanted} ORDER BY id LIMIT :limit"
    return network.rows(query, after=after, limit=limit)


def pictures(network: Network, identity: str) -> list[str]:
    """The ids of the enrolled photos and the crops that are kept of an identity."""
    query = f"SELECT id FROM gallery WHERE identity = :id AND {_HAS_PICTURE} ORDER BY id DESC"
    return network.column(query, id=identity, prefix=_PREFIX)


def photo_url(network: Network, photo: str) -> str | None:
    kept = network.column(f"SELECT id FROM gallery WHERE id = :id AND {_HAS_PICTURE}", id=photo, prefix=_PREFIX)
    return _url_of(photo) if kept else None


def shows_photo(network: Network, photo: str) -> bool:
    identity = network.find(network.session.value("SELECT identity FROM gallery WHERE id = :id", id=photo))
    return bool(identity and any(each.id == photo for each in _photos(network, [identity])[identity]))


def _url_of(photo: str) -> str:
    return f"/v1/gallery/photo?id={quote(photo, safe='')}"


def _members(network: Network, ids: Sequence[str]) -> defaultdict[str, list[Member]]:
    query = f"SELECT identity, people.key, confidence, confirmed FROM {network.shown_members} AND identity IN :ids"
    rows = network.rows(query, ids=list(ids))
    people, members = network.people(row[1] for row in rows), defaultdict(list)
    for key, person_key, confidence, confirmed in rows:
        cast, person = people[person_key]
        members[key].append(Member(cast=cast, person=person, confidence=round(confidence, 3), confirmed=confirmed))
    return members


def _changes_in_casts(network: Network, ids: Sequence[str]) -> tuple[_Changes, _Changes]:
    """The members who were corrected or reset, and those who were merged, whether or not the directory has heard.

    The others join and leave as they air, which changes no version.
    """
    corrected, merged = _Changes(list), _Changes(list)
    for key, cast, member, person, changed, absorbed in network.rows(
        """SELECT identity, members.cast_key, members.key, people.id, changed, absorbed
           FROM members LEFT JOIN people ON people.key = person WHERE identity IN :ids AND person + 0 > 0
           AND (people.key IS NULL OR changed > 0 OR absorbed > 0 OR strpos(people.id, '~') > 0)
           ORDER BY members.key || ''""",
        ids=list(ids),
    ):
        if cast not in network.casts:
            continue
        if person and (changed or "~" in person):
            corrected[key].append((member, person, changed))
        if absorbed or not person:
            merged[key].append((member, absorbed))
    return corrected, merged


def _photos(network: Network, ids: Sequence[str]) -> defaultdict[str, list[GalleryPhoto]]:
    photos = defaultdict(list)
    for key, photo, has_picture in network.rows(
        f"SELECT identity, id, {_HAS_PICTURE} FROM gallery WHERE identity IN :ids AND enrolled ORDER BY id DESC",
        ids=list(ids),
        prefix=_PREFIX,
    ):
        if network.is_whole or not photo.startswith(CROP):
            url = _url_of(photo) if has_picture else None
            photos[key].append(GalleryPhoto(id=photo, url=url, from_video=photo.startswith(CROP)))
    return photos
