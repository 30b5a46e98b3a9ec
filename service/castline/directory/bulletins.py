"""Takes in what the casts say of their people."""

from collections.abc import Iterable

import numpy as np

from castline.directory.linking import Linker
from castline.directory.merges import OVERRULED, Merges
from castline.directory.records import Member, person_key
from castline.directory.register import Register
from castline.messages import plain_name
from castline.messages.portraits import Departure, Portrait


class Listener:
    def __init__(self, register: Register, linker: Linker, merges: Merges) -> None:
        self._register, self._linker, self._merges = register, linker, merges

    def portray(self, portrait: Portrait, life: int, at: float) -> None:
        register, key = self._register, person_key(portrait.cast, life, portrait.person)
        member = register.members.find(key) or register.add(
            Member(key, register.found(), portrait.model, None, portrait.cast, life, portrait.person)
        )
        rows = np.frombuffer(portrait.evidence, np.float32).reshape(-1, portrait.width) if portrait.evidence else None
        apart = [person_key(portrait.cast, life, other) for other in portrait.apart]
        if member.cast_name == OVERRULED:
            register.change(key, cast_name=portrait.name)
        if member.cast_role == OVERRULED:
            register.change(key, cast_role=portrait.role)
        # Each portrait repeats the name and the watch. Only a change of them outweighs what was said of the identity.
        if portrait.name != member.cast_name:
            known_as = register.identities[member.identity].name
            gives_way = portrait.automatic and known_as and plain_name(known_as) != plain_name(portrait.name or "")
            register.change(key, cast_name=portrait.name, name=None if gives_way else portrait.name)
        if portrait.role != member.cast_role:
            register.change(key, cast_role=portrait.role, role=portrait.role)
        if portrait.watched != member.cast_watched:
            register.change(key, cast_watched=portrait.watched, watched_since=at if portrait.watched else None)
        register.change(key, evidence=rows, listed=portrait.listed, apart=apart)
        if rows is not None:
            self._linker.learn(member)
        # Two whom an undo has parted are placed together, or the heir would be judged without the other's face.
        parted = portrait.parted_from
        other = register.members.find(person_key(portrait.cast, life, parted)) if parted else None
        if not other or other.evidence is not None:
            for each in filter(None, (other, member)):
                self._linker.place(each)

    def see_off(self, departure: Departure, life: int) -> None:
        person, _, earlier_life = departure.person.partition("~")
        register = self._register
        if not (member := register.members.find(person_key(departure.cast, int(earlier_life or life), person))):
            return
        if departure.cause == "erased":
            register.void(member.corrections)
            register.remove(member.key)
        elif departure.cause == "expired":
            self.lapse([member.key])
        elif departure.cause == "withdrawn":
            said = {"cast_name": None, "name": None, "cast_watched": False, "watched_since": None}
            register.change(member.key, evidence=None, listed=False, doubt=None, cast_role=None, role=None, **said)
        elif departure.into and departure.by == "undo":
            self._merges.dissolve(member, departure.into)
        elif departure.into:
            self._merges.merge(member, departure.into, departure.number, can_be_undone=departure.by == "merge")

    def lapse(self, keys: Iterable[str]) -> None:
        """Let go of some people's faces. Those of someone who is named or watched stay, to know them by."""
        for member in filter(None, map(self._register.members.find, keys)):
            identity = self._register.identities[member.identity]
            if member.evidence is not None and not identity.name and identity.watched_since is None:
                self._register.change(member.key, evidence=None, doubt=None)
