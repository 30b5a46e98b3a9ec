"""Reads the log of updates for the live feed. Readers pull from it, so a slow one holds nobody up."""

from typing import NamedTuple

from castline.archive.queries.reading import Cursor, Reading

PAGE = 500


class Backlog(NamedTuple):
    """Where a cast stands, and the next updates as `seq` and JSON. They are None if the reader cannot go on."""

    head: Cursor
    updates: list[tuple[int, str]] | None


def read(reading: Reading, after: Cursor) -> Backlog:
    if after == (head := reading.head):
        return Backlog(head, [])
    query = (
        "SELECT seq, json FROM updates WHERE cast_key = :cast AND life = :life AND seq > :seq ORDER BY seq LIMIT :page"
    )
    updates = [(seq, line.rstrip()) for seq, line in reading.rows(query, seq=after.seq, page=PAGE)]
    # The log has lost its oldest updates to retention, and has gaps if it was folded from a compacted history.
    follows_on = after.epoch == head.epoch and updates and updates[-1][0] == after.seq + len(updates)
    return Backlog(head, updates if follows_on else None)
