"""The archive's place in each log that it folds. It commits with the batch, so nothing is folded twice."""

from collections.abc import Sequence
from typing import NamedTuple

from castline.archive.database import Session

DIRECTORY = "directory"
"""Its place counts the directory's commits."""


class Step(NamedTuple):
    """A batch's way through a log. Only the log's reader knows what a place means, and "" is the beginning."""

    source: str
    before: str
    after: str
    caught_up: bool = True
    """The batch reached the log's end."""


class OvertakenError(Exception):
    """The batch was folded already: by another archiver, or in a commit whose answer was lost."""


def places(session: Session, sources: Sequence[str]) -> list[str]:
    found = dict(session.rows("SELECT name, place FROM sources WHERE name IN :sources", sources=list(sources)))
    return [found.get(source, "") for source in sources]


def advance(session: Session, step: Step) -> None:
    """It locks the source until the commit."""
    session.run("INSERT INTO sources VALUES (:source, '', 0, false) ON CONFLICT DO NOTHING", source=step.source)
    moved = session.run(
        """UPDATE sources SET place = :after, caught_up = caught_up OR :caught_up
           WHERE name = :source AND place = :before""",
        **step._asdict(),
    )
    if not moved:
        raise OvertakenError


def have_caught_up(session: Session, sources: Sequence[str]) -> bool:
    """Whether each has been folded to its end at some time."""
    done = session.column("SELECT name FROM sources WHERE caught_up AND name IN :sources", sources=list(sources))
    return len(done) == len(sources)


def next_pack(session: Session, source: str) -> str:
    """A batch that is made again gets the same names, and so overwrites what a failed one left in the media store."""
    number = session.value("UPDATE sources SET packs = packs + 1 WHERE name = :source RETURNING packs", source=source)
    return f"faces/{source}/{number // 4096}/{number}.v1"
