"""Answers who corrected the directory, and what became of it."""

from collections.abc import Sequence

from castline.archive.queries import identities
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.messages.directory import MAX_ERASED_LETTERS
from castline.messages.identities import DirectoryEntry, DirectoryTrail

_ENTRIES = """SELECT id, action, author AS "by", at, identity, other, changed, undoes, refused, reason,
    watched, cast_name AS "cast", person,
    EXISTS (SELECT 1 FROM directory_trail WHERE undoes = entry.id) AS undone FROM directory_trail AS entry"""
_WORTH_SHOWING = "(changed OR refused IS NOT NULL)"
"""A nightly import of the same gallery would bury the rest."""


def trail(network: Network, offset: int, limit: int) -> DirectoryTrail:
    [total] = network.column(f"SELECT count(*) FROM directory_trail WHERE {_WORTH_SHOWING}")
    latest = f"{_WORTH_SHOWING} ORDER BY key DESC LIMIT :limit OFFSET :offset"
    page = _entries(network, latest, limit=limit, offset=offset)
    return DirectoryTrail(corrections=page, **paging(total, offset, len(page)))


def entries(network: Network, ids: Sequence[str]) -> dict[str, DirectoryEntry]:
    """Of those that the directory has read."""
    return {entry.id: entry for entry in _entries(network, "id IN :ids", ids=list(ids))}


def telling_of(network: Network, identity: str) -> list[str]:
    """The ids of the corrections that held an identity's name, attributes or photos, the latest first."""
    return network.column(
        """SELECT id FROM directory_trail WHERE (identity IN :ids OR other IN :ids)
           AND action IN ('enrol', 'name', 'attributes') ORDER BY key DESC LIMIT :most""",
        ids=network.lineage(identity),
        most=MAX_ERASED_LETTERS,
    )


def _entries(network: Network, condition: str, **values: object) -> list[DirectoryEntry]:
    rows = network.rows(f"{_ENTRIES} WHERE {condition}", **values)
    labels = identities.labels(network, (key for row in rows for key in (row.identity, row.other)))
    return [
        DirectoryEntry(labels={key: labels[key] for key in (row.identity, row.other) if key in labels}, **row._asdict())
        for row in rows
    ]
