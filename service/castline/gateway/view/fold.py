"""Folds one cast's share of a batch into the tables."""

import sqlite3
from collections.abc import Sequence

from castline.gateway.view import backlog
from castline.gateway.view.database import milliseconds
from castline.gateway.view.faces import Faces
from castline.gateway.view.roster import Roster
from castline.messages import Assigned, Expired, Face, Listed, Merged, Started, Update, Watched

CLOCK_JUMP_MS = 60_000
"""A shot this far behind its stream's position is not late: the clock went back, or a wild timestamp came before."""


def fold(
    database: sqlite3.Connection,
    name: str,
    updates: Sequence[Update],
    new_faces: Sequence[Face],
    heard: dict[str, float],
) -> None:
    """`heard` holds the Unix time of each stream's latest shot."""
    database.execute("INSERT OR IGNORE INTO casts (name) VALUES (?)", (name,))
    cast, epoch, seq = database.execute("SELECT key, epoch, seq FROM casts WHERE name = ?", (name,)).fetchone()
    fresh: list[Update] = []
    for update in updates:
        if isinstance(update, Started) and update.epoch != epoch:
            _reset(database, cast, update)
            epoch, seq, fresh = update.epoch, update.seq, [update]
        elif update.seq > seq:
            seq = update.seq
            fresh.append(update)

    faces = Faces(database, cast)
    faces.add(new_faces)
    roster = Roster(database, cast, faces)
    for update in fresh:
        match update:
            case Assigned():
                roster.assign(update)
            case Merged():
                roster.merge(update.person, update.into)
            case Listed():
                roster.set_listed(update.person, listed=update.listed)
            case Expired():
                roster.expire(update.person)
    _advance_streams(database, cast, fresh, heard)
    roster.save()
    faces.prune()
    backlog.append(database, cast, fresh)
    database.execute("UPDATE casts SET seq = ? WHERE key = ?", (seq, cast))


def _advance_streams(database: sqlite3.Connection, cast: int, updates: list[Update], heard: dict[str, float]) -> None:
    # A batch may end before a new stream's first `watched`, and its tracks must be found all the same.
    with_tracks = {update.stream for update in updates if isinstance(update, Assigned)}
    database.executemany(
        "INSERT OR IGNORE INTO streams (cast_key, name) VALUES (?, ?)", [(cast, stream) for stream in with_tracks]
    )
    database.executemany(
        f"""INSERT INTO streams VALUES (?, ?, ?, ?) ON CONFLICT (cast_key, name) DO UPDATE SET
                heard_at = excluded.heard_at,
                position = iif(position - excluded.position BETWEEN 0 AND {CLOCK_JUMP_MS}, position, excluded.position)
        """,
        [(cast, shot.stream, milliseconds(shot.end), heard[shot.stream]) for shot in updates if type(shot) is Watched],
    )


def _reset(database: sqlite3.Connection, cast: int, started: Started) -> None:
    for table in ("streams", "people", "ids", "tracks", "runs", "backlog"):
        database.execute(f"DELETE FROM {table} WHERE cast_key = ?", (cast,))
    # Thumbnails without a person may have come ahead of this update.
    database.execute("DELETE FROM thumbnails WHERE cast_key = ? AND person IS NOT NULL", (cast,))
    database.execute(
        "UPDATE casts SET model = ?, epoch = ?, longest_track = 0 WHERE key = ?", (started.model, started.epoch, cast)
    )
