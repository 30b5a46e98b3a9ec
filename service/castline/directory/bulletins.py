"""Takes in what the casts say of their people."""

from collections.abc import Iterable

import numpy as np

from castline.directory.linking import Linker
from castline.directory.records import Member, person_key
from castline.directory.register import Register
from castline.messages import plain_name
from castline.messages.portraits import Departure, Portrait


class Listener:
    def __init__(self, register: Register, linker: Linker) -> None:
        self._register, self._linker = register, linker

    def portray(self, portrait: Portrait, life: int, at: float) -> None:
        register, key = self._register, person_key(portrait.cast, life, portrait.person)
        member = register.members.find(key) or register.add(
            Member(key, register.found(), portrait.model, None, portrait.cast, life, portrait.person)
        )
        rows = np.frombuffer(portrait.evidence, np.float32).reshape(-1, portrait.width) if portrait.evidence else None
        apart = [person_key(portrait.cast, life, other) for other in portrait.apart]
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
        self._linker.place(member)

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
        elif departure.into:
            self._hand_over(member, departure.into)

    def lapse(self, keys: Iterable[str]) -> None:
        """Let go of some people's faces. Those of someone who is named or watched stay, to know them by."""
        for member in filter(None, map(self._register.members.find, keys)):
            identity = self._register.identities[member.identity]
            if member.evidence is not None and not identity.name and identity.watched_since is None:
                self._register.change(member.key, evidence=None, doubt=None)

    def _hand_over(self, member: Member, into: str) -> None:
        """The heir takes over all that analysts have said of a merged person."""
        register, key = self._register, person_key(member.cast, member.life, into)
        if not (heir := register.members.find(key)):
            register.rekey(member, key, into)
            return
        register.change(member.key, apart=[], name=None, evidence=None)  # The heir's next portrait has these.
        register.change(key, apart=[each for each in heir.apart if each != member.key])
        is_alone = register.identities[member.identity].members == [member.key]
        if member.identity != heir.identity and is_alone and not register.objections([member], heir.identity):
            register.unite(member.identity, heir.identity)
        elif member.pinned and not heir.pinned:
            register.move([key], member.identity)
        if member.pinned and member.identity == heir.identity:
            register.change(key, pinned=True, confirmed=heir.confirmed or member.confirmed)
        if member.watched_since is not None and not heir.cast_watched:
            register.change(key, cast_watched=True, watched_since=member.watched_since)
        lists = "told_apart", "ruled_out", "corrections"
        register.change(key, **{name: sorted({*getattr(heir, name), *getattr(member, name)}) for name in lists})
        register.remove(member.key)
