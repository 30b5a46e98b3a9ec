"""Looks at the links within an identity again: says how sure each is, and breaks those that no longer hold."""

import math
from collections.abc import Sequence

from castline.directory.odds import chance_of, pooled, votes_of
from castline.directory.records import Member
from castline.directory.register import Register
from castline.directory.space import Space
from castline.likeness.evidence import Array
from castline.tuning import Linking


def is_anchored(member: Member) -> bool:
    """A photo, or someone whom an analyst has placed or named. No likeness takes them out of their identity."""
    return member.pinned or bool(member.name)


def anchored_and_free(members: Sequence[Member]) -> tuple[list[Member], list[Member]]:
    return [each for each in members if is_anchored(each)], [each for each in members if not is_anchored(each)]


class Reviewer:
    def __init__(self, register: Register, limits: Linking) -> None:
        self._register, self._limits = register, limits

    def review(self, space: Space, identity: str, changed: Sequence[Member] = ()) -> list[Member]:
        """Returns one member of each lot that left.

        In a large identity it looks only at those who have `changed`, unless a photo is among them.
        """
        register, limits, leavers = self._register, self._limits, []
        while len(members := space.members.get(identity, [])) > 1:
            anchors, free = anchored_and_free(members)
            if not free:
                break
            is_thorough = len(members) <= limits.reviewed or any(each.photo for each in changed)
            keys = {each.key for each in (free if is_thorough else changed)}
            fits = self._fits(space, members, [each for each in free if each.key in keys])
            # People who match each other vouch for each other, but only the anchors vouch for the name.
            held = space.odds.chance(pooled(free, limits), pooled(anchors, limits)) if anchors else 1.0
            if fits and min(fits.values()) < limits.keep:
                leavers.append(self._split_off([register.members[min(reversed(fits), key=fits.__getitem__)]]))
            elif held < limits.keep:
                leavers.append(self._split_off(free))
            else:
                for key, fit in fits.items():
                    # Rounded, so that a portrait does not have all the others stored again.
                    register.change(key, confidence=round(min(fit, held), 2))
                break
        if len(keys_left := register.identities[identity].members) == 1:
            register.change(keys_left[0], confidence=1.0)
        return leavers

    def hand_over(self, space: Space, identity: str, other: str) -> list[Member]:
        """Of two that cannot be united, move the free members of one if they match the other's anchors better.

        A look-alike's photo may have named them before their own was enrolled. Returns those who moved.
        """
        anchors, free = anchored_and_free(space.members[identity])
        other_anchors, _ = anchored_and_free(space.members[other])
        if not (free and anchors and other_anchors):
            return []
        row = pooled(free, self._limits)
        here, there = (space.odds.between(row, pooled(each, self._limits)) for each in (anchors, other_anchors))
        if chance_of(there - math.log1p(math.exp(here))) < self._limits.link or self._register.objections(free, other):
            return []
        self._register.move([each.key for each in free], other)
        return free

    def vouches_for(self, space: Space, identity: str, row: Array) -> bool:
        """Whether a row that matches an identity bears on its name, and not only on people who may be misnamed."""
        anchors, free = anchored_and_free(space.members[identity])
        if not (anchors and free):
            return True
        held, own = (
            space.odds.chance(each, pooled(anchors, self._limits)) for each in (pooled(free, self._limits), row)
        )
        return held >= self._limits.sure or own >= self._limits.link

    def part_rivals(self, space: Space | None, member: Member) -> list[Member]:
        """If something now keeps the member from their identity, split off the one who fits less. Returns them."""
        register, parted = self._register, []
        if not register.objections([member], member.identity):
            return []
        members = reversed(register.members_of(member.identity))  # Of two who fit equally, the later one leaves.
        rivals = [each for each in members if each is member or each.key in member.apart or member.key in each.apart]
        fits = self._fits(space, space.members[member.identity], rivals) if space else {}
        for each in sorted(rivals, key=lambda each: (is_anchored(each), fits.get(each.key, 0.0))):
            if not each.pinned and register.objections([each], each.identity):
                parted.append(self._split_off([each]))
        return parted

    def _fits(self, space: Space, members: Sequence[Member], some: Sequence[Member]) -> dict[str, float]:
        """For some of an identity's members, the chance that they are one human with the rest."""
        keys = {each.key for each in some}
        places = [place for place, each in enumerate(members) if each.key in keys]
        if len(members) < 2 or not places:
            return {}
        votes, odds = votes_of(members, self._limits), space.odds
        fits = odds.log_odds(odds.faces(votes[places]), odds.faces(votes.sum(axis=0) - votes[places]))
        if len(members) == 2:
            fits[:] = fits[0]  # They differ only by rounding, which must not choose who leaves.
        return {members[place].key: chance_of(fit) for place, fit in zip(places, fits.tolist(), strict=True)}

    def _split_off(self, members: Sequence[Member]) -> Member:
        self._register.move([each.key for each in members], self._register.found())
        for each in members:
            self._register.change(each.key, confidence=1.0)
        return members[0]
