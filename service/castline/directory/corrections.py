"""Carries out analysts' corrections. Each is checked first, so one that is refused changes nothing."""

from collections.abc import Sequence

from castline.directory.gallery import Gallery
from castline.directory.linking import Linker
from castline.directory.outcome import Glimpse, Outcome, RefusedError
from castline.directory.records import Member, PastCorrection, Step, person_key
from castline.directory.register import Register
from castline.directory.state import Shelf
from castline.directory.undo import identities_in, obstacle_to_undo, undo
from castline.messages import plain_name
from castline.messages.corrections import STALE
from castline.messages.directory import (
    DirectoryCorrection,
    EnrolIdentity,
    EraseIdentity,
    Link,
    NameIdentity,
    PersonOfCast,
    RemovePhoto,
    SetAttributes,
    UndoInstruction,
    Unlink,
    WatchIdentity,
)


class Corrector:
    def __init__(self, register: Register, linker: Linker, past: Shelf[PastCorrection]) -> None:
        self._register, self._linker, self._past = register, linker, past
        self._gallery = Gallery(register, linker)

    def handle(self, correction: DirectoryCorrection, at: float) -> Outcome:
        outcome, photos, takes_grounds = Outcome(), [], self._takes_grounds_away(correction)
        before = self._glimpses(correction)
        # Only the correction's own steps are noted. The links that follow from it are the linker's to revise.
        with self._register.noting_steps() as steps:
            try:
                self._check_freshness(correction)
                photos = self._carry_out(correction, outcome, at)
            except RefusedError as refusal:
                outcome.refused, outcome.reason = refusal.kind, str(refusal)
        is_final = isinstance(correction, EraseIdentity | RemovePhoto | UndoInstruction)
        outcome.changed = not outcome.refused and (is_final or bool(steps))
        number = self._revise(outcome.identity, steps) if outcome.changed else 0
        self._remember(correction.id, PastCorrection(outcome.identity, [] if is_final else steps, number))
        known = (each for each in (outcome.identity, outcome.other) if each and self._now(each))
        outcome.then = {each: before.get(each) or self._glimpse(each) for each in known}
        for photo in photos:
            self._linker.learn(photo)
        if outcome.changed:
            self._relink(correction, outcome, takes_grounds=takes_grounds)
        return outcome

    def _check_freshness(self, correction: DirectoryCorrection) -> None:
        for identity, revision in correction.as_of.items():
            found = self._register.identities.find(identity)  # One that is being erased goes with its last person.
            if found and (found.successor or found.revision != revision):
                raise RefusedError("impossible", f"{STALE}: an identity has just been linked or corrected; look again")

    def _glimpses(self, correction: DirectoryCorrection) -> dict[str, Glimpse]:
        """Of the identities that it is about to change."""
        ids = [getattr(correction, role, None) for role in ("identity", "other")]
        if isinstance(correction, UndoInstruction) and (past := self._past.find(correction.correction)):
            ids.append(past.identity)
        found = {now: self._glimpse(now) for each in ids if each and (now := self._now(each))}
        if isinstance(correction, Link) and (person := correction.person):
            member = self._register.members.find(person_key(person.cast, person.life, person.person))
            if member and member.identity not in found:
                found[member.identity] = self._glimpse(member.identity)._replace(member=member.key)
        return found

    def _glimpse(self, identity: str) -> Glimpse:
        found = self._register.identities[identity]
        faces = (member.key for member in self._register.with_faces(identity))
        return Glimpse(found.name, next(faces, None))

    def _takes_grounds_away(self, correction: DirectoryCorrection) -> bool:
        """Whether people may have been linked by a photo or a name that it removes."""
        past = self._past.find(correction.correction) if isinstance(correction, UndoInstruction) else None
        added = (step for step in (past.steps if past else ()) if step.field in ("identity", "own_name"))
        return isinstance(correction, RemovePhoto) or any(step.before is None for step in added)

    def _carry_out(self, correction: DirectoryCorrection, outcome: Outcome, at: float) -> list[Member]:
        """Returns the new photos."""
        if isinstance(correction, UndoInstruction):
            self._undo(correction.correction, outcome)
        elif isinstance(correction, EraseIdentity):
            self._erase(correction.identity, outcome)
        else:
            outcome.identity = correction.identity and self._find(correction.identity)
            if isinstance(correction, EnrolIdentity):
                return self._gallery.enrol(correction, outcome, at)
            self._change(correction, outcome, at)
        return []

    def _change(self, correction: DirectoryCorrection, outcome: Outcome, at: float) -> None:
        identity = outcome.identity or ""
        match correction:
            case NameIdentity():
                self._gallery.name(identity, correction.name)
            case WatchIdentity():
                self._gallery.watch(identity, at if correction.watched else None)
            case SetAttributes():
                self._gallery.set_attributes(identity, correction.attributes)
            case RemovePhoto():
                self._gallery.remove_photo(identity, correction.photo)
            case Link():
                self._link(identity, correction, outcome)
            case Unlink():
                self._unlink(identity, self._member(correction.person), outcome)

    def _find(self, identity: str) -> str:
        if found := self._register.resolve(identity):
            return found.id
        raise RefusedError("not_found", "there is no such identity; take an id from /v1/identities")

    def _member(self, person: PersonOfCast) -> Member:
        if found := self._register.members.find(person_key(person.cast, person.life, person.person)):
            return found
        raise RefusedError("not_found", "the directory does not know that person; it hears of those who are listed")

    def _link(self, identity: str, link: Link, outcome: Outcome) -> None:
        register = self._register
        member = link.person and self._member(link.person)
        outcome.other = other = member.identity if member else self._find(link.other or identity)
        joining = [member] if member else register.members_of(other)
        if other == identity and not member:
            raise RefusedError("impossible", "both ids stand for one identity; choose two")
        if other != identity:
            if not link.force and (objections := register.objections(joining, identity, other)):
                raise RefusedError("confirm", f"the two {' and '.join(objections)}; confirm that they are one person")
            self._lift_objections(joining, other, identity)
            if len(joining) == len(register.identities[other].members):
                register.merge(other, identity)
            else:
                register.move([each.key for each in joining], identity)
        for each in joining:
            register.change(each.key, confirmed=True, confidence=1.0, doubt=None, doubt_confidence=0.0)
        for each in register.members_of(identity):  # Or those whom the analyst saw here could drift away.
            register.change(each.key, pinned=True)

    def _lift_objections(self, joining: Sequence[Member], home: str, identity: str) -> None:
        register, name = self._register, self._register.identities[identity].name
        staying = register.members_of(identity)
        for some, others, their_identity in (joining, staying, identity), (staying, joining, home):
            keys = {each.key for each in others}
            for member in some:
                ruled_out = [each for each in member.ruled_out if self._now(each) != their_identity]
                told_apart = [each for each in member.told_apart if each not in keys]
                register.change(member.key, ruled_out=ruled_out, told_apart=told_apart)
        if name:
            register.describe(identity, own_name=name)
            for member in joining:
                if member.name and plain_name(member.name) != plain_name(name):
                    register.change(member.key, name=None)

    def _now(self, identity: str) -> str | None:
        return found.id if (found := self._register.resolve(identity)) else None

    def _unlink(self, identity: str, member: Member, outcome: Outcome) -> None:
        register = self._register
        others = [each for each in register.members_of(identity) if each.key != member.key]
        if member.identity == identity:
            if not (others or register.identities[identity].own_name):
                raise RefusedError("impossible", "the person is all of this identity; there is nobody to unlink")
            register.change(member.key, pinned=False, confirmed=False, confidence=1.0, name=member.cast_name)
            register.move([member.key], register.found())
        outcome.other = member.identity
        told_apart = sorted({*member.told_apart, *(each.key for each in others)})
        register.change(member.key, told_apart=told_apart, ruled_out=sorted({*member.ruled_out, identity}))
        for other in others:
            register.change(other.key, told_apart=sorted({*other.told_apart, member.key}))
        for each, settled in (member, identity), *((other, member.identity) for other in others):
            if self._now(each.doubt or "") == settled:
                register.change(each.key, doubt=None, doubt_confidence=0.0)

    def _erase(self, identity: str, outcome: Outcome) -> None:
        """An identity that is gone is no fault, since the erasures of its people come first."""
        outcome.identity = self._now(identity) or identity
        if self._now(identity):
            self._register.erase(outcome.identity)

    def _undo(self, correction: str, outcome: Outcome) -> None:
        if not (past := self._past.find(correction)):
            raise RefusedError("not_found", "there is no such correction; take an id from the trail")
        if obstacle := obstacle_to_undo(self._register, self._past, past):
            raise RefusedError("impossible", obstacle)
        outcome.identity = past.identity
        undo(self._register, past.steps)
        self._register.void([correction])

    def _revise(self, identity: str | None, steps: list[Step]) -> int:
        """Give the identities that have changed a new revision, and return it."""
        changed = identities_in(self._register, identity, steps)
        number = 1 + max((each.revision for each in changed), default=0)
        for each in changed:
            self._register.identities.change(each.id, revision=number)
        return number

    def _remember(self, correction: str, past: PastCorrection) -> None:
        register = self._register
        self._past.add(correction, past)
        subject = [(False, past.identity or "")] if past.steps else []
        for of_member, key in dict.fromkeys([*subject, *((step.of_member, step.key) for step in past.steps)]):
            if of_member:
                register.change(key, corrections=[*register.members[key].corrections, correction])
            elif found := register.resolve(key):
                register.describe(found.id, corrections=list(dict.fromkeys([*found.corrections, correction])))

    def _relink(self, correction: DirectoryCorrection, outcome: Outcome, *, takes_grounds: bool) -> None:
        register = self._register
        if not (identity := register.resolve(outcome.identity)):
            return
        if isinstance(correction, EnrolIdentity | NameIdentity):
            self._linker.gather(identity.id)
        elif isinstance(correction, Unlink):
            self._linker.place(self._member(correction.person))
        elif takes_grounds:
            for member in register.members_of(identity.id):
                if not (member.photo or member.pinned):
                    self._linker.place(member)
