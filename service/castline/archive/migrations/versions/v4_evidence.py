"""Boxes and full frames. The faces that are there already have neither."""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "4", "3"

_CHANGES = """
-- Where the face was, as `packed_boxes` writes it.
ALTER TABLE faces ADD COLUMN boxes {BYTES};
-- A row for each face in each frame, which has this `name` in the media store. `state` is a `frames.State`.
CREATE TABLE frames (face {NAME}, name {NAME}, box {BYTES}, state INT, PRIMARY KEY (face, name)) {CLUSTERED};
CREATE INDEX frames_by_name ON frames (name);
CREATE INDEX frames_to_scrub ON frames (state) WHERE state > 0
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _CHANGES)
