"""Folds updates and faces into the tables. The result does not depend on how they were batched."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import asdict

from castline.archive.database import Session
from castline.archive.fold import arrivals, lives
from castline.archive.fold.batch import Batch, erased_by
from castline.archive.media import Media
from castline.archive.queries.reading import Reading
from castline.archive.rows import Cast, columns
from castline.messages import Face, Started, Update


def fold(
    session: Session,
    media: Media,
    updates: Sequence[tuple[Update, float]],
    faces: Sequence[tuple[Face, float]],
    next_pack: Callable[[], str],
) -> None:
    """Each comes with the Unix time of its commit. Repeats are skipped, but a `started` always resets its cast."""
    with locked_casts(session, {each.cast for each, _ in (*updates, *faces)}) as casts:
        run: list[tuple[Update, float]] = []

        def finish_run() -> None:
            if run:
                Batch(session, casts, run).fold()
                run.clear()

        for update, at in updates:
            cast = casts[update.cast]
            if isinstance(update, Started):
                finish_run()
                lives.begin(session, cast, update, at)
            elif update.seq <= cast.seq:
                continue
            elif "~" in (person := erased_by(update) or ""):
                finish_run()
                lives.erase_names(Reading(session, cast, at), person)
            cast.seq = update.seq
            run.append((update, at))
        finish_run()
        arrivals.take_in(session, media, casts, faces, next_pack)


@contextmanager
def locked_casts(session: Session, names: Collection[str]) -> Iterator[dict[str, Cast]]:
    """The casts by name, for this transaction alone to change."""
    query = f"SELECT {columns(Cast)} FROM casts WHERE name IN :names ORDER BY key"
    query += "" if session.is_sqlite else " FOR UPDATE"
    rows = session.rows(query, names=list(names))
    if new := set(names).difference(row[1] for row in rows):
        founding = "INSERT INTO casts (name) VALUES (:name) ON CONFLICT DO NOTHING"
        session.run_each(founding, ({"name": name} for name in sorted(new)))
        rows = session.rows(query, names=list(names))
    casts = {row[1]: Cast(*row) for row in rows}
    yield casts
    session.put("casts", (asdict(casts[row[1]]) for row in rows if casts[row[1]] != Cast(*row)), replacing="key")
