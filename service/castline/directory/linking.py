"""Decides who is one human with whom."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from castline.directory.records import Member
from castline.directory.register import Register
from castline.likeness.evidence import QUALITY, Array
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

    def place(self, member: Member) -> None:
        """A person has a new portrait, or an analyst has freed them. A new one is alone in a new identity.

        Link, move or split them off, and set their `confidence` and `doubt`. No link may have `objections`. A
        pinned member stays in their identity, which may still be united with another. Someone who has the name of
        an identity joins it, unless the faces are strangers'. Their evidence may be None.
        """
        register = self._register
        if not member.pinned and register.objections([member], member.identity):
            register.move([member.key], register.found())
        home = register.identities[member.identity]
        if member.evidence is None or len(home.members) > 1:
            return
        found = self.search(member.model, member.evidence, 5)
        found = [
            each for each in found if each.identity != home.id and not register.objections([member], each.identity)
        ]
        if found and found[0].is_match:
            register.change(member.key, confidence=found[0].chance, doubt=None)
            register.unite(home.id, found[0].identity)
        elif found and found[0].chance > self._limits.doubtful:
            register.change(member.key, doubt=found[0].identity, doubt_confidence=found[0].chance)

    def gather(self, identity: str) -> None:
        """An identity has gained photos or a name. Link those who have aired already and now match it."""
        for photo in self._register.with_faces(identity):
            assert photo.evidence is not None
            for each in self.search(photo.model, photo.evidence, 5):
                if each.identity != identity and (other := self._register.resolve(each.identity)):
                    for member in self._register.members_of(other.id):
                        if not member.photo:
                            self.place(member)

    def search(
        self, model: str, evidence: Array, limit: int, visible: Callable[[Member], bool] | None = None
    ) -> list[Candidate]:
        """The likeliest identities for some rows, of which the first is their sum. It changes nothing.

        With `visible`, the answer must tell nothing of the other members: a token for some casts asks so.
        """
        found = []
        for identity in self._register.spaces.closest(model, evidence[0], limit if visible is None else 10**9):
            members = [each for each in self._register.with_faces(identity) if visible is None or visible(each)]
            if (chance := self._chance(model, evidence, members)) is not None:
                found.append(Candidate(identity, chance, chance >= self._limits.link))
        return sorted(found, key=lambda each: -each.chance)[:limit]

    def surely(self, model: str, evidence: Array) -> str | None:
        """The identity that new photos show beyond reasonable doubt. Among 10,000 strangers it must be rare."""
        found = self.search(model, evidence, 1)
        return found[0].identity if found and found[0].chance >= self._limits.sure else None

    def is_stranger_to(self, model: str, evidence: Array, identity: str) -> bool:
        """Whether new photos clearly show someone else. False if the identity has no face of this model."""
        chance = self._chance(model, evidence, self._register.with_faces(identity))
        return chance is not None and chance < self._limits.stranger

    def is_same_picture(self, model: str, first: Array, second: Array) -> bool:
        """Whether two rows are of one photo, perhaps shrunk or saved again. Two photos of one person are not."""
        return _cosine(first, second) > 0.99

    def _chance(self, model: str, evidence: Array, members: Sequence[Member]) -> float | None:
        rows = [each.evidence[0] for each in members if each.evidence is not None and each.model == model]
        if not (rows := [row for row in rows if len(row) == evidence.shape[1]]):
            return None
        return float(1 / (1 + np.exp(-25 * (_cosine(evidence[0], np.sum(rows, axis=0)) - 0.52))))


def _cosine(first: Array, second: Array) -> float:
    one, other = first[:QUALITY], second[:QUALITY]
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-12))
