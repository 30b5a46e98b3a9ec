"""Decides who is one human with whom."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from castline.directory.odds import chance_of, pooled, votes_of
from castline.directory.ranking import Ranked, rank
from castline.directory.records import Member
from castline.directory.register import Register
from castline.directory.space import Space
from castline.likeness.evidence import Array
from castline.tuning import Tuning


class Candidate(NamedTuple):
    identity: str
    chance: float
    is_match: bool


class Linker:
    def __init__(self, register: Register, tuning: Tuning) -> None:
        self._register, self._limits = register, tuning.linking

    def learn(self, member: Member) -> None:
        """A member is new, or has new evidence. This comes before `place` or `gather`."""
        if (space := self._space_of(member)) and space.learn() and len(space.members) <= self._limits.replaced:
            people = [each for members in space.members.values() for each in members if not each.photo]
            for person in sorted(people, key=lambda each: each.key)[: self._limits.replaced]:
                self.place(person)

    def place(self, member: Member) -> None:
        """A person has a new portrait, or an analyst has freed them. A new one is alone in a new identity.

        Link, move or split them off, and set their `confidence` and `doubt`. No link may have `objections`. A
        pinned member stays in their identity, which may still be united with another. Someone who has the name of
        an identity joins it, unless the faces are strangers'. Their evidence may be None.
        """
        parted = self._part_rivals(member)
        self._join_namesake(member)
        if space := self._space_of(member):
            if not member.pinned and len(space.members[member.identity]) > 1:
                self._move_if_better(space, member)
            self._settle(space, member.identity)
        for other in parted:
            if space := self._space_of(other):
                self._settle(space, other.identity)

    def gather(self, identity: str) -> None:
        """An identity has gained photos or a name. Link those who have aired already and now match it."""
        one_of_each_model = {each.model: each for each in self._register.with_faces(identity)}
        for member in one_of_each_model.values():
            if space := self._space_of(member):
                self._settle(space, member.identity)

    def search(
        self, model: str, evidence: Array, limit: int, visible: Callable[[Member], bool] | None = None
    ) -> list[Candidate]:
        """The likeliest identities for some rows, of which the first is their sum. It changes nothing.

        With `visible`, the answer must tell nothing of the other members: a token for some casts asks so.
        """
        space, row = self._register.spaces.of(model, evidence.shape[1]), evidence[0]
        count = max(self._limits.shortlist, 2 * limit)
        if visible is None:
            rows = {identity: space.row_of(identity) for identity in space.closest(row, count)}
        else:
            rows = {
                identity: pooled(list(filter(visible, space.members[identity])), self._limits)
                for identity in space.closest_of(row, self._limits.members_each * count, visible)
            }
        found = rank(space.odds, row, rows, limit)
        return [Candidate(each.identity, each.chance, each.chance >= self._limits.link) for each in found]

    def surely(self, model: str, evidence: Array) -> str | None:
        """The identity that new photos show beyond reasonable doubt. Among 10,000 strangers it must be rare."""
        found = self.search(model, evidence, 1)
        return found[0].identity if found and found[0].chance >= self._limits.sure else None

    def is_stranger_to(self, model: str, evidence: Array, identity: str) -> bool:
        """Whether new photos clearly show someone else. False if the identity has no face of this model."""
        space = self._register.spaces.of(model, evidence.shape[1])
        return identity in space.members and _cosine(space, evidence[0], space.row_of(identity)) < self._limits.stranger

    def is_same_picture(self, model: str, first: Array, second: Array) -> bool:
        """Whether two rows are of one photo, perhaps shrunk or saved again. Two photos of one person are not."""
        return _cosine(self._register.spaces.of(model, len(first)), first, second) > self._limits.same_picture

    def _space_of(self, member: Member) -> Space | None:
        return None if member.evidence is None else self._register.spaces.of(member.model, member.evidence.shape[1])

    def _part_rivals(self, member: Member) -> list[Member]:
        """Split off whoever cannot be in the member's identity any more, and return them."""
        register, parted = self._register, []
        if not register.objections([member], member.identity):
            return []
        members = register.members_of(member.identity)
        rivals = [each for each in members if each is member or each.key in member.apart or member.key in each.apart]
        fits = self._fits(space, member.identity) if (space := self._space_of(member)) else {}
        # Of two who fit equally, as the only two members do, the later one leaves.
        for each in sorted(reversed(rivals), key=lambda each: fits.get(each.key, 0.0)):
            if not each.pinned and register.objections([each], each.identity):
                parted.append(self._split_off([each]))
        return parted

    def _join_namesake(self, member: Member) -> None:
        register = self._register
        for namesake in register.named(member.name) if member.name else ():
            if namesake == member.identity or not self._may_unite(member.identity, namesake):
                continue
            if member.evidence is None or not self.is_stranger_to(member.model, member.evidence, namesake):
                register.change(member.key, confidence=1.0, doubt=None, doubt_confidence=0.0)
                register.unite(member.identity, namesake)

    def _move_if_better(self, space: Space, member: Member) -> None:
        """Compare a linked person with the rest of their identity, and with all the others."""
        register, limits, home = self._register, self._limits, member.identity
        row, rest = pooled([member], limits), [each for each in space.members[home] if each is not member]
        rows = {identity: space.row_of(identity) for identity in space.closest(row, limits.shortlist)}
        found = rank(space.odds, row, rows | {home: pooled(rest, limits)}, limits.contenders, self._are_two)
        other = next(self._open_to([member], found), None)
        if other and other.chance >= limits.link and other is found[0] and not member.name:
            register.move([member.key], other.identity)
            self._review(space, home)
            other = next((each for each in found if each.identity == home), None)
        self._doubt(member, other)

    def _settle(self, space: Space, identity: str) -> None:
        """Unite an identity with those that match it, then split off the members who do not."""
        for leaver in self._review(space, self._unite_matches(space, identity)):
            self._review(space, self._unite_matches(space, leaver.identity))

    def _unite_matches(self, space: Space, identity: str) -> str:
        register, limits = self._register, self._limits
        while True:
            row, members = space.row_of(identity), register.members_of(identity)
            rows = {other: space.row_of(other) for other in space.closest(row, limits.shortlist) if other != identity}
            found = rank(space.odds, row, rows, limits.contenders, self._are_two)
            best = next(self._open_to(members, found), None)
            if not best or best.chance < limits.link:
                break
            identity = register.unite(identity, best.identity)
        if len(members) == 1 and not members[0].photo:
            self._doubt(members[0], best)
        elif best and len(others := register.members_of(best.identity)) == 1 and not others[0].photo:
            if best.chance > others[0].doubt_confidence:
                self._doubt(others[0], best._replace(identity=identity))
        return identity

    def _review(self, space: Space, identity: str) -> list[Member]:
        """Set the confidence of each link, and break those that no longer hold. Returns one of each lot that left."""
        register, limits, leavers = self._register, self._limits, []
        while len(members := space.members.get(identity, [])) > 1:
            fits, free = self._fits(space, identity), [each for each in members if not (each.pinned or each.name)]
            if not free:
                break
            worst, photos = (
                min(reversed(free), key=lambda each: fits[each.key]),
                [each for each in members if each.photo],
            )
            # People who match each other vouch for each other, but only the photos vouch for the name.
            is_named_by_face = photos and len(free) + len(photos) == len(members)
            named = self._chance(space, pooled(free, limits), pooled(photos, limits)) if is_named_by_face else 1.0
            if fits[worst.key] < limits.keep:
                leavers.append(self._split_off([worst]))
            elif named < limits.keep_name:
                leavers.append(self._split_off(free))
            else:
                for each in free:
                    self._set_confidence(each, min(fits[each.key], named))
                break
        if len(alone := register.identities[identity].members) == 1:
            register.change(alone[0], confidence=1.0)
        return leavers

    def _fits(self, space: Space, identity: str) -> dict[str, float]:
        """For each member, the chance that they are one human with the rest."""
        if len(members := space.members[identity]) < 2:
            return {}
        votes, odds = votes_of(members, self._limits), space.odds
        fits = odds.log_odds(odds.faces(votes), odds.faces(votes.sum(axis=0) - votes))
        if len(members) == 2:
            fits[:] = fits.max()
        return {member.key: chance_of(fit) for member, fit in zip(members, fits.tolist(), strict=True)}

    def _chance(self, space: Space, first: Array, second: Array) -> float:
        return chance_of(space.odds.log_odds(space.odds.faces(first[None]), space.odds.faces(second[None])).item())

    def _open_to(self, members: Sequence[Member], found: Sequence[Ranked]) -> Iterator[Ranked]:
        """Those of the other identities that are worth a thought, and that nothing keeps these members from."""
        for each in found:
            is_worth_it = each.chance >= self._limits.doubtful and each.identity != members[0].identity
            if is_worth_it and not self._register.objections(members, each.identity):
                yield each

    def _may_unite(self, first: str, second: str) -> bool:
        return not self._register.objections(self._register.members_of(first), second, first)

    def _are_two(self, first: str, second: str) -> bool:
        return not self._may_unite(first, second)

    def _split_off(self, members: Sequence[Member]) -> Member:
        self._register.move([each.key for each in members], self._register.found())
        for each in members:
            self._register.change(each.key, confidence=1.0)
        return members[0]

    def _doubt(self, member: Member, other: Ranked | None) -> None:
        if other and other.chance >= self._limits.doubtful and other.identity != member.identity:
            self._register.change(member.key, doubt=other.identity, doubt_confidence=round(other.chance, 2))
        else:
            self._register.change(member.key, doubt=None, doubt_confidence=0.0)

    def _set_confidence(self, member: Member, chance: float) -> None:
        """Rounded, so that one portrait does not have every member of a large identity stored again."""
        self._register.change(member.key, confidence=round(chance, 2))


def _cosine(space: Space, first: Array, second: Array) -> float:
    return space.odds.cosines(space.odds.faces(first[None]), space.odds.faces(second[None])).item()
