"""The archive's tables.

Times on a stream's clock are whole milliseconds, so that adding and removing spans leaves no rounding error. `at` is
Unix time in seconds. A key of text is `scoped` to its cast, and one of a cast's own numbers comes from `Cast.new_key`.

What can be erased lies only in `names`, `vectors` and `updates`. Their rows are appended in the order of their keys,
and erased by overwriting them at the same length. SQLite then never moves one, which could leave a copy behind.
"""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "1", None

_SCHEMA = """
CREATE TABLE about (name {NAME} PRIMARY KEY, value TEXT);
-- How far each log has been folded, and how many packs its faces have filled.
CREATE TABLE sources (name {NAME} PRIMARY KEY, place TEXT, packs BIGINT, caught_up BOOLEAN);

-- `life` counts the cast's resets. `listed` counts the people on its list, and `longest` is its longest appearance.
CREATE TABLE casts (
    key {COUNTER}, name {NAME} UNIQUE, model TEXT DEFAULT '', epoch TEXT DEFAULT '', seq BIGINT DEFAULT 0,
    life INT DEFAULT 0, started_at FLOAT DEFAULT 0, keys BIGINT DEFAULT 0, listed INT DEFAULT 0,
    longest BIGINT DEFAULT 0, dimension INT DEFAULT 0
);
-- `former_stop` is where the stream had been watched up to at the latest reset. Its record has aged out up to
-- `forgotten_stop`.
CREATE TABLE streams (
    key {KEY}, cast_key BIGINT, name {NAME}, position BIGINT, heard_at FLOAT, last_start BIGINT, former_stop BIGINT,
    forgotten_stop BIGINT, UNIQUE (cast_key, name)
);
-- The spans in which a stream was watched, in each life. They may overlap.
CREATE TABLE coverage (
    stream BIGINT, start BIGINT, life INT, stop BIGINT, at FLOAT, PRIMARY KEY (stream, start, life)
) {CLUSTERED};
CREATE INDEX coverage_by_age ON coverage (at);

CREATE TABLE people (
    key {KEY}, cast_key BIGINT, id {NAME}, name BIGINT, listed BOOLEAN, hidden BOOLEAN, not_a_face BOOLEAN,
    watched BOOLEAN, former BOOLEAN, screen_time BIGINT, appearances BIGINT
);
CREATE INDEX people_by_rank ON people (cast_key, screen_time DESC, key);
CREATE INDEX people_by_name ON people (name) WHERE name IS NOT NULL;
-- Every id that a person has had, the present one included. With `assigned_to`, it tells how to undo a merge.
CREATE TABLE ids (key {NAME} PRIMARY KEY, person BIGINT, merged_into TEXT) {CLUSTERED};
CREATE INDEX ids_by_person ON ids (person);
-- People who were erased, and whose appearances have yet to be deleted.
CREATE TABLE purges (person {KEY});

-- The record. `spans` is JSON, and null where the appearance is one unbroken span.
CREATE TABLE appearances (
    key {KEY}, person BIGINT, stream BIGINT, label {NAME}, start BIGINT, stop BIGINT, spans TEXT, at FLOAT
);
CREATE INDEX appearances_by_start ON appearances (person, start);
CREATE INDEX appearances_by_stop ON appearances (person, stop);
CREATE INDEX appearances_by_stream ON appearances (stream, stop);
CREATE INDEX appearances_by_label ON appearances (label);
-- The pieces of each appearance, which a correction names one by one.
CREATE TABLE tracks (
    key {NAME} PRIMARY KEY, appearance BIGINT, start BIGINT, stop BIGINT, quality FLOAT, assigned_to TEXT,
    correction {NAME}
) {CLUSTERED};
CREATE INDEX tracks_by_appearance ON tracks (appearance);
CREATE INDEX tracks_by_correction ON tracks (correction) WHERE correction IS NOT NULL;
-- A person's time on a stream within a period of so many `hours`, and how many appearances began in it.
CREATE TABLE totals (
    stream BIGINT, hours INT, period BIGINT, person BIGINT, screen_time BIGINT, appearances BIGINT,
    PRIMARY KEY (stream, hours, period, person)
) {CLUSTERED};

-- A face may come before its track, and has no person until then. Its JPEG is `size` bytes from `place` in a pack.
CREATE TABLE faces (
    key {NAME} PRIMARY KEY, person BIGINT, quality FLOAT, vector BIGINT, pack {NAME}, place INT, size INT
) {CLUSTERED};
CREATE INDEX faces_by_quality ON faces (person, quality DESC, vector) WHERE pack IS NOT NULL;
CREATE INDEX faces_by_person ON faces (person, vector);
CREATE INDEX faces_by_vector ON faces (vector);
CREATE INDEX faces_by_pack ON faces (pack) WHERE pack IS NOT NULL;
CREATE TABLE vectors (key {COUNTER}, at FLOAT, vector {BYTES});
CREATE INDEX vectors_by_age ON vectors (at);
CREATE TABLE photos (key {NAME} PRIMARY KEY, person BIGINT) {CLUSTERED};
CREATE INDEX photos_by_person ON photos (person);
-- Packs that still hold pictures which no face refers to. An erasure waits for the `urgent` ones.
CREATE TABLE stale_packs (name {NAME} PRIMARY KEY, urgent BOOLEAN) {CLUSTERED};
CREATE INDEX stale_packs_by_urgency ON stale_packs (urgent);

-- The packs themselves, where there is no media store.
CREATE TABLE media (name {NAME} PRIMARY KEY, content {BYTES});

CREATE TABLE updates (key {COUNTER}, cast_key BIGINT, life INT, seq BIGINT, is_caption BOOLEAN, at FLOAT, json TEXT);
CREATE INDEX updates_by_seq ON updates (cast_key, life, seq);
CREATE INDEX captions ON updates (cast_key, life, seq) WHERE is_caption;
CREATE TABLE names (
    key {COUNTER}, cast_key BIGINT, life INT, seq BIGINT, correction {NAME}, person_id {NAME}, at FLOAT,
    name TEXT, plain TEXT
);
CREATE INDEX names_by_seq ON names (cast_key, life, seq);
CREATE INDEX names_by_correction ON names (cast_key, life, correction);
CREATE TABLE trail (
    cast_key BIGINT, life INT, seq BIGINT, id {NAME}, action TEXT, undoes {NAME}, json TEXT, at FLOAT,
    PRIMARY KEY (cast_key, life, seq)
);
CREATE INDEX trail_by_id ON trail (cast_key, life, id);
CREATE INDEX trail_by_undone ON trail (cast_key, life, undoes);
CREATE TABLE sightings (
    cast_key BIGINT, seq BIGINT, person_id {NAME}, track {NAME}, at FLOAT, PRIMARY KEY (cast_key, seq)
)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
