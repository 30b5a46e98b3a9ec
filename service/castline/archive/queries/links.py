"""Offers an identity's links for review: those in doubt, and people who look like them."""

from castline.archive.queries import likeness
from castline.archive.queries.network import Network
from castline.messages.identities import Doubt, LookAlike

SURE = 0.9
"""A link with less confidence is offered for review."""
MAX_DOUBTS = 50


def doubts(network: Network, identity: str) -> list[Doubt]:
    """Every doubt rests on all the casts, so a token for some of them is shown none."""
    identity = network.resolve(identity)
    if not network.is_whole:
        return []
    shown = network.shown_members
    linked = network.rows(
        f"SELECT people.key, confidence FROM {shown} AND identity = :id AND NOT confirmed AND confidence < :sure",
        id=identity,
        sure=SURE,
    )
    chances = dict(linked) | _unlinked(network, identity)
    likeliest = sorted(chances, key=lambda key: (-chances[key], key))[:MAX_DOUBTS]
    people = network.people(likeliest)
    return [
        Doubt(cast=cast, person=person, linked=person.identity == identity, confidence=round(chances[key], 3))
        for key in likeliest
        for cast, person in [people[key]]
    ]


def look_alikes(network: Network, identity: str, limit: int) -> list[LookAlike]:
    """In the casts where they have been seen, and among those whom the directory nearly linked to them."""
    identity = network.resolve(identity)
    found = [
        each
        for reading, own in network.by_cast(network.people_of(identity))
        for each in likeness.look_alikes(reading, own, limit)
    ]
    seen = {(each.cast, each.person.id) for each in found}
    doubted = network.people(_unlinked(network, identity) if network.is_whole else ()).values()
    found += (
        LookAlike(cast=cast, person=each, accepted=False) for cast, each in doubted if (cast, each.id) not in seen
    )
    return sorted(found, key=lambda each: not each.accepted)[:limit]


def _unlinked(network: Network, identity: str) -> dict[int, float]:
    """The people who may be this human, and how likely that is."""
    shown = network.shown_members
    query = f"SELECT people.key, doubt_confidence FROM {shown} AND doubt IN :ids AND identity || '' <> :id"
    chances = dict(network.rows(query, ids=network.lineage(identity), id=identity))
    query = "SELECT doubt, doubt_confidence FROM members WHERE identity = :id AND doubt || '' IS NOT NULL"
    for doubt, chance in network.rows(query, id=identity):
        # Confirming takes a person from their identity, so they are offered only if they are all there is to it.
        other = network.find(doubt)
        is_named = network.column("SELECT name FROM identities WHERE id = :id", id=other) != [None]
        if other and other != identity and not is_named and len(people := network.people_of(other)) == 1:
            chances.setdefault(people[0], chance)
    return chances
