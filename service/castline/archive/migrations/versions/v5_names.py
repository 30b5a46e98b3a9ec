"""Names that the picture printed."""

revision, down_revision = "5", "4"


def upgrade() -> None:
    pass
