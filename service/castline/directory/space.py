"""Holds the faces of the identities, ready for search. Each model has a space of its own."""

import heapq
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from castline.directory.calibration import Calibration, of_few, of_many, untaught
from castline.directory.index import Index
from castline.directory.odds import Odds, pooled, rows_of
from castline.directory.records import Member
from castline.likeness.evidence import Array
from castline.tables import Table
from castline.tuning import Tuning


class Space:
    """All that it holds follows from the members and the stored calibration, so a restore gives the same answers."""

    def __init__(self, model: str, width: int, calibrations: Table[str, Calibration], tuning: Tuning) -> None:
        self._model, self._key, self._calibrations, self._tuning = model, f"{model}:{width}", calibrations, tuning
        self.members: dict[str, list[Member]] = {}
        """By identity."""
        self._by_key: dict[str, Member] = {}
        self._pools: dict[str, Array] = {}
        self._calibration = calibrations.get(self._key) or untaught(model, width - 2, tuning)
        self.odds = Odds(self._calibration, tuning.linking)
        self._identity_index = Index(self._calibration.centre, self.row_of)
        self._member_index = Index(self._calibration.centre, lambda key: pooled([self._by_key[key]], tuning.linking))
        """Only for a search that may not see every member."""

    def put(self, identity: str, members: list[Member]) -> None:
        self.drop(identity)
        self.members[identity] = members
        self._identity_index.put(identity)
        for member in members:
            self._by_key[member.key] = member
            self._member_index.put(member.key)

    def drop(self, identity: str) -> None:
        self._pools.pop(identity, None)
        self._identity_index.drop(identity)
        for member in self.members.pop(identity, ()):
            self._by_key.pop(member.key, None)
            self._member_index.drop(member.key)

    def row_of(self, identity: str) -> Array:
        """The pooled evidence of its members."""
        if len(members := self.members[identity]) == 1:  # Most are, and to keep a copy would double the memory.
            return pooled(members, self._tuning.linking)
        if identity not in self._pools:
            self._pools[identity] = pooled(members, self._tuning.linking)
        return self._pools[identity]

    def closest(self, row: Array, count: int) -> list[str]:
        return self._identity_index.closest(row, count)

    def closest_of(self, row: Array, count: int, visible: Callable[[Member], bool]) -> list[str]:
        """The identities of the closest visible members. The other members have no say in it."""
        keys = self._member_index.closest(row, count, lambda key: visible(self._by_key[key]))
        return sorted({self._by_key[key].identity for key in keys})

    def catch_up(self) -> None:
        """Go by the stored calibration, and do now what the next search would have to."""
        if (stored := self._calibrations.get(self._key)) and stored is not self._calibration:
            self._calibration, self.odds = stored, Odds(stored, self._tuning.linking)
            self._identity_index.recentre(stored.centre)
            self._member_index.recentre(stored.centre)
        self._identity_index.catch_up()

    def learn(self) -> bool:
        """Fit the calibration anew if that is due. Returns whether strangers turned out otherwise than it had them."""
        limits, before, members = self._tuning.linking, self._calibration, len(self._by_key)
        if before.members > limits.few_identities and abs(members - before.members) < limits.growth * before.members:
            return False
        # Ids are hashes, so the lowest are a fair sample, and the same after a restore.
        sample = heapq.nsmallest(limits.sampled_identities, self.members)
        if len(sample) >= limits.few_identities:
            groups = [rows_of(some[: limits.reviewed]) for each in sample if len(some := self.members[each]) > 1]
            fitted = of_many(self._model, np.array([self.row_of(each) for each in sample]), groups, self._tuning)
        elif before.centre.any():
            fitted = before
        else:
            some = [each for identity in sample for each in self.members[identity][: limits.few_identities]]
            fitted = of_few(self._model, some, rows_of(some), self._tuning)
        if before.identities >= limits.sampled_identities and _is_near(fitted.centre, before.centre, limits.drift):
            fitted = replace(fitted, centre=before.centre)
        self._calibrations.add(self._key, replace(fitted, identities=len(self.members), members=members))
        self.catch_up()
        return abs(fitted.shared - before.shared) > limits.surprise * (1 - before.shared)


def _is_near(first: Array, second: Array, drift: float) -> bool:
    return bool(np.linalg.norm(first.sum(axis=0) - second.sum(axis=0)) < drift)


class Spaces:
    def __init__(self, calibrations: Table[str, Calibration], tuning: Tuning) -> None:
        self._calibrations, self._tuning = calibrations, tuning
        self._spaces: dict[tuple[str, int], Space] = {}

    def load(self, identities: Mapping[str, Sequence[Member]]) -> None:
        """`put` many at once, and take up stored calibrations. A restore calls it, and so does each search of a
        gateway, with what has changed since its last one. It writes to no table."""
        for identity in identities:  # First, since a member may have moved from one of them to another.
            self.put(identity, [])
        for identity, members in identities.items():
            self.put(identity, members)
        for space in self._spaces.values():
            space.catch_up()

    def put(self, identity: str, members: Sequence[Member]) -> None:
        """These are now the identity's members who have evidence. With none, it is gone. It is called often."""
        for space in self._spaces.values():
            space.drop(identity)
        by_kind: dict[tuple[str, int], list[Member]] = {}
        for member in members:
            assert member.evidence is not None
            by_kind.setdefault((member.model, member.evidence.shape[1]), []).append(member)
        for kind, some in by_kind.items():
            if kind not in self._spaces:
                self._spaces[kind] = Space(*kind, self._calibrations, self._tuning)
            self._spaces[kind].put(identity, some)

    def of(self, model: str, width: int) -> Space:
        """The space for rows of this width. One that nobody is in is not kept, since any client can name a model."""
        return self._spaces.get((model, width)) or Space(model, width, self._calibrations, self._tuning)
