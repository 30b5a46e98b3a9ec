"""Keeps a cast's corrections, with what the trail will need once their people have changed."""

from castline.archive import remembered
from castline.archive.database import Session, scoped
from castline.archive.rows import Cast, Person
from castline.directory.records import person_key
from castline.messages import Corrected

_BEST_FACE = "(SELECT key FROM faces WHERE person = :{} AND pack IS NOT NULL ORDER BY quality DESC, vector LIMIT 1)"


def append(session: Session, cast: Cast, update: Corrected, at: float) -> None:
    place = {"cast_key": cast.key, "life": cast.life, "seq": update.seq, "at": at}
    entry = {"id": update.correction, "action": update.action, "json": update.to_json(), "unchanged": update.unchanged}
    undoes = None if update.refused else update.undoes
    session.put("trail", [place | entry | {"undoes": undoes, "repeats": update.repeats}])
    if update.action != "erase" or update.refused:
        names = _shared_names(session, cast, update, at)
        session.put("trail_names", (place | {"person_id": person, "name": name} for person, name in names.items()))
    if update.digest and update.person and not (update.refused or update.unchanged):
        rejection = {"correction": scoped(cast.key, update.correction), "person_id": scoped(cast.key, update.person)}
        session.put("rejections", [rejection | {"digest": update.digest}], replacing="correction")
    if undoes:
        void = [scoped(cast.key, each) for each in (undoes, *update.lapsed)]
        session.run("DELETE FROM rejections WHERE correction IN :void", void=void)
        lapsing = "UPDATE trail SET lapsed = true WHERE cast_key = :cast AND life = :life AND id IN :ids"
        session.run(lapsing, cast=cast.key, life=cast.life, ids=update.lapsed)


def keep_faces(session: Session, person: Person, into: Person) -> None:
    """Call it before a merge, after which the faces of the two cannot be told apart."""
    session.run(
        f"UPDATE ids SET face = {_BEST_FACE.format('own')}, heir_face = {_BEST_FACE.format('heir')} WHERE key = :id",
        id=scoped(person.cast_key, person.id),
        own=person.key,
        heir=into.key,
    )


def forget_rejections(session: Session, person: Person) -> None:
    session.run("DELETE FROM rejections WHERE person_id IN (SELECT key FROM ids WHERE person = :it)", it=person.key)


def _shared_names(session: Session, cast: Cast, update: Corrected, at: float) -> dict[str, int | None]:
    """The cast's own `names` tell what its people were called, but for a name that they had from their identity."""
    ids = {person_key(cast.name, cast.life, each): each for each in (update.person, *update.others) if each}
    shared = session.rows(
        """SELECT members.key, identity, names.name FROM members JOIN people ON people.key = members.person
           JOIN identities ON identities.id = identity JOIN names ON names.key = identities.name
           WHERE members.key IN :keys AND coalesce(named_as, 0) <> people.key
           AND (people.name IS NULL OR people.name = overruled)""",
        keys=list(ids),
    )
    return {ids[key]: remembered.name(session, identity, name, at) for key, identity, name in shared}
