"""Answers who corrected the directory, and what became of it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from castline.archive.directory import records
from castline.archive.queries import identities, then
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.archive.rows import former_id
from castline.directory import Directory
from castline.messages.api import Then
from castline.messages.directory import DIRECTORY, MAX_ERASED_LETTERS
from castline.messages.identities import DirectoryEntry, DirectoryTrail, label_of_identity

_NAMES = ", ".join(
    f"(SELECT nullif(trim(names.name), '') FROM names WHERE key = entry.{column}) AS {column}"
    for column in ("name", "identity_name", "other_name")
)
_ENTRIES = f"""SELECT id, action, author AS "by", at, identity, other, changed, undoes, refused, reason,
    watched, cast_name AS "cast", person, identity_member, other_member, {_NAMES},
    EXISTS (SELECT 1 FROM directory_trail WHERE undoes = entry.id) AS undone FROM directory_trail AS entry"""
_WORTH_SHOWING = "(changed OR refused IS NOT NULL)"
"""A nightly import of the same gallery would bury the rest."""
_FINAL = "erase", "remove_photo", "undo"


def trail(network: Network, offset: int, limit: int) -> DirectoryTrail:
    [total] = network.column(f"SELECT count(*) FROM directory_trail WHERE {_WORTH_SHOWING}")
    latest = f"{_WORTH_SHOWING} ORDER BY key DESC LIMIT :limit OFFSET :offset"
    directory = Directory(partial(records.recall, network.session))
    page = _entries(network, latest, lambda row: directory.can_undo(row.id), limit=limit, offset=offset)
    return DirectoryTrail(corrections=page, **paging(total, offset, len(page)))


def entries(network: Network, ids: Sequence[str]) -> dict[str, DirectoryEntry]:
    """Of those that the directory has just read, so that nothing later stands in the way of an undo."""
    return {entry.id: entry for entry in _entries(network, "id IN :ids", lambda _: True, ids=list(ids))}


def is_waiting(network: Network, correction: str) -> bool:
    """Whether it is stored, and the directory has yet to read it."""
    query = "SELECT 1 FROM letters WHERE cast_name = :directory AND subject = :id"
    return bool(network.rows(query, directory=DIRECTORY, id=correction))


def telling_of(network: Network, identity: str) -> list[str]:
    """The ids of the corrections that held an identity's name, attributes or photos, the latest first."""
    return network.column(
        """SELECT id FROM directory_trail WHERE (identity IN :ids OR other IN :ids)
           AND action IN ('enrol', 'name', 'attributes') ORDER BY key DESC LIMIT :most""",
        ids=network.lineage(identity),
        most=MAX_ERASED_LETTERS,
    )


def _entries(
    network: Network, condition: str, is_free: Callable[[Any], bool], **values: object
) -> list[DirectoryEntry]:
    rows = network.rows(f"{_ENTRIES} WHERE {condition}", **values)
    labels = identities.labels(network, (key for row in rows for key in (row.identity, row.other)))
    return [
        DirectoryEntry(
            labels={key: labels[key] for key in (row.identity, row.other) if key in labels},
            then={
                key: Then(label=name or label_of_identity(key), thumbnail=_face_of(network, member))
                for key, name, member in (
                    (row.other, row.other_name, row.other_member),
                    (row.identity, row.identity_name, row.identity_member),
                )
                if key in labels
            },
            undoable=row.changed and not row.undone and row.action not in _FINAL and is_free(row),
            **row._asdict(),
        )
        for row in rows
    ]


def _face_of(network: Network, member: str | None) -> str | None:
    """A member's key is a cast, a life and a person, or else no cast, a model and a photo."""
    if not member:
        return None
    cast, life, own_id = member.split("\x01")
    if not cast:
        return identities.photo_url(network, own_id)
    if not (reading := network.cast_named(cast)):
        return None
    return then.face_of(reading, own_id if int(life) == reading.life else former_id(own_id, int(life)))
