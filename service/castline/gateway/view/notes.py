"""Keeps the updates that are looked up one by one: corrections, names, captions and sightings."""

import json
import sqlite3

from castline.gateway.view import backlog
from castline.gateway.view.database import milliseconds
from castline.messages import Corrected, Erased, Named, Spotted, Tagged, Update


def note(database: sqlite3.Connection, cast: int, update: Update) -> None:
    def insert(table: str, *values: object) -> None:
        database.execute(f"INSERT INTO {table} VALUES (?, ?{', ?' * len(values)})", (cast, update.seq, *values))

    match update:
        case Tagged() if update.tags:
            span = milliseconds(update.start), milliseconds(update.end)
            insert("captions", update.stream, *span, json.dumps(update.tags, ensure_ascii=False))
        case Named():
            insert("names", update.correction, update.person, update.name)
        case Spotted():
            insert("sightings", update.person, update.track, update.stream, update.start)
        case Corrected():
            insert("trail", update.correction, None if update.refused else update.undoes, update.to_json())
        case Erased():
            for table in "names", "captions":
                rows = ((cast, seq) for seq in update.redacted)
                database.executemany(f"DELETE FROM {table} WHERE cast_key = ? AND seq = ?", rows)
            backlog.redact(database, cast, update.redacted)
