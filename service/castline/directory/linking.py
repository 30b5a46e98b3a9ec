"""Decides who is one human with whom."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from castline.directory.odds import as_vote, pooled
from castline.directory.ranking import Ranked, Ranking
from castline.directory.records import Member
from castline.directory.register import Register
from castline.directory.review import Reviewer, is_anchored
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
        self._reviewer = Reviewer(register, tuning.linking)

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
        space = self._space_of(member)
        parted = self._reviewer.part_rivals(space, member)
        self._join_namesake(member)
        if space and not is_anchored(member) and len(space.members[member.identity]) > 1:
            self._move_if_better(space, member)
        for each in member, *(other for other in parted if other is not member):
            if space := self._space_of(each):
                self._settle(space, each)

    def gather(self, identity: str) -> None:
        """An identity has gained photos or a name. Link those who have aired already and now match it."""
        for member in self._one_of_each_model(identity):
            if space := self._space_of(member):
                self._settle(space, member)

    def search(
        self, model: str, evidence: Array, limit: int, visible: Callable[[Member], bool] | None = None
    ) -> list[Candidate]:
        """The likeliest identities for some rows, of which the first is their sum. It changes nothing.

        With `visible`, the answer must tell nothing of the other members: a token for some casts asks so.
        """
        space, row = self._register.spaces.of(model, evidence.shape[1]), as_vote(evidence[0], self._limits)
        count = max(self._limits.shortlist, 2 * limit)
        if visible is None:
            rows = {identity: space.row_of(identity) for identity in space.closest(row, count)}
        else:
            rows = {
                identity: pooled(list(filter(visible, space.members[identity])), self._limits)
                for identity in space.closest_of(row, self._limits.members_each * count, visible)
            }
        found = Ranking(space.odds, row, rows).likeliest(limit)
        return [Candidate(each.identity, each.chance, each.chance >= self._limits.link) for each in found]

    def surely(self, model: str, evidence: Array) -> str | None:
        """The identity that new photos show beyond reasonable doubt. Among 10,000 strangers it must be rare."""
        found = self.search(model, evidence, 1)
        if not found or found[0].chance < self._limits.sure:
            return None
        space, row = self._register.spaces.of(model, evidence.shape[1]), as_vote(evidence[0], self._limits)
        return found[0].identity if self._reviewer.vouches_for(space, found[0].identity, row) else None

    def like(self, identity: str, limit: int) -> list[str]:
        """The other identities that may be this human."""
        spaces = filter(None, map(self._space_of, self._one_of_each_model(identity)))
        found = (each for one in spaces for each in self._ranking(one, identity, one.row_of(identity)).likeliest(limit))
        return list(dict.fromkeys(each.identity for each in found if each.chance >= self._limits.doubtful))

    def is_stranger_to(self, model: str, evidence: Array, identity: str) -> bool:
        """Whether new photos clearly show someone else. False if the identity has no face of this model."""
        space = self._register.spaces.of(model, evidence.shape[1])
        if identity not in space.members:
            return False
        return space.odds.cosine(evidence[0], space.row_of(identity)) < self._limits.stranger

    def is_same_picture(self, model: str, first: Array, second: Array) -> bool:
        """Whether two rows are of one photo, perhaps shrunk or saved again. Two photos of one person are not."""
        return self._register.spaces.of(model, len(first)).odds.cosine(first, second) > self._limits.same_picture

    def _one_of_each_model(self, identity: str) -> list[Member]:
        return list({each.model: each for each in self._register.with_faces(identity)}.values())

    def _space_of(self, member: Member) -> Space | None:
        return None if member.evidence is None else self._register.spaces.of(member.model, member.evidence.shape[1])

    def _join_namesake(self, member: Member) -> None:
        register = self._register
        for namesake in register.named(member.name) if member.name else ():
            if namesake == member.identity or not self._may_unite(member.identity, namesake):
                continue
            if member.evidence is None or not self.is_stranger_to(member.model, member.evidence, namesake):
                self._unite(member.identity, namesake)

    def _move_if_better(self, space: Space, member: Member) -> None:
        """Compare a linked person with the rest of their identity, and with the other identities."""
        home = member.identity
        rest = pooled([each for each in space.members[home] if each is not member], self._limits)
        row = pooled([member], self._limits)
        if not member.doubt and space.odds.chance(row, rest) >= self._limits.sure:
            return  # Another that matches them as well matches their identity, and is found next.
        found = self._contenders([member], self._ranking(space, home, row, rest))
        if found and found[0].identity != home and found[0].chance >= self._limits.link:
            self._register.move([member.key], found[0].identity)
            self._reviewer.review(space, home)
        self._doubt(member, next((each for each in found if each.identity != member.identity), None))

    def _settle(self, space: Space, member: Member) -> None:
        """Unite the member's identity with those that match it, then split off those who do not fit."""
        changed, look_alikes = self._unite_matches(space, member.identity)
        home, reviewer = member.identity, self._reviewer
        for other in look_alikes:
            if moved := reviewer.hand_over(space, home, other) or reviewer.hand_over(space, other, home):
                changed += moved
                self._review(space, other, moved)
                break
        self._review(space, home, [member, *changed])

    def _review(self, space: Space, identity: str, changed: Sequence[Member]) -> None:
        """Those who leave may match another identity."""
        for leaver in self._reviewer.review(space, identity, changed):
            moved, _ = self._unite_matches(space, leaver.identity)
            self._reviewer.review(space, leaver.identity, [leaver, *moved])

    def _unite_matches(self, space: Space, identity: str) -> tuple[list[Member], list[str]]:
        """Returns the members of the smaller side of each union, and the identities that are alike but stay apart."""
        register, moved = self._register, []
        while True:
            members, ranking = register.members_of(identity), self._ranking(space, identity, space.row_of(identity))
            best = next(iter(self._contenders(members, ranking)), None)
            if not best or best.chance < self._limits.link:
                break
            others = register.members_of(best.identity)
            moved += members if len(members) <= len(others) else others
            identity = self._unite(identity, best.identity)
        if len(members) == 1 and not members[0].photo:
            self._doubt(members[0], best)
        elif best:
            # Someone of the other identity carries the doubt, since they may not be placed again for long.
            other = next((each for each in space.members[best.identity] if not each.photo), None)
            if other and (other.doubt == identity or best.chance > other.doubt_confidence):
                self._doubt(other, Ranked(identity, best.chance))
        return moved, ranking.plausible()

    def _ranking(self, space: Space, home: str, row: Array, rest: Array | None = None) -> Ranking:
        """The closest identities to a row of `home`. That is among them only if the `rest` of it is given."""
        rows = {each: space.row_of(each) for each in space.closest(row, self._limits.shortlist) if each != home}
        return Ranking(space.odds, row, rows if rest is None else rows | {home: rest})

    def _contenders(self, members: Sequence[Member], ranking: Ranking) -> list[Ranked]:
        return ranking.contenders(lambda other: not self._register.objections(members, other), self._may_unite)

    def _may_unite(self, first: str, second: str) -> bool:
        return not self._register.objections(self._register.members_of(first), second, first)

    def _unite(self, first: str, second: str) -> str:
        register = self._register
        kept = register.unite(first, second)
        for member in register.members_of(kept):
            if member.doubt in (first, second):
                self._doubt(member, None)
        return kept

    def _doubt(self, member: Member, other: Ranked | None) -> None:
        if other and other.chance >= self._limits.doubtful:
            self._register.change(member.key, doubt=other.identity, doubt_confidence=round(other.chance, 2))
        else:
            self._register.change(member.key, doubt=None, doubt_confidence=0.0)
