"""Chooses one name for each person from the captions' votes. docs/explanation/choosing-names.md gives the rule."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from math import prod
from typing import NamedTuple

from castline.archive.naming import best_spelling
from castline.messages import plain_name
from castline.messages.text import are_forms_of_one_name, words

LIKELY = 0.5
"""A name is suggested once it is likelier right than wrong."""
TAG_WEIGHT = 0.5
"""What all of a person's tags together weigh against one printed caption, since a tag may be a keyword."""
STRAY_WEIGHT = 0.25
"""The share of its weight that a caption keeps when its name is someone else's."""
MISREAD = 0.85
"""Two texts under one face are one name if they are this alike."""
CLOSE_CLAIM = 0.8
MAX_NAMES_EACH = 20
"""A spelling is compared with so many of a person's names, the surest first."""

_LOOK_ALIKES = str.maketrans("01l5", "oiis")


class Vote(NamedTuple):
    name: str
    confidence: float
    role: str | None = None
    appearance: int | None = None
    """Where it was printed. The guess from a person's tags has none."""

    @property
    def weight(self) -> float:
        return self.confidence * (TAG_WEIGHT if self.appearance is None else 1)


@dataclass(eq=False)
class Claim:
    """A person's votes for one name, in any spelling, the surest first."""

    person: int
    votes: list[Vote] = field(default_factory=list)
    weight: float = 0.0

    @property
    def printed(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.appearance is not None]

    @property
    def name(self) -> str:
        """The spelling with most weight. Tags lend only their letter case to a printed one."""
        spelling = plain_name(_commonest((vote.name, vote.weight) for vote in self.printed or self.votes) or "")
        return best_spelling([vote.name for vote in self.votes if plain_name(vote.name) == spelling])

    @property
    def role(self) -> str | None:
        return _commonest((vote.role, vote.weight) for vote in self.votes if vote.role)

    @property
    def support(self) -> float:
        """Each further vote counts for less, since a caption that misled once will do so again."""
        return 1 - prod(float((1 - vote.confidence) ** (0.5**rank)) for rank, vote in enumerate(self.votes[:10]))


class Choice(NamedTuple):
    claim: Claim
    confidence: float


@lru_cache(4096)
def skeleton(name: str) -> str:
    """What is left of a name without the spaces, accents and look-alike letters that OCR gets wrong."""
    return "".join(words(name)).replace("rn", "m").translate(_LOOK_ALIKES)


def are_one_name(first: str, second: str) -> bool:
    """Whether two texts that came with one person are spellings, misreadings or forms of the same name."""
    if skeleton(first) == skeleton(second) or are_forms_of_one_name(words(first), words(second)):
        return True
    return SequenceMatcher(None, skeleton(first), skeleton(second)).ratio() >= MISREAD


def claims_of(person: int, votes: Iterable[Vote]) -> list[Claim]:
    """The strongest first. A name counts once in an appearance, however long it stays on screen."""
    claims: list[Claim] = []
    by_name: dict[str, Claim] = {}
    counted: set[tuple[Claim, int | None]] = set()
    for vote in sorted(votes, key=lambda each: -each.confidence):
        if vote.name not in by_name:
            alike = (each for each in claims[:MAX_NAMES_EACH] if are_one_name(each.votes[0].name, vote.name))
            by_name[vote.name] = next(alike, None) or Claim(person)
        claim = by_name[vote.name]
        if not claim.votes:
            claims.append(claim)
        if (claim, vote.appearance) in counted:  # It may still have the better spelling, or the role.
            claim.votes.append(vote._replace(confidence=0.0))
        else:
            claim.votes.append(vote)
            claim.weight += vote.weight
        counted.add((claim, vote.appearance))
    for claim in claims:
        claim.votes.sort(key=lambda each: -each.confidence)
    return sorted(claims, key=lambda claim: -claim.weight)


def contradicting(name: str, votes: Sequence[Vote]) -> list[Vote]:
    """The votes for other names, if one of those has about as much weight as this one."""
    others = [vote for vote in votes if not are_one_name(vote.name, name)]
    if not others:
        return []
    own = claims_of(0, (vote for vote in votes if are_one_name(vote.name, name)))
    return others if claims_of(0, others)[0].weight >= CLOSE_CLAIM * sum(claim.weight for claim in own) else []


def choose_names(
    votes: Mapping[int, Sequence[Vote]], in_use: Collection[str], were_together: Callable[[int, int], bool]
) -> dict[int, Choice]:
    """By person. `votes` has the longest screen time first, which settles close claims to one name."""
    claims = {person: claims_of(person, own) for person, own in votes.items()}
    contests: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim in (claim for own in claims.values() for claim in own if claim.weight):
        contests[skeleton(claim.name)].append(claim)
    taken = set(map(skeleton, in_use))
    rivals = {_winner(contest): contest for name, contest in contests.items() if name not in taken}

    choices = {}
    for person, own in claims.items():
        if best := next((claim for claim in own if claim in rivals), None):
            against = sum(claim.weight * (1 if claim in rivals else STRAY_WEIGHT) for claim in own if claim is not best)
            # Two ids that never shared the screen may be one person, and then their captions do not conflict.
            others = [claim for claim in rivals[best] if claim.person != person][:MAX_NAMES_EACH]
            against += sum(claim.weight for claim in others if were_together(person, claim.person))
            if (confidence := best.support * best.weight / (best.weight + against)) >= LIKELY:
                choices[person] = Choice(best, confidence)
    return choices


def _winner(contest: Sequence[Claim]) -> Claim:
    strongest = max(claim.weight for claim in contest)
    return next(claim for claim in contest if claim.weight >= CLOSE_CLAIM * strongest)


def _commonest(weighted: Iterable[tuple[str, float]]) -> str | None:
    """Whatever the letter case. Of two with the same weight, the longer has lost fewer spaces and words."""
    weights: defaultdict[str, float] = defaultdict(float)
    counts, spellings = Counter[str](), defaultdict(list)
    for text, weight in weighted:
        weights[plain := plain_name(text)] += weight
        counts[plain] += 1
        spellings[plain].append(text)
    best = max(weights, key=lambda plain: (round(weights[plain], 1), counts[plain], len(plain)), default=None)
    return best_spelling(spellings[best]) if best else None
