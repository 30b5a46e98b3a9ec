"""Follows a cast that merges two people, and that undoes it.

The faces alone cannot bring the earlier links back. An analyst may have made them, a link needs a closer match to be
made than to be kept, and the heir's blended face may have united two identities. So each merge is written down.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from castline.directory.records import Identity, Member, PastCorrection, PastMerge, Step, merge_key, person_key
from castline.directory.register import Register
from castline.directory.review import is_anchored
from castline.directory.state import Shelf
from castline.directory.undo import undo

OVERRULED = "\0"
"""Stands for a merged person's name or role in their cast, if an analyst has said otherwise of their identity."""


class Merges:
    def __init__(self, register: Register, past: Shelf[PastCorrection]) -> None:
        self._register, self._past = register, past

    def merge(self, member: Member, into: str, number: int, *, can_be_undone: bool) -> None:
        """A merge that the engine made is written down only if an earlier one has to be undone through it."""
        register, key = self._register, person_key(member.cast, member.life, into)
        if can_be_undone or register.merges_among(member.corrections):
            self._carry_out(member, self._describe(member, key, number))
        elif heir := register.members.find(key):
            self._hand_over(member, heir)
        else:
            register.rekey(member, key, into)

    def dissolve(self, member: Member, into: str) -> None:
        """The person should never have been, so nothing that was said of them or of their identity passes on."""
        register, home = self._register, self._register.identities[member.identity]
        heir = register.members.find(person_key(member.cast, member.life, into))
        if heir:  # For an erasure of the heir to find.
            register.change(heir.key, corrections=sorted({*heir.corrections, *member.corrections}))
        if heir and self._is_alone(member) and not home.own_name:  # Its id and its alerts lead to the heir.
            register.void(home.corrections)
            register.describe(home.id, own_watch=None, attributes={})
            register.merge(home.id, heir.identity)
        register.remove(member.key)

    def undo(self, merged: str, new_id: str) -> None:
        """Later merges of the same heir are taken back first and then made again, as if this one had never been."""
        if not (merge := self._find(merged)):
            return
        later = self._after(merge)
        taken_back = [(self._take_back(each, each.member.person), each) for each in reversed(later)]
        self._take_back(merge, new_id)
        for member, each in reversed(taken_back):
            self._carry_out(member, replace(self._describe(member, each.heir, each.number), earlier=each.earlier))

    def _find(self, merged: str) -> PastMerge | None:
        return past.merge if (past := self._past.find(merge_key(merged))) else None

    def _after(self, merge: PastMerge) -> list[PastMerge]:
        last = merge
        while (onward := self._find(last.heir)) and onward.number > last.number:
            last = onward
        holder = self._register.members.find(last.heir)
        merges = self._register.merges_among(holder.corrections if holder else ()).values()
        return sorted((each for each in merges if each.number > merge.number), key=lambda each: each.number)

    # Merging

    def _describe(self, member: Member, heir_key: str, number: int) -> PastMerge:
        register, heir = self._register, self._register.members.find(heir_key)
        identities = dict.fromkeys(each.identity for each in (member, heir) if each)
        people = [each for identity in identities for each in register.members_of(identity)]
        homes = {
            each.key: each.identity for each in people if each is heir or not (each is member or is_anchored(each))
        }
        lists = [each.corrections for each in people] + [register.identities[each].corrections for each in identities]
        bare = replace(
            member,
            evidence=None,
            name=None,
            role=None,
            cast_name=OVERRULED if member.cast_name and not member.name else None,
            cast_role=OVERRULED if member.cast_role and not member.role else None,
        )
        return PastMerge(bare, heir_key, number, homes, sorted({key for each in lists for key in each}))

    def _carry_out(self, member: Member, merge: PastMerge) -> None:
        register, key = self._register, merge_key(member.key)
        with register.noting_steps() as steps:
            if not (heir := register.members.find(merge.heir)):
                heir = register.add(replace(member, key=merge.heir, person=merge.heir.rpartition("\x01")[2]))
            self._hand_over(member, heir, stays=self._was_placed_since(merge, heir))
        steps = [step for step in steps if step.key != member.key]
        self._past.add(key, PastCorrection(merge=replace(merge, steps=steps)))
        register.change(heir.key, corrections=sorted({*heir.corrections, key}))
        for found in filter(None, map(register.resolve, (merge.member.identity, merge.homes.get(heir.key)))):
            register.describe(found.id, corrections=list(dict.fromkeys([*found.corrections, key])))

    def _hand_over(self, member: Member, heir: Member, *, stays: bool = False) -> None:
        """The heir takes over all that analysts have said of a merged person. One who `stays` keeps their identity."""
        register, key = self._register, heir.key
        register.change(member.key, apart=[], name=None, evidence=None)  # The heir's next portrait has these.
        register.change(key, apart=[each for each in heir.apart if each != member.key])
        if member.identity != heir.identity and not stays:
            if self._is_alone(member) and not register.objections([member], heir.identity):
                register.unite(member.identity, heir.identity)
            elif member.pinned and not heir.pinned:
                register.move([key], member.identity)
        if member.pinned and member.identity == heir.identity:
            register.change(key, pinned=True, confirmed=heir.confirmed or member.confirmed)
        if member.watched_since is not None and not heir.cast_watched:
            register.change(key, cast_watched=True, watched_since=member.watched_since)
        lists = "told_apart", "ruled_out", "corrections"
        register.change(key, **{name: sorted({*getattr(heir, name), *getattr(member, name)}) for name in lists})
        if self._is_alone(member) and not register.identities[member.identity].own_name:
            register.describe(member.identity, own_watch=None, attributes={})  # As steps, since it goes with them.
        register.remove(member.key)

    def _is_alone(self, member: Member) -> bool:
        return self._register.identities[member.identity].members == [member.key]

    # Undoing

    def _take_back(self, merge: PastMerge, person: str) -> Member:
        """Bring the merged person back under this id. The portraits that follow have every link checked again."""
        register, was = self._register, merge.member
        register.void([merge_key(was.key)])
        home = register.resolve(was.identity) or register.identities.add(was.identity, Identity(was.identity))
        key = person_key(was.cast, was.life, person)
        is_pinned = was.pinned and any(self._steps_of(was.corrections))  # The link may have been undone meanwhile.
        member = register.add(replace(was, key=key, person=person, identity=home.id, pinned=is_pinned))
        self._redirect(member, was.key)
        steps = [step for step in merge.steps if not self._is_overtaken(merge, step)]
        steps.append(Step(True, key, "identity", was.identity, home.id))
        known = filter(None, map(register.members.find, merge.homes))
        others = [each for each in known if self._may_go_back(merge, each)]
        steps += [Step(True, each.key, "identity", merge.homes[each.key], each.identity) for each in others]
        undo(register, steps)
        for each in others:
            if each.key != merge.heir and register.objections([each], each.identity):
                register.move([each.key], register.found())
        if (heir := register.members.find(merge.heir)) and heir.identity != member.identity:
            for each in heir, member:
                self._let_newcomers_go(merge, each)
        return member

    def _let_newcomers_go(self, merge: PastMerge, member: Member) -> None:
        """The blended face may have drawn them in, and they could outvote the person whom an analyst spoke of.

        Those who match the person's own face are linked again by the next portrait.
        """
        register, home = self._register, self._register.identities[member.identity]
        if home.is_described and not any(
            is_anchored(each) for each in register.members_of(home.id) if each is not member
        ):
            for each in register.with_faces(home.id):
                if each is not member and each.key not in merge.homes:
                    register.move([each.key], register.found())

    def _redirect(self, member: Member, old: str) -> None:
        """Have the corrections of a person be about their new id, so that they can still be undone."""

        def renamed(key: str) -> str:
            return member.key if key == old else key

        def redirected(steps: list[Step]) -> list[Step]:
            return [replace(step, key=renamed(step.key)) for step in steps]

        for key in member.corrections:
            if (past := self._past.find(key)) and (merge := past.merge):
                homes = {renamed(each): identity for each, identity in merge.homes.items()}
                merge = replace(merge, heir=renamed(merge.heir), homes=homes, steps=redirected(merge.steps))
                self._past.change(key, merge=merge)
            elif past:
                self._past.change(key, steps=redirected(past.steps))

    def _is_overtaken(self, merge: PastMerge, step: Step) -> bool:
        member = self._register.members.find(step.key) if step.field in ("identity", "pinned", "confirmed") else None
        return member is not None and self._was_placed_since(merge, member)

    def _may_go_back(self, merge: PastMerge, member: Member) -> bool:
        """Whether only the linker can have moved them, and not to an identity that an analyst has corrected since."""
        register = self._register
        now, home = register.identities[member.identity], register.resolve(merge.homes[member.key])
        has_left = now is not home and now is not register.resolve(merge.member.identity)
        if not home or (has_left and any(self._since(merge, now))) or self._was_placed_since(merge, member):
            return False
        return member.key == merge.heir or not is_anchored(member)  # The heir may be anchored by the merge itself.

    def _was_placed_since(self, merge: PastMerge, member: Member) -> bool:
        return any(
            step.key == member.key and step.field in ("identity", "confirmed") for step in self._since(merge, member)
        )

    def _since(self, merge: PastMerge, subject: Member | Identity) -> Iterator[Step]:
        return self._steps_of([key for key in subject.corrections if key not in merge.earlier])

    def _steps_of(self, corrections: list[str]) -> Iterator[Step]:
        return (step for past in filter(None, map(self._past.find, corrections)) for step in past.steps)
