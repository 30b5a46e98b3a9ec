"""Takes faces in. They travel beside the updates, so one may come before its track or long after it."""

from collections.abc import Callable, Mapping, Sequence

from castline.archive import faces, frames, printed
from castline.archive.database import Session, scoped
from castline.archive.media import Media
from castline.archive.rows import Cast
from castline.messages import Face
from castline.messages.faces import VECTOR

SAME_COMMIT_SECONDS = 1.0
"""The times of a face and of an update that were committed together are at most so far apart."""


def take_in(
    session: Session,
    media: Media,
    casts: Mapping[str, Cast],
    arrived: Sequence[tuple[Face, float]],
    next_pack: Callable[[], str],
) -> None:
    latest = {
        scoped(cast.key, face.track): (cast, face, at)
        for face, at in arrived
        if at >= (cast := casts[face.cast]).started_at - SAME_COMMIT_SECONDS
    }
    framed = {scoped(casts[face.cast].key, face.track): face for face, _ in arrived if face.frames}
    if not (latest or framed):
        return
    keys = list(latest)
    held = dict(
        session.rows(
            "SELECT faces.key, at FROM faces JOIN vectors ON vectors.key = faces.vector WHERE faces.key IN :keys",
            keys=keys,
        )
    )
    owners = _owners(session, keys)
    new, replaced, shown, captions = [], [], [], []
    for key, (cast, face, at) in latest.items():
        if face.vector and at == held.get(key):
            framed.pop(key, None)
            continue
        if key in held:
            replaced.append(key)
        person, quality, is_gone = owners.get(key, (None, None, False))
        if face.vector and not is_gone:
            new.append(faces.NewFace(key, person, quality, face.vector, face.jpeg, at, face.boxes))
            shown += _shown(key, framed.pop(key, face))
            captions += [printed.NewCaption(key, cast.key, face.caption)] if face.caption else []
            cast.dimension = len(face.vector) // VECTOR.itemsize
    if replaced:
        faces.drop(session, "key IN :keys", urgent=True, keys=replaced)
    faces.add(session, media, new, next_pack, insist=False)  # Alerts must not wait for room.
    printed.add(session, captions)
    # A face that was erased on its way here is in its frames all the same.
    frames.add(session, (each for key, face in framed.items() for each in _shown(key, face)), frames.State.ERASED)
    frames.add(session, shown)


def _shown(key: str, face: Face) -> list[frames.Shown]:
    return [frames.Shown(key, name, box) for name, box in face.frames]


def _owners(session: Session, keys: list[str]) -> dict[str, tuple[int, float | None, bool]]:
    """Whose each track or photo is, its quality, and whether that person has expired or been erased."""
    rows = session.rows(
        """SELECT owned.key, person, quality, coalesce(former, true) FROM (
               SELECT tracks.key, person, quality FROM tracks JOIN appearances ON appearances.key = appearance
               WHERE tracks.key IN :keys
               UNION ALL SELECT key, person, 1.0 FROM photos WHERE key IN :keys AND person IS NOT NULL
           ) AS owned LEFT JOIN people ON people.key = person""",
        keys=keys,
    )
    return {key: (person, quality, bool(is_gone)) for key, person, quality, is_gone in rows}
