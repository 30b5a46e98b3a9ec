"""Who belongs to which identity. Every change goes through here, so that the indexes and the undo steps keep up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

from msgspec.structs import replace

from castline.directory.records import Identity, Member, PastCorrection, PastMerge, Step
from castline.directory.space import Spaces
from castline.directory.state import State
from castline.messages import plain_name
from castline.messages.text import are_forms_of_one_name, words
from castline.tuning import Tuning


class Register:
    def __init__(self, state: State, tuning: Tuning) -> None:
        self.members, self.identities, self._state = state.members, state.identities, state
        self.spaces = Spaces(state.calibrations, tuning)
        self._named: defaultdict[str, set[str]] = defaultdict(set)
        self._indexed_names: dict[str, str] = {}
        self._steps: list[Step] | None = None
        self._cause, self._founded = "", 0

    def load(self, records: Mapping[bytes, bytes | None]) -> None:
        touched = self._state.load(records)
        for identity in touched:
            self._index_name(identity)
        self.spaces.load({identity: self.with_faces(identity) for identity in touched})

    # Reading

    def resolve(self, identity: str | None) -> Identity | None:
        """The identity that an id stands for now."""
        found = self.identities.find(identity) if identity else None
        while found and found.successor:
            found = self.identities.find(found.successor)
        return found

    def members_of(self, identity: str) -> list[Member]:
        return [self.members[key] for key in self.identities[identity].members]

    def with_faces(self, identity: str) -> list[Member]:
        """Those of its members who have evidence. It recalls nothing."""
        found = self.identities.get(identity)
        members = map(self.members.get, found.members if found else ())
        return [member for member in members if member and member.evidence is not None]

    def merges_among(self, corrections: Iterable[str]) -> dict[str, PastMerge]:
        """Those of some corrections that are merges in a cast, and stand."""
        found = ((key, self._state.corrections.find(key)) for key in corrections)
        return {key: past.merge for key, past in found if past and past.merge}

    def named(self, name: str) -> list[str]:
        return sorted(self._named.get(plain_name(name), ()))

    def objections(self, members: Sequence[Member], identity: str, of: str | None = None) -> list[str]:
        """Why some members of one identity cannot be one human with the others of this one.

        `of` is their own identity, for when it is only a name and has no members.
        """
        keys = {member.key for member in members}
        others = [member for member in self.members_of(identity) if member.key not in keys]
        other_keys, home = {member.key for member in others}, self.identities[of or members[0].identity]
        is_whole = len(keys) == len(home.members)
        own_name = home.name if is_whole else next((member.name for member in members if member.name), None)
        their_name = self.identities[identity].own_name or next((each.name for each in others if each.name), None)

        def rule_out(some: Sequence[Member], ruled: str) -> bool:
            return any(getattr(self.resolve(key), "id", None) == ruled for each in some for key in each.ruled_out)

        def are_listed_in(field: str) -> bool:
            return any(not other_keys.isdisjoint(getattr(member, field)) for member in members) or any(
                not keys.isdisjoint(getattr(member, field)) for member in others
            )

        found = {
            "were on screen together or told apart in one cast": are_listed_in("apart"),
            "were unlinked by an analyst": are_listed_in("told_apart")
            or rule_out(members, identity)
            or (is_whole and rule_out(others, home.id)),
            "have different names": own_name and their_name and plain_name(own_name) != plain_name(their_name),
        }
        return [text for text, holds in found.items() if holds]

    # Writing

    def begin(self, cause: str) -> None:
        """Start on a message. New ids come from its `cause`, which no other message has."""
        self._cause, self._founded = cause, 0

    @contextmanager
    def noting_steps(self) -> Iterator[list[Step]]:
        self._steps = []
        try:
            yield self._steps
        finally:
            self._steps = None

    def found(self) -> str:
        self._founded += 1
        identity = "i" + blake2b(f"{self._cause}\0{self._founded}".encode(), digest_size=8).hexdigest()
        self.identities.add(identity, Identity(identity))
        return identity

    def add(self, member: Member) -> Member:
        """Its `identity` must exist."""
        self.members.add(member.key, member)
        self._note(True, member.key, "identity", None, member.identity)
        self._set_members(member.identity, [*self.identities[member.identity].members, member.key])
        return member

    def change(self, key: str, **fields: Any) -> None:
        member = self.members[key]
        if changed := self._differing(True, key, member, fields):
            self.members.change(key, **changed)
            if changed.keys() & {"evidence", "name", "watched_since", "listed", "role"}:
                self._restate(member.identity)

    def describe(self, identity: str, **fields: Any) -> None:
        if changed := self._differing(False, identity, self.identities[identity], fields):
            self.identities.change(identity, **changed)
            self._restate(identity)

    def move(self, keys: Iterable[str], into: str) -> None:
        """An identity that is left with nobody and no name of its own is succeeded by the other."""
        moving = [member for key in keys if (member := self.members[key]).identity != into]
        homes, moved = dict.fromkeys(member.identity for member in moving), {member.key for member in moving}
        for member in moving:
            self.change(member.key, identity=into)
            if member.doubt == into:
                self.change(member.key, doubt=None, doubt_confidence=0.0)
        for home in homes:
            self._set_members(home, [key for key in self.identities[home].members if key not in moved])
        self._set_members(into, [*self.identities[into].members, *(member.key for member in moving)])
        for home in homes:
            if not (self.identities[home].members or self.identities[home].own_name):
                self._succeed(home, into)

    def merge(self, identity: str, into: str) -> None:
        self.move(self.identities[identity].members, into)
        if not self.identities[identity].successor:
            self._succeed(identity, into)

    def unite(self, first: str, second: str) -> str:
        """Merge two, and return the one that stays: that which users know, or else the larger, or else the second."""

        def standing(identity: str) -> tuple[bool, bool, int]:
            found = self.identities[identity]
            return bool(found.own_name), bool(found.name), len(found.members)

        lost, kept = sorted((first, second), key=standing)
        if self._steps is not None:
            self.merge(lost, kept)
            return kept
        merges = self._merges_behind(self.identities[lost], self.identities[kept])
        with self.noting_steps() as steps:
            self.merge(lost, kept)
        for key, merge in merges.items():
            self._state.corrections.change(key, merge=replace(merge, steps=merge.steps + steps))
        return kept

    def rekey(self, member: Member, key: str, person: str) -> None:
        """The person goes on under another id of their cast."""
        self.members.drop(member.key)
        self.members.add(key, replace(member, key=key, person=person))
        members = self.identities[member.identity].members
        self._set_members(member.identity, [key if each == member.key else each for each in members])

    def remove(self, key: str) -> None:
        """Forget a member. An identity goes with its last one, unless it has a name of its own."""
        identity = self.identities[self.members[key].identity]
        self.members.drop(key)
        self._set_members(identity.id, [each for each in identity.members if each != key])
        if not (identity.members or identity.own_name):
            self.erase(identity.id)

    def erase(self, identity: str) -> None:
        for member in self.members_of(identity):
            self.void(member.corrections)
            self.members.drop(member.key)
        self.void(self.identities.drop(identity).corrections)
        self._index_name(identity)
        self.spaces.put(identity, [])

    def void(self, corrections: Iterable[str]) -> None:
        """Keep only enough of some corrections to know a repeat, since their steps may hold a name."""
        for correction in corrections:
            self._state.corrections.add(correction, PastCorrection())

    def _merges_behind(self, lost: Identity, kept: Identity) -> dict[str, PastMerge]:
        """The merges in casts that a union may be owed to, if only their undo could set it right again."""
        if lost.name and kept.name:  # Then the name unites them, and a merge may have passed that on.
            namers = [self.members[each.named_as] for each in (lost, kept) if each.named_as]
            keys = [key for each in namers for key in each.corrections]
        else:
            keys = lost.corrections + (kept.corrections if lost.is_described else [])
        return {key: merge for key, merge in self.merges_among(keys).items() if merge.crossed_identities}

    def _succeed(self, identity: str, heir: str) -> None:
        lost, kept = self.identities[identity], self.identities[heir]
        watches = [since for since in (lost.own_watch, kept.own_watch) if since is not None]
        self.describe(
            heir,
            own_name=kept.own_name or lost.own_name,
            own_watch=min(watches, default=None),
            attributes=lost.attributes | kept.attributes,
        )
        corrections = list(dict.fromkeys(kept.corrections + lost.corrections))
        self.identities.change(heir, corrections=corrections, revision=max(kept.revision, lost.revision))
        self.describe(identity, own_name=None, own_watch=None, attributes={}, successor=heir)

    def _set_members(self, identity: str, members: list[str]) -> None:
        self.identities.change(self.identities[identity].id, members=members)
        self._restate(identity)

    def _restate(self, identity: str) -> None:
        """Work out what follows from an identity's members, and index it anew."""
        found, members = self.identities[identity], self.members_of(identity)
        namer = None if found.own_name else next((member for member in members if member.name), None)
        watches = [found.own_watch, *(member.watched_since for member in members)]
        name = namer.name if namer else found.own_name
        roles = (each.role for each in members if each.role and _agree(each.cast_name, name))
        now = {
            "name": name,
            "role": next(roles, None),
            "named_as": namer and namer.key,
            "watched_since": min((since for since in watches if since is not None), default=None),
            "has_face": any(member.evidence is not None for member in members),
        }
        if any(getattr(found, field) != value for field, value in now.items()):
            self.identities.change(identity, **now)
        self._index_name(identity)
        self.spaces.put(identity, self.with_faces(identity))

    def _index_name(self, identity: str) -> None:
        if before := self._indexed_names.pop(identity, None):
            self._named[before].discard(identity)
            if not self._named[before]:
                del self._named[before]
        if (found := self.identities.get(identity)) and found.name:
            self._named[self._indexed_names.setdefault(identity, plain_name(found.name))].add(identity)

    def _differing(self, of_member: bool, key: str, record: object, fields: dict[str, Any]) -> dict[str, Any]:
        changed = {name: new for name, new in fields.items() if name == "evidence" or getattr(record, name) != new}
        for name, new in changed.items():
            self._note(of_member, key, name, getattr(record, name), new)
        return changed

    def _note(self, of_member: bool, key: str, field: str, before: object, after: object) -> None:
        if self._steps is not None:
            self._steps.append(Step(of_member, key, field, before, after))


def _agree(first: str | None, second: str | None) -> bool:
    return bool(first and second and are_forms_of_one_name(words(first), words(second)))
