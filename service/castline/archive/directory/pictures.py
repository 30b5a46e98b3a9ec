"""The gallery's pictures: enrolled photos, and a few good crops of each named identity to embed under a new model.

They lie in the one store of faces, under no cast, and do not age.
"""

import uuid
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from castline.archive import faces, sources
from castline.archive.database import Session, scoped
from castline.archive.media import Media
from castline.archive.rows import NO_CAST
from castline.directory import Changes, Member
from castline.errors import FullError
from castline.messages.identities import CROP

CROPS = 5
CROPS_A_PERSON = 2
"""Of one channel's, so that they differ."""
SURE = 0.9
"""A person must be linked with so much confidence to give a crop."""
BETTER = 0.05
"""A face replaces a crop if its quality is so much higher."""


class Pictures:
    def __init__(self, session: Session, media: Media, now: float) -> None:
        self._session, self._media, self._now = session, media, now
        self._new: list[faces.NewFace] = []

    def keep_up(self, changes: Changes, photos: Mapping[str, bytes]) -> None:
        """Call it after the projection. `photos` has the pictures that came with this batch's enrolments."""
        members = [member for member in changes.members.values() if member]
        for member in members:
            if member.photo:
                self._enrol(member, photos.get(member.photo))
        self._follow(changes)
        touched = {member.identity for member in members} | changes.identities.keys()
        query = "SELECT id FROM identities WHERE id IN :ids AND name IS NOT NULL"
        named = set(self._session.column(query, ids=touched)) if touched else set()
        if unnamed := touched - named:
            self._drop("identity IN :ids AND NOT enrolled", ids=unnamed)
        with suppress(FullError):  # A crop can come with a later portrait, and alerts must not wait for room.
            for identity in sorted(named):
                self._media.check_room()
                only = [member.key for member in members if member.identity == identity]
                self._crop(identity, None if identity in changes.identities else only)
        faces.add(self._session, self._media, self._new, partial(sources.next_pack, self._session, sources.DIRECTORY))

    def _enrol(self, member: Member, jpeg: bytes | None) -> None:
        is_known = self._session.run(
            "UPDATE gallery SET identity = :identity, enrolled = true WHERE id = :id",
            id=member.photo,
            identity=member.identity,
        )
        if not is_known:
            self._add({"id": member.photo, "identity": member.identity, "enrolled": True, "quality": 1.0}, jpeg)

    def _follow(self, changes: Changes) -> None:
        """A crop goes where its person goes, and a photo goes with its last embedding."""
        if not changes.members:
            return
        query = "SELECT id, member FROM gallery WHERE member IN :keys AND NOT enrolled"
        for picture, key in self._session.rows(query, keys=list(changes.members)):
            if member := changes.members[key]:
                self._session.run("UPDATE gallery SET identity = :to WHERE id = :id", id=picture, to=member.identity)
        if gone := [key for key, member in changes.members.items() if member is None]:
            self._drop("member IN :keys", keys=gone)
            self._drop(
                """id IN :photos AND NOT EXISTS (SELECT 1 FROM members WHERE members.identity = gallery.identity
                   AND cast_key + 0 = :no_cast AND strpos(members.key, gallery.id) > 0)""",
                photos=[key.rpartition("\x01")[2] for key in gone if key.startswith("\x01")],
                no_cast=NO_CAST,
            )

    def _crop(self, identity: str, only: Collection[str] | None) -> None:
        """Keep the best of the crops so far and of the faces of some members, or of all."""
        session = self._session
        self._drop(
            """identity = :identity AND NOT enrolled AND EXISTS (SELECT 1 FROM faces, members
               WHERE faces.key = face AND members.key = member AND coalesce(faces.person, 0) <> members.person
               AND faces.person IS NOT NULL AND faces.quality = gallery.quality)""",
            identity=identity,
        )
        query = "SELECT quality, id, member, face FROM gallery WHERE identity = :identity AND NOT enrolled"
        held = session.rows(query, identity=identity)
        for quality, member, face, *place in self._best_faces(identity, only):
            own = [each for each in held if each[2] == member]
            rivals = own if len(own) >= CROPS_A_PERSON else held if len(held) >= CROPS else []
            if any(each[3] == face for each in own) or (rivals and quality < min(rivals)[0] + BETTER):
                continue
            if not ((jpeg := self._media.get(*place)) and any(jpeg)):
                continue
            if rivals:
                held.remove(worst := min(rivals))
                self._drop("id = :id", id=worst[1])
            held.append((quality, picture := CROP + uuid.uuid4().hex, member, face))
            row = {"id": picture, "identity": identity, "member": member, "face": face, "quality": quality}
            self._add(row | {"enrolled": False}, jpeg)

    def _best_faces(self, identity: str, only: Collection[str] | None) -> list[tuple[Any, ...]]:
        sure = "SELECT key, person FROM members WHERE identity = :identity AND (confirmed OR confidence >= :sure)"
        best = """SELECT quality, key, pack, place, size FROM faces WHERE person = :person AND pack IS NOT NULL
            ORDER BY quality DESC, vector LIMIT :most"""
        offered = [
            (quality, member, *rest)
            for member, person in self._session.rows(sure, identity=identity, sure=SURE)
            if person and (only is None or member in only)
            for quality, *rest in self._session.rows(best, person=person, most=CROPS_A_PERSON)
        ]
        return sorted(offered, reverse=True)[:CROPS]

    def _add(self, row: dict[str, object], jpeg: bytes | None) -> None:
        self._session.put("gallery", [row])
        if jpeg:
            self._new.append(faces.NewFace(key := scoped(NO_CAST, str(row["id"])), None, None, b"", jpeg, self._now))
            self._session.put("photos", [{"key": key, "person": NO_CAST}], replacing="key")

    def _drop(self, condition: str, **values: object) -> None:
        if pictures := self._session.column(f"DELETE FROM gallery WHERE {condition} RETURNING id", **values):
            keys = [scoped(NO_CAST, picture) for picture in pictures]
            self._new = [face for face in self._new if face.key not in keys]
            faces.drop(self._session, "key IN :keys", urgent=True, keys=keys)
            self._session.run("DELETE FROM photos WHERE key IN :keys", keys=keys)
