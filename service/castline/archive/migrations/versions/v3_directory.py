"""The directory: its inbox, its state, what the gateway reads of it, and alerts.

What can be erased lies in `slots`, and as before in `names` and `faces`, where the directory's rows have the cast 0.
"""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "3", "2"

_SCHEMA = """
-- On SQLite a slot is never deleted or resized, but zeroed and used again. So it never moves, which could leave a copy.
CREATE TABLE slots (key {COUNTER}, content {BYTES});
CREATE TABLE free_slots (size INT, slot BIGINT, PRIMARY KEY (size, slot)) {CLUSTERED};

CREATE TABLE letters (key {COUNTER}, cast_name {NAME}, subject {NAME}, slot BIGINT, erases BOOLEAN, at FLOAT);
CREATE INDEX letters_by_subject ON letters (cast_name, subject);
CREATE INDEX erasing_letters ON letters (key) WHERE erases;
-- The directory's own records. It holds the `awake` ones in memory, and reads another when it needs it.
CREATE TABLE directory (key {NAME} PRIMARY KEY, slot BIGINT, awake BOOLEAN, revision BIGINT) {CLUSTERED};
CREATE INDEX directory_awake ON directory (key) WHERE awake;
CREATE INDEX directory_by_revision ON directory (revision);

-- `name` is a key of `names`, and `attributes` a slot. If a cast gave it, `named_as` is that person.
CREATE TABLE identities (
    id {NAME} PRIMARY KEY, name BIGINT, named_as BIGINT, attributes BIGINT, watched_since FLOAT, successor {NAME}
) {CLUSTERED};
CREATE INDEX identities_by_name ON identities (name) WHERE name IS NOT NULL;
CREATE INDEX identities_by_successor ON identities (successor) WHERE successor IS NOT NULL;
CREATE INDEX identities_watched ON identities (id) WHERE watched_since IS NOT NULL;
-- `doubt` is an identity that the person may belong to instead. `overruled` is a name of theirs that gave way.
CREATE TABLE members (
    key {NAME} PRIMARY KEY, identity {NAME}, cast_key BIGINT, person BIGINT, confidence FLOAT, confirmed BOOLEAN,
    doubt {NAME}, doubt_confidence FLOAT, overruled BIGINT, has_face BOOLEAN
) {CLUSTERED};
CREATE INDEX members_by_identity ON members (identity);
CREATE INDEX members_by_person ON members (person);
CREATE INDEX members_with_faces ON members (key) WHERE has_face;
CREATE INDEX members_by_cast ON members (cast_key);
CREATE INDEX members_by_doubt ON members (doubt) WHERE doubt IS NOT NULL;
-- Enrolled photos, and crops from the broadcast. A crop has the `member` and the `face` that it was copied from.
CREATE TABLE gallery (
    id {NAME} PRIMARY KEY, identity {NAME}, enrolled BOOLEAN, member {NAME}, face {NAME}, quality FLOAT
) {CLUSTERED};
CREATE INDEX gallery_by_identity ON gallery (identity);
CREATE INDEX gallery_by_member ON gallery (member) WHERE member IS NOT NULL;
CREATE TABLE directory_trail (
    key {COUNTER}, id {NAME} UNIQUE, action TEXT, author TEXT, at FLOAT, identity {NAME}, other {NAME}, changed BOOLEAN,
    undoes {NAME}, refused TEXT, reason TEXT, watched BOOLEAN, cast_name {NAME}, person {NAME}
);
CREATE INDEX directory_trail_by_identity ON directory_trail (identity);
CREATE INDEX directory_trail_by_undone ON directory_trail (undoes) WHERE undoes IS NOT NULL;

-- When a stream's shots came long after their time.
CREATE TABLE late_spans (stream BIGINT, since BIGINT, start BIGINT, stop BIGINT, at FLOAT, PRIMARY KEY (stream, since));
-- How far each cast's updates have been looked through for alerts.
CREATE TABLE lookouts (cast_key {KEY}, life INT, seq BIGINT);
INSERT INTO lookouts SELECT key, life, seq FROM casts;
-- `origin` is the identity that an alert was raised for, to which it returns if a link is undone.
CREATE TABLE alerts (
    key {COUNTER}, id {NAME} UNIQUE, identity {NAME}, cast_key BIGINT, life INT, stream BIGINT, person BIGINT,
    track {NAME}, start BIGINT, stop BIGINT, confidence FLOAT, still BOOLEAN, late BOOLEAN, at FLOAT,
    acknowledged_by TEXT, acknowledged_at FLOAT, origin {NAME}
);
CREATE INDEX alerts_by_origin ON alerts (origin);
CREATE INDEX alerts_by_visit ON alerts (identity, stream, stop);
CREATE INDEX alerts_by_person ON alerts (person);
CREATE INDEX alerts_by_cast ON alerts (cast_key, key);
CREATE INDEX alerts_unread ON alerts (key) WHERE acknowledged_at IS NULL;
-- Alerts that a webhook has yet to take. `alert` is an alert's key.
CREATE TABLE deliveries (webhook {NAME}, alert BIGINT, due FLOAT, attempts INT, PRIMARY KEY (webhook, alert));
CREATE INDEX deliveries_by_due ON deliveries (webhook, due)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
