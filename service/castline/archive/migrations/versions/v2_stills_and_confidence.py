"""Stills and confidence. The rows that are there already are of people in person, and have no confidence."""

from alembic import op

from castline.archive.migrations.dialects import run_statements

revision, down_revision = "2", "1"

_CHANGES = """
ALTER TABLE tracks ADD COLUMN still BOOLEAN DEFAULT false;
-- These two are those of its latest `assigned`. Of an appearance's tracks, the highest `seq` gives the confidence.
ALTER TABLE tracks ADD COLUMN confidence FLOAT;
ALTER TABLE tracks ADD COLUMN seq BIGINT DEFAULT 0;

-- JSON: the parts of `spans` that only still tracks cover, or null. `still` says whether they are over half.
ALTER TABLE appearances ADD COLUMN stills TEXT;
ALTER TABLE appearances ADD COLUMN still BOOLEAN DEFAULT false;
ALTER TABLE appearances ADD COLUMN confidence FLOAT;

-- The part of `screen_time` in which the person was shown only as a still.
ALTER TABLE totals ADD COLUMN still_time BIGINT DEFAULT 0;
ALTER TABLE people ADD COLUMN still_time BIGINT DEFAULT 0;
CREATE INDEX people_by_time_in_person ON people (cast_key, (screen_time - still_time) DESC, screen_time DESC, key)
"""


def upgrade() -> None:
    run_statements(op.get_bind(), _CHANGES)
