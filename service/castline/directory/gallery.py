"""Enrols photos, and keeps what analysts say of an identity: its name, its attributes and whether it is watched."""

from collections.abc import Mapping

import numpy as np

from castline.directory.linking import Linker
from castline.directory.outcome import Outcome, RefusedError
from castline.directory.records import ROLE, Member, photo_key
from castline.directory.register import Register
from castline.likeness.evidence import Array, of_tracks
from castline.messages import plain_name
from castline.messages.directory import MAX_ATTRIBUTES, EnrolIdentity
from castline.messages.text import are_forms_of_one_name, words

MAX_PHOTOS_EACH = 100
NEAREST = 5


class Gallery:
    def __init__(self, register: Register, linker: Linker) -> None:
        self._register, self._linker = register, linker

    def enrol(self, enrol: EnrolIdentity, outcome: Outcome, at: float) -> list[Member]:
        """Returns the photos that were new. `outcome.identity` is set already if the enrolment names one."""
        register, model = self._register, enrol.model or ""
        rows = of_tracks(enrol.photos) if enrol.photos else None
        identity = outcome.identity or self._entry_for(enrol, rows, outcome)
        held = [each for each in register.with_faces(identity or "") if each.photo and each.model == model]
        known = [each.evidence[0] for each in held if each.evidence is not None]
        new: dict[str, Array] = {}
        for photo, row in zip(enrol.photos, () if rows is None else rows, strict=True):
            others = (each for each in (*known, *new.values()) if len(each) == len(row))
            is_held = register.members.find(photo_key(model, photo.id))
            if not (is_held or any(self._linker.is_same_picture(model, row, each) for each in others)):
                new[photo.id] = row
        if new and len(held) + len(new) > MAX_PHOTOS_EACH:
            raise RefusedError("impossible", f"an identity takes up to {MAX_PHOTOS_EACH} photos; remove some first")
        attributes = self._with_attributes(identity, enrol.attributes)
        outcome.identity = identity = identity or register.found()
        # The name becomes the identity's own, so that the entry outlasts the person who was given it.
        register.describe(identity, own_name=register.identities[identity].name or enrol.name, attributes=attributes)
        if enrol.watch:
            self.watch(identity, at)
        return [
            register.add(Member(photo_key(model, photo), identity, model, row[None], photo=photo, pinned=True))
            for photo, row in new.items()
        ]

    def name(self, identity: str, name: str | None) -> None:
        """It outweighs the names that casts have given so far."""
        members = self._register.members_of(identity)
        if name is None and (any(member.photo for member in members) or not members):
            raise RefusedError("impossible", "an entry of the gallery needs a name; give another, or erase the entry")
        for member in members:
            self._register.change(member.key, name=None)
        self._register.describe(identity, own_name=name)

    def watch(self, identity: str, since: float | None) -> None:
        """With no time the watch ends, also where a cast began it."""
        if since is None:
            for member in self._register.members_of(identity):
                self._register.change(member.key, watched_since=None)
        if since is None or self._register.identities[identity].own_watch is None:
            self._register.describe(identity, own_watch=since)

    def set_attributes(self, identity: str, changes: Mapping[str, str | None]) -> None:
        self._register.describe(identity, attributes=self._with_attributes(identity, changes))
        if ROLE in map(plain_name, changes):  # Or the printed one would show again when a user takes it away.
            for member in self._register.members_of(identity):
                self._register.change(member.key, role=None)

    def remove_photo(self, identity: str, photo: str) -> None:
        if not (found := [member for member in self._register.members_of(identity) if member.photo == photo]):
            raise RefusedError("not_found", "the identity has no such enrolled photo; look at its photos again")
        for member in found:
            self._register.remove(member.key)

    def _entry_for(self, enrol: EnrolIdentity, rows: Array | None, outcome: Outcome) -> str | None:
        """The identity of that name, if there is one. Where the faces say otherwise, it asks first."""
        namesakes, model = self._register.named(enrol.name), enrol.model or ""
        if rows is None:
            if len(namesakes) > 1:
                raise RefusedError("impossible", "several identities have this name; link them, or rename one")
            return next(iter(namesakes), None)
        evidence = np.vstack([rows.sum(axis=0), rows])
        shown = self._linker.surely(model, evidence)
        if shown in namesakes:
            return shown
        fitting = [each for each in namesakes if not self._linker.is_stranger_to(model, evidence, each)]
        if not enrol.force and namesakes and not fitting:
            outcome.other = namesakes[0]
            raise RefusedError("confirm", "the face does not match the identity that has this name")
        if not enrol.force and not namesakes and shown and self._register.identities[shown].name:
            outcome.other = shown
            raise RefusedError("confirm", "the face is in the gallery already, under another name")
        if not enrol.force and not namesakes and (known := self._under_another_form(enrol.name, model, evidence)):
            outcome.other = known
            raise RefusedError("confirm", "a face like this is in the gallery already, under a form of this name")
        return next(iter(fitting or namesakes), None)

    def _under_another_form(self, name: str, model: str, evidence: Array) -> str | None:
        """Where the names agree, a far weaker likeness is reason to ask."""
        for each in self._linker.search(model, evidence, NEAREST):
            known = self._register.identities[each.identity].name
            is_a_form = known and are_forms_of_one_name(words(name), words(known))
            if is_a_form and not self._linker.is_stranger_to(model, evidence, each.identity):
                return each.identity
        return None

    def _with_attributes(self, identity: str | None, changes: Mapping[str, str | None]) -> dict[str, str]:
        """Letter case does not tell two attributes apart."""
        attributes = dict(self._register.identities[identity].attributes) if identity else {}
        for name, value in changes.items():
            name = next((each for each in attributes if plain_name(each) == plain_name(name)), name)
            if value:
                attributes[name] = value
            else:
                attributes.pop(name, None)
        if len(attributes) > MAX_ATTRIBUTES:
            raise RefusedError("impossible", f"an identity takes up to {MAX_ATTRIBUTES} attributes; take some away")
        return attributes
