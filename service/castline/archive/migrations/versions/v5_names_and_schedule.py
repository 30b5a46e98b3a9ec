"""Names that the picture printed, the schedule, and the advert breaks that streams signal."""

from alembic import op

from castline.archive.migrations.dialects import run_statements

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
CREATE INDEX signalled_breaks_by_age ON signalled_breaks (at)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
