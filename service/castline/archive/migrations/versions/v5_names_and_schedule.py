"""Names that the picture printed, the schedule, signalled advert breaks, what makes corrections safe, and sign-outs."""

import sqlalchemy
from alembic import op

from castline.archive.migrations.dialects import run_statements
from castline.messages.text import searchable

revision, down_revision = "5", "4"

_SCHEMA = """
-- A name caption belongs to whoever has its `face`, and goes with it. Its text is in a `slot`, so it can be erased.
CREATE TABLE printed (key {COUNTER}, face {NAME} UNIQUE, cast_key BIGINT, slot BIGINT);
CREATE INDEX printed_by_cast ON printed (cast_key, key);
CREATE INDEX names_by_person ON names (cast_key, person_id);

-- `channel` is a `plain_name`, which needs no stream yet. On a channel, the entries of one `kind` never overlap.
CREATE TABLE schedule (
    channel {NAME}, kind {NAME}, start BIGINT, stop BIGINT, title TEXT, at FLOAT, PRIMARY KEY (channel, kind, start)
) {CLUSTERED};
CREATE INDEX schedule_by_age ON schedule (at);
-- A guide has several names for a channel, and a stream that comes later may have any of them. A name
-- that has entries of its own is its own `channel`.
CREATE TABLE channel_aliases (alias {NAME} PRIMARY KEY, channel {NAME}) {CLUSTERED};
-- The pieces of a change wait here for the last of them. Once it is made, they stay for a while without `content`.
CREATE TABLE schedule_pieces (change {NAME}, number INT, content {BYTES}, at FLOAT, PRIMARY KEY (change, number));
-- A row for each unbroken break, with the life of the cast in which it was watched.
CREATE TABLE signalled_breaks (
    stream BIGINT, start BIGINT, stop BIGINT, life INT, at FLOAT, PRIMARY KEY (stream, start)
) {CLUSTERED};
CREATE INDEX signalled_breaks_by_age ON signalled_breaks (at);

-- Versions are made of these. The first two are each a `seq`, and the directory counts the third.
ALTER TABLE people ADD COLUMN changed BIGINT DEFAULT 0;
ALTER TABLE people ADD COLUMN absorbed BIGINT DEFAULT 0;
ALTER TABLE identities ADD COLUMN revision BIGINT DEFAULT 0;
-- The best face of each side at the time when this id was merged away.
ALTER TABLE ids ADD COLUMN face {NAME};
ALTER TABLE ids ADD COLUMN heir_face {NAME};
-- These three are as a `corrected` update has them.
ALTER TABLE trail ADD COLUMN unchanged BOOLEAN DEFAULT false;
ALTER TABLE trail ADD COLUMN repeats {NAME};
ALTER TABLE trail ADD COLUMN lapsed BOOLEAN DEFAULT false;
-- The name that a person of a correction had from their identity. It is a key of `names`, as are those below.
CREATE TABLE trail_names (
    cast_key BIGINT, life INT, seq BIGINT, person_id {NAME}, name BIGINT, at FLOAT,
    PRIMARY KEY (cast_key, life, seq, person_id)
) {CLUSTERED};
-- The name that a correction gave, and for each of its identities their name and one of their `members` at the time.
ALTER TABLE directory_trail ADD COLUMN name BIGINT;
ALTER TABLE directory_trail ADD COLUMN identity_name BIGINT;
ALTER TABLE directory_trail ADD COLUMN identity_member TEXT;
ALTER TABLE directory_trail ADD COLUMN other_name BIGINT;
ALTER TABLE directory_trail ADD COLUMN other_member TEXT;
-- Suggested names that an analyst has rejected. They outlast the trail.
CREATE TABLE rejections (correction {NAME} PRIMARY KEY, person_id {NAME}, digest TEXT) {CLUSTERED};
CREATE INDEX rejections_by_person ON rejections (person_id);

-- Cookies that were signed out. A row with an empty `digest` stands for all of its token's that end by `until`.
CREATE TABLE sign_outs (key {COUNTER}, token {NAME}, digest {NAME}, until BIGINT, UNIQUE (token, digest));
CREATE INDEX sign_outs_by_age ON sign_outs (until)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
    _fold_names_anew(op.get_bind())


def _fold_names_anew(connection: sqlalchemy.Connection) -> None:
    """A search now takes letters such as ø for plain ones. Each row keeps its length, so that SQLite leaves no copy."""
    rows = [
        {"key": key, "plain": new + " " * (len(plain.encode()) - len(new.encode()))}
        for key, name, plain in connection.exec_driver_sql("SELECT key, name, plain FROM names WHERE trim(name) <> ''")
        if (new := searchable(name)) != plain
    ]
    if rows:
        connection.execute(sqlalchemy.text("UPDATE names SET plain = :plain WHERE key = :key"), rows)
