"""Folds one cast's share of a batch into the tables."""

import sqlite3
from collections.abc import Sequence

from castline.gateway.view import backlog
from castline.gateway.view.database import milliseconds
from castline.gateway.view.faces import Faces
from castline.gateway.view.notes import note
from castline.gateway.view.reading import LIVE_SECONDS
from castline.gateway.view.roster import Roster
from castline.gateway.view.spans import UNIX_TIME_FROM
from castline.messages import (
    Assigned,
    Corrected,
    Enrolled,
    Erased,
    Expired,
    Face,
    Flagged,
    Listed,
    Merged,
    Named,
    Started,
    Update,
    Watched,
)

BACKLOG_MS = 60_000
"""A shot this far behind its stream's position is part of a backlog, unless the clock went back or was wild before."""
WILD_MS = 3_600_000
"""A Unix time this far in the future is wrong."""


def fold(
    database: sqlite3.Connection,
    name: str,
    updates: Sequence[Update],
    new_faces: Sequence[Face],
    heard: dict[str, float],
    now: float,
) -> None:
    """`heard` holds the Unix time of each stream's latest shot."""
    database.execute("INSERT OR IGNORE INTO casts (name) VALUES (?)", (name,))
    cast, seq = database.execute("SELECT key, seq FROM casts WHERE name = ?", (name,)).fetchone()
    fresh: list[Update] = []
    for update in updates:
        if isinstance(update, Started):  # The same first shot gives the same epoch again.
            _reset(database, cast, update)
            seq, fresh = update.seq, [update]
        elif update.seq > seq:
            seq = update.seq
            fresh.append(update)

    faces = Faces(database, cast)
    faces.add(new_faces, now)
    backlog.append(database, cast, fresh)
    roster = Roster(database, cast, faces)
    for update in fresh:
        _apply(update, roster, faces)
        if type(update) not in (Assigned, Watched):
            note(database, cast, update)
    _advance_streams(database, cast, fresh, heard)
    roster.save()
    faces.prune()
    database.execute("UPDATE casts SET seq = ? WHERE key = ?", (seq, cast))


def _apply(update: Update, roster: Roster, faces: Faces) -> None:
    match update:
        case Assigned():
            roster.assign(update)
        case Merged():
            roster.merge(update.person, update.into)
        case Listed():
            roster.set_listed(update.person, listed=update.listed)
        case Expired():
            roster.expire(update.person)
        case Named():
            roster.name(update)
        case Flagged():
            roster.flag(update)
        case Enrolled():
            roster.enrol(update)
        case Corrected() if update.restores:
            roster.unmerge(update.restores, update.others[0])
        case Erased():
            faces.erase(*update.tracks)


def _advance_streams(database: sqlite3.Connection, cast: int, updates: list[Update], heard: dict[str, float]) -> None:
    shots = [update for update in updates if type(update) is Watched]
    # A batch may end before a new stream's first `watched`, and its tracks must be found all the same.
    with_tracks = {update.stream for update in updates if isinstance(update, Assigned)}
    database.executemany(
        "INSERT OR IGNORE INTO streams (cast_key, name) VALUES (?, ?)", [(cast, stream) for stream in with_tracks]
    )
    # Only time tells a backlog from a clock that went back: beside a backlog, the present keeps arriving.
    database.executemany(
        f"""INSERT INTO streams VALUES (?, ?, ?, ?) ON CONFLICT (cast_key, name) DO UPDATE SET
                heard_at = excluded.heard_at,
                position = iif(position - excluded.position BETWEEN 0 AND {BACKLOG_MS}, position, excluded.position)
            WHERE position IS NULL OR position - excluded.position <= {BACKLOG_MS}
                OR excluded.heard_at - heard_at >= {LIVE_SECONDS}
                OR position >= max({UNIX_TIME_FROM}, excluded.heard_at * 1000 + {WILD_MS})
        """,
        [(cast, shot.stream, milliseconds(shot.end), heard[shot.stream]) for shot in shots],
    )
    runs: dict[tuple[str, float], float] = {}
    for shot in shots:
        runs[shot.stream, shot.since] = max(shot.end, runs.get((shot.stream, shot.since), shot.end))
    database.executemany(
        "INSERT INTO coverage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET stop = max(stop, excluded.stop)",
        [(cast, stream, milliseconds(since), milliseconds(end)) for (stream, since), end in runs.items()],
    )


def _reset(database: sqlite3.Connection, cast: int, started: Started) -> None:
    notes = "coverage", "captions", "sightings", "trail", "names", "backlog"
    for table in "streams", "people", "ids", "tracks", "photos", "means", "runs", *notes:
        database.execute(f"DELETE FROM {table} WHERE cast_key = ?", (cast,))
    # Thumbnails without a person may have come ahead of this update.
    database.execute("DELETE FROM thumbnails WHERE cast_key = ? AND person IS NOT NULL", (cast,))
    database.execute(
        "UPDATE casts SET model = ?, epoch = ?, longest_track = 0 WHERE key = ?", (started.model, started.epoch, cast)
    )
