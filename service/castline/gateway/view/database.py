"""The view's tables. They live no longer than the process, so their layout needs no version."""

import sqlite3

CACHE_KIB = 64 * 1024

# Times are whole milliseconds, so that adding and removing spans leaves no rounding error behind.
_SCHEMA = """
CREATE TABLE casts (
    key INTEGER PRIMARY KEY, name TEXT UNIQUE, model TEXT DEFAULT '', epoch TEXT DEFAULT '', seq INT DEFAULT 0,
    longest_track INT DEFAULT 0, longest_run INT DEFAULT 0, thumbnails_seen INT DEFAULT 0
);
CREATE TABLE streams (
    cast_key INT, name TEXT, position INT, heard_at REAL, PRIMARY KEY (cast_key, name)
) WITHOUT ROWID;

CREATE TABLE people (
    key INTEGER PRIMARY KEY AUTOINCREMENT, cast_key INT, id TEXT, listed INT DEFAULT 0,
    screen_time INT DEFAULT 0, appearances INT DEFAULT 0, first_seen INT, last_seen INT,
    name TEXT, plain_name TEXT, hidden INT DEFAULT 0, not_a_face INT DEFAULT 0, watched INT DEFAULT 0
);
CREATE INDEX people_by_rank ON people (cast_key, screen_time DESC, key, listed, appearances);

-- Every id that a person has had, the present one included. With `assigned_to`, it tells how to undo a merge.
CREATE TABLE ids (cast_key INT, id TEXT, person INT, merged_into TEXT, PRIMARY KEY (cast_key, id)) WITHOUT ROWID;
CREATE INDEX ids_by_person ON ids (person);

CREATE TABLE tracks (
    cast_key INT, id TEXT, person INT, stream TEXT, start INT, stop INT, appearance TEXT, quality REAL,
    assigned_to TEXT, correction TEXT
);
CREATE UNIQUE INDEX tracks_by_id ON tracks (cast_key, id);
CREATE INDEX tracks_by_time ON tracks (person, stream, start);
CREATE INDEX tracks_by_appearance ON tracks (person, appearance);
CREATE INDEX tracks_by_correction ON tracks (cast_key, correction) WHERE correction NOT NULL;

-- The union of a person's tracks in a stream, as spans that neither overlap nor touch.
CREATE TABLE runs (
    person INT, stream TEXT, stop INT, start INT, cast_key INT, PRIMARY KEY (person, stream, stop)
) WITHOUT ROWID;
CREATE INDEX runs_by_time ON runs (cast_key, stream, stop, start);

CREATE TABLE thumbnails (cast_key INT, track TEXT, arrival INT, person INT, quality REAL, jpeg BLOB);
CREATE UNIQUE INDEX thumbnails_by_track ON thumbnails (cast_key, track);
CREATE INDEX thumbnails_by_arrival ON thumbnails (cast_key, arrival, person);
CREATE INDEX thumbnails_by_quality ON thumbnails (person, quality DESC, arrival) WHERE person IS NOT NULL;
CREATE INDEX thumbnails_waiting ON thumbnails (cast_key, person, arrival) WHERE person IS NULL;

CREATE TABLE vectors (cast_key INT, track TEXT, vector BLOB, read_at REAL);
CREATE UNIQUE INDEX vectors_by_track ON vectors (cast_key, track);
-- Worked out when asked for, and good for as long as the person has that many appearances.
CREATE TABLE means (person INTEGER PRIMARY KEY, cast_key INT, appearances INT, vector BLOB);
CREATE TABLE photos (cast_key INT, id TEXT, person INT, PRIMARY KEY (cast_key, id)) WITHOUT ROWID;
CREATE INDEX photos_by_person ON photos (person);

-- The spans in which a stream was watched. They may overlap.
CREATE TABLE coverage (
    cast_key INT, stream TEXT, start INT, stop INT, PRIMARY KEY (cast_key, stream, start)
) WITHOUT ROWID;
CREATE TABLE captions (
    cast_key INT, seq INT, stream TEXT, start INT, stop INT, tags TEXT, PRIMARY KEY (cast_key, seq)
) WITHOUT ROWID;
CREATE TABLE sightings (
    cast_key INT, seq INT, person_id TEXT, track TEXT, stream TEXT, start REAL, PRIMARY KEY (cast_key, seq)
) WITHOUT ROWID;

CREATE TABLE trail (cast_key INT, seq INT, id TEXT, undoes TEXT, json TEXT, PRIMARY KEY (cast_key, seq)) WITHOUT ROWID;
CREATE INDEX trail_by_id ON trail (cast_key, id);
CREATE INDEX trail_by_undone ON trail (cast_key, undoes);
CREATE TABLE names (
    cast_key INT, seq INT, correction TEXT, person_id TEXT, name TEXT, PRIMARY KEY (cast_key, seq)
) WITHOUT ROWID;
CREATE INDEX names_by_correction ON names (cast_key, correction);

CREATE TABLE backlog (cast_key INT, seq INT, json TEXT, PRIMARY KEY (cast_key, seq)) WITHOUT ROWID;
"""

MERGED_IDS = """WITH RECURSIVE merged (id) AS (
    SELECT ?2 UNION SELECT ids.id FROM merged JOIN ids ON person = ?1 AND merged_into = merged.id)"""
"""Given a person's row and one of their former ids: that id, and all that were merged into it."""


def connect() -> sqlite3.Connection:
    """Open a private database that spills from memory to a file without a name. The caller serialises its use."""
    database = sqlite3.connect("", check_same_thread=False)
    pragmas = f"PRAGMA cache_size = -{CACHE_KIB}; PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON"
    database.executescript(f"{pragmas}; {_SCHEMA}")
    return database


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
