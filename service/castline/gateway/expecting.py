"""Refuses a correction that was made on an outdated view, and says what has happened since."""

from collections.abc import Iterable, Mapping

from castline.archive.queries import identities, trail
from castline.archive.queries.network import Network
from castline.archive.queries.reading import Reading
from castline.archive.queries.versions import is_outdated
from castline.errors import InvalidError
from castline.messages.api import label_of
from castline.messages.identities import label_of_identity

_CHANGES = {
    "merge": "has had someone merged into them",
    "name": "has been renamed",
    "enrol": "has been enrolled",
    "split": "has gained or lost appearances",
    "not_this_person": "has gained or lost appearances",
    "not_a_face": "has had faces marked or unmarked as not a face",
    "hide": "has been hidden or shown",
    "watch": "has been put on the watchlist or taken off it",
    "undo": "has been changed by an undo",
}


class StaleError(InvalidError):
    def __init__(self, what_happened: str, so: str = "nothing was changed") -> None:
        super().__init__(f"{what_happened} since you looked, so {so}; look again, and then decide")


def check_people(reading: Reading, expected: Mapping[str, str], *, to_erase: bool) -> None:
    for person_id, version in expected.items():
        if (key := reading.find(person_id)) is None:
            raise StaleError(f"{label_of(person_id)} has been erased or has left the cast")
        person = reading.people([key])[key]
        if person.id != person_id:
            raise StaleError(f"{label_of(person_id)} has been merged into {person.label}")
        if is_outdated(version, person.version, to_erase=False):
            raise StaleError(f"{person.label} {_CHANGES.get(trail.last_change(reading, key) or '', 'has changed')}")
        if is_outdated(version, person.version, to_erase=to_erase):
            raise StaleError(f"{person.label} {_CHANGES['merge']}")


def check_identities(
    network: Network, expected: Mapping[str, str], people: Iterable[tuple[str, str]], *, to_erase: bool
) -> dict[str, int]:
    """An id may also be `CAST/PERSON`, or that of one of the request's `people`, which are casts and ids.

    Returns the revision of each identity, with which the directory checks again.
    """
    cast_of, revisions = {person: cast for cast, person in people}, {}
    for key, version in expected.items():
        cast, _, person = key.rpartition("/")
        if reading := network.cast_named(cast or cast_of.get(person, "")):
            check_people(reading, {person: version}, to_erase=to_erase)
        else:
            _check_identity(network, key, version, to_erase=to_erase)
            revisions[key] = identities.revision(network, key)
    return revisions


def _check_identity(network: Network, identity_id: str, version: str, *, to_erase: bool) -> None:
    if not network.find(identity_id):
        raise StaleError(f"{label_of_identity(identity_id)} has been erased or has lost all its people")
    identity = identities.identity(network, identity_id)
    if identity.id != identity_id:
        raise StaleError(f"that identity has been linked into {identity.label}")
    if is_outdated(version, identity.version, to_erase=to_erase):
        raise StaleError(f"{identity.label} has been merged with someone or corrected")
