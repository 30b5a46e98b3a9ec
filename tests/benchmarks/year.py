"""Writes a year's archive straight into the tables, since folding ten million appearances would take an hour."""

import numpy as np
from msgspec.structs import asdict

from castline.archive import rows
from castline.archive.database import scoped
from castline.archive.spans import DAY, HOUR, PERIOD_HOURS
from tests.gateway.parts import Script

DAYS = 365
END = 1_800_000_000_000 // DAY * DAY
LEADS, REGULARS, GUESTS_A_DAY, FACE_DAYS = 10, 500, 20, 30
VECTOR = np.ones(128, "<f2").tobytes()


def appearances(count):
    """One cast's, of one track each. Leads have a third of them and regulars another; guests stay for a day."""
    random, step = np.random.default_rng(1), DAYS * DAY // count
    start = END - DAYS * DAY + step * np.arange(count)
    guests = LEADS + REGULARS + (start - start[0]) // DAY * GUESTS_A_DAY + random.integers(GUESTS_A_DAY, size=count)
    kinds = [random.integers(LEADS, size=count), LEADS + random.integers(REGULARS, size=count), guests]
    return np.choose(random.integers(3, size=count), kinds), start, start + min(step, 3000)


def load(session, table, columns, values):
    if session.is_sqlite:
        cursor = session.connection.connection.cursor()
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES (?{', ?' * columns.count(',')})", values)
    else:
        with session.connection.connection.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)


def totals(person, start, stop):
    for hours in PERIOD_HOURS:
        size = hours * HOUR
        period, within = start // size, np.minimum(stop, (start // size + 1) * size) - start
        cells, at = np.unique(np.concatenate([period, period + 1]) << 24 | np.tile(person, 2), return_inverse=True)
        time = np.bincount(at, np.concatenate([within, stop - start - within])).astype(int)
        begun = np.bincount(at[: len(start)], minlength=len(cells))
        for cell, *sums in zip(*(each[time > 0].tolist() for each in (cells, time, begun)), strict=True):
            yield hours, cell >> 24, cell & 0xFFFFFF, *sums


def fill(archive, count):
    """The cast `year`. Its faces and its log are those of the latest 30 days, and its pictures are left out."""
    Script("year").watch((END - DAYS * DAY) / 1000, END / 1000).play(archive)
    person, start, stop = appearances(count)
    with archive._database.writing() as session:
        [(cast, stream)] = session.rows("SELECT cast_key, key FROM streams")
        people = stream + 1
        first = people + person.max() + 1
        first, recent = int(first), int(np.searchsorted(start, END - FACE_DAYS * DAY))

        def each(begin=0):
            for at in range(begin, count, 100_000):
                share = (column[at : at + 100_000].tolist() for column in (person, start, stop))
                for number, (who, *span) in enumerate(zip(*share, strict=True), at):
                    yield number, scoped(cast, f"t{number:09}"), who, *span

        session.run("DELETE FROM sources")  # So that any data folder may take the archive for its own.
        indexes = drop_indexes(session)
        rows_of = {
            ("appearances", "key, person, stream, label, start, stop, at, confidence"): (
                (first + n, people + who, stream, name, a, b, b / 1000, 1 - n % 20 / 100)
                for n, name, who, a, b in each()
            ),
            ("tracks", "key, appearance, start, stop, quality, assigned_to"): (
                (name, first + n, a, b, 0.8, f"p{who + 1}") for n, name, who, a, b in each()
            ),
            ("vectors", "key, at, vector"): ((-n - 1, 4e9, VECTOR) for n, *_ in each(recent)),
            ("faces", "key, person, quality, vector, pack, place, size"): (
                (name, people + who, n % 97 / 97, -n - 1, f"none/{n // 80}", 0, 1) for n, name, who, *_ in each(recent)
            ),
            ("totals", "stream, hours, period, person, screen_time, appearances"): (
                (stream, hours, period, people + who, *sums)
                for hours, period, who, *sums in totals(person, start, stop)
            ),
        }
        for (table, columns), values in rows_of.items():
            load(session, table, columns, values)
        times, counts = np.bincount(person, stop - start).astype(int).tolist(), np.bincount(person).tolist()
        listed = [
            rows.Person(people + who, cast, f"p{who + 1}", listed=True, screen_time=times[who], appearances=counts[who])
            for who in np.unique(person).tolist()
        ]
        session.put("people", map(asdict, listed))
        session.put("ids", ({"key": scoped(cast, each.id), "person": each.key} for each in listed))
        keys = first + count - (cast << rows.CAST_SHIFT)
        session.run("UPDATE casts SET keys = :keys, listed = :listed, longest = 3000", keys=keys, listed=len(listed))
        for statement in *indexes, *["ANALYZE"] * (not session.is_sqlite):
            session.connection.exec_driver_sql(statement)
    archive._database.empty_log()


def drop_indexes(session):
    """Returns what makes them again, which is quicker afterwards."""
    query = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN :tables"
    if not session.is_sqlite:
        query = (
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN :tables AND strpos(indexname, '_by_') > 0"
        )
    indexes = dict(session.rows(query, tables=["appearances", "tracks", "faces", "vectors"]))
    for name in indexes:
        session.run(f"DROP INDEX {name}")
    return indexes.values()
