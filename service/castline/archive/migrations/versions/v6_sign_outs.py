"""The cookies that were signed out."""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "6", "5"

_SCHEMA = """
-- Cookies that were signed out. A row with an empty `digest` stands for all of its token's that end by `until`.
CREATE TABLE sign_outs (key {COUNTER}, token {NAME}, digest {NAME}, until BIGINT, UNIQUE (token, digest));
CREATE INDEX sign_outs_by_age ON sign_outs (until)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _SCHEMA)
