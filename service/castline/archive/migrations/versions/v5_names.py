"""Names that the picture printed."""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "5", "4"

_SCHEMA = """
-- A name caption belongs to whoever has its `face`, and goes with it. Its text is in a `slot`, so it can be erased.
CREATE TABLE printed (key {COUNTER}, face {NAME} UNIQUE, cast_key BIGINT, slot BIGINT);
CREATE INDEX printed_by_cast ON printed (cast_key, key);
CREATE INDEX names_by_person ON names (cast_key, person_id)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
