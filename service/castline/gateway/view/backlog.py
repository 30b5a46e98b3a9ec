"""Keeps each cast's latest updates for the live feed. Readers pull from it, so a slow one holds nobody up."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from castline.messages import Update, redacted

KEPT = 10_000
PAGE = 500


class Cursor(NamedTuple):
    """A place in a cast's updates: just after `seq`."""

    epoch: str
    seq: int


class Backlog(NamedTuple):
    """Where a cast stands, and the next updates as `seq` and JSON. They are None if the reader cannot go on."""

    head: Cursor
    updates: list[tuple[int, str]] | None


def append(database: sqlite3.Connection, cast: int, updates: Sequence[Update]) -> None:
    if updates:
        rows = [(cast, update.seq, update.to_json()) for update in updates[-KEPT:]]
        database.executemany("INSERT INTO backlog VALUES (?, ?, ?)", rows)
        database.execute("DELETE FROM backlog WHERE cast_key = ? AND seq <= ?", (cast, updates[-1].seq - KEPT))


def redact(database: sqlite3.Connection, cast: int, seqs: Sequence[int]) -> None:
    for seq in seqs:
        for [line] in database.execute(
            "SELECT json FROM backlog WHERE cast_key = ? AND seq = ?", (cast, seq)
        ).fetchall():
            database.execute("UPDATE backlog SET json = ? WHERE cast_key = ? AND seq = ?", (redacted(line), cast, seq))


def read(database: sqlite3.Connection, cast: int, head: Cursor, after: Cursor) -> Backlog:
    if after == head:
        return Backlog(head, [])
    updates = database.execute(
        "SELECT seq, json FROM backlog WHERE cast_key = ? AND seq > ? ORDER BY seq LIMIT ?", (cast, after.seq, PAGE)
    ).fetchall()
    # A view that was rebuilt from a compacted history has gaps among its older updates.
    follows_on = after.epoch == head.epoch and updates and updates[-1][0] == after.seq + len(updates)
    return Backlog(head, updates if follows_on else None)
