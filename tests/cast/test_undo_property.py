"""Whatever is done and undone, in any order and among shots, an undo reverts its own effect and nothing else.

The oracle knows nothing of how an undo works. It watches what each correction changed, as a reader of the updates can.
"""

import os
import random
from collections import defaultdict
from dataclasses import dataclass

import pytest

from tests.cast.analyst import Analyst
from tests.cast.studio import tuning

SEEDS = int(os.environ.get("CASTLINE_UNDO_SEEDS", "20"))
FACES = "ada", "bo", "cy", "di"
BLANK = {"name": None, "hidden": False, "watched": False, "not_a_face": False}


@dataclass
class Step:
    id: str
    action: str
    person: str
    others: list[str]
    said: dict
    took: set[str]
    """The tracks that it moved."""
    kept: set[str]
    """Those that its gainers had already."""
    settled: set[str]
    """The tracks that had aired, and that the engine has not moved since."""
    founded: set[str]

    @property
    def moves(self):
        return bool(self.others) and self.action != "distinct"


class Oracle:
    """People go by the first id that they had, since an undone merge gives a new one."""

    def __init__(self, studio):
        self.studio, self.standing, self.first_ids, self.aired_to = studio, [], {}, {}
        self.dissolved = {}

    def first_id(self, person):
        return self.first_ids.get(person, person)

    def owners(self):
        return {track: self.first_id(person) for track, person in self.studio.tracks.items() if person}

    def descriptions(self):
        cards = map(self.studio.card, {*self.studio.tracks.values()} - {None})
        return {self.first_id(card.id): {trait: getattr(card, trait) for trait in BLANK} for card in cards}

    def holder(self, person):
        heirs = self.dissolved | {step.person: step.others[0] for step in self.standing if step.action == "merge"}
        while person in heirs:
            person = heirs[person]
        return person

    def air(self, *faces):
        before = self.owners()
        self.studio.show(*faces)
        for track, person in self.owners().items() - before.items():
            self.aired_to[track] = person
            for step in self.standing:
                step.settled.discard(track)

    def correct(self, action, **fields):
        before = self.owners()
        done = self.studio.correct(action, **fields)
        if action == "merge" and not fields["force"]:
            pair = {self.first_id(fields["person"]), self.first_id(fields["into"])}
            assert ("told apart" in (done.reason or "")) == (pair in self.told_apart())
        if not (done.refused or done.unchanged):
            person, *others = map(self.first_id, [done.person, *done.others])
            said = {trait: value for trait, value in fields.items() if trait in BLANK}
            took = {track for track, _ in self.owners().items() - before.items()}
            founded = set(others).difference(before.values())
            kept = {track for track in before if before[track] in others}
            self.standing.append(Step(done.correction, action, person, others, said, took, kept, set(before), founded))
        self.check_descriptions()
        return done

    def told_apart(self):
        telling = (step for step in self.standing if step.action != "merge")
        pairs = ({self.holder(step.person), self.holder(other)} for step in telling for other in step.others)
        return [pair for pair in pairs if len(pair) == 2]

    def check_descriptions(self):
        """They are what the standing corrections alone would give."""
        expected = defaultdict(BLANK.copy)
        for step in self.standing:
            if step.action == "merge":
                for trait in "name", "watched":
                    heir = expected[step.others[0]]
                    heir[trait] = heir[trait] or expected[step.person][trait]
            else:
                expected[step.others[0] if step.others else step.person].update(step.said)
        found = self.descriptions()
        assert found == {person: expected[person] for person in found}

    def undo(self, step):
        before, later = self.owners(), self.standing[self.standing.index(step) + 1 :]
        holders = set(map(self.holder, step.others))
        concerned = {self.holder(step.person), *holders}
        done = self.studio.correct("undo", correction=step.id)
        if done.refused:
            assert self.owners() == before
            self.check_refusal(step, later, concerned, done.reason)
        else:
            if done.restores:
                self.first_ids[done.others[0]] = step.person
            self.standing.remove(step)
            self.check_tracks(step, later, holders, before)
            self.follow(step, later, before)
        self.check_descriptions()
        return not done.refused

    def check_refusal(self, step, later, concerned, reason):
        """Only a later correction of the same people or tracks stands in the way, and the reason says which."""
        if self.is_one_sided(step):
            return
        [blocking] = [each for each in later if f"(correction {each.id})" in reason]
        assert concerned & set(map(self.holder, [blocking.person, *blocking.others])) or blocking.took & step.took
        assert step.action not in ("distinct", "reject_name")
        if step.moves:
            assert blocking.moves
        else:
            assert blocking.action in ("merge", step.action)

    def is_one_sided(self, step):
        """Whether it is a merge of which one side is left, since the move that made the other was undone."""
        return step.action == "merge" and not (step.took and step.kept)

    def check_tracks(self, step, later, holders, before):
        after, home, truth = self.owners(), self.holder(step.person), self.studio.truth
        assert after.keys() == before.keys()
        held = {track for track in before if before[track] in holders} if step.moves else set()
        gained = held - step.settled
        for track in before.keys() - gained:
            assert after[track] == (home if track in step.took else before[track]), track
        theirs, rest = ({truth[track] for track in each} for each in (step.took, held - step.took - gained))
        for track in gained:
            assert after[track] in (home, before[track]), track
            if any(each.moves for each in later) or self.aired_to[track] != before[track]:
                continue
            if step.action != "merge":
                assert after[track] == (home if before[track] in step.founded else before[track]), track
            elif len(theirs) == len(rest) == 1 and theirs != rest and truth[track] in theirs | rest:
                assert after[track] == (home if truth[track] in theirs else before[track]), track

    def follow(self, step, later, before):
        """What went back is no longer any later correction's, and what was said of someone who is gone goes too."""
        after = self.owners()
        moved = {track for track in before if before[track] != after[track]}
        for each in later:
            each.took, each.kept = each.took - moved, each.kept - moved
        gone = set(before.values()).difference(after.values())
        self.dissolved |= dict.fromkeys(gone, step.person)
        self.standing = [each for each in self.standing if each.moves or gone.isdisjoint([each.person, *each.others])]


def correct_at_random(oracle, chance):
    studio = oracle.studio
    person, other = chance.sample(sorted({*studio.tracks.values()} - {None}), 2)
    shown = studio.appearances_of(person)
    some = {"appearances": chance.sample(shown, chance.randint(1, max(1, len(shown) // 2)))}
    action, fields = chance.choice(
        [
            *[("name", {"name": chance.choice(["Ann", "Ben", "Cat", None])})] * 3,
            *[("merge", {"into": other, "force": chance.random() < 0.7})] * 4,
            *[("split", some)] * 2,
            ("not_this_person", some | chance.choice([{}, {"to": other}])),
            ("not_a_face", some | {"not_a_face": True}),
            ("not_a_face", {"not_a_face": chance.random() < 0.6}),
            ("hide", {"hidden": chance.random() < 0.7}),
            ("watch", {"watched": chance.random() < 0.7}),
            ("distinct", {"other": other}),
        ]
    )
    oracle.correct(action, person=person, **fields)
    if chance.random() < 0.15 and "appearances" not in fields:  # A double click.
        again = studio.correct(action, person=person, **fields)
        assert again.refused or again.unchanged


@pytest.mark.parametrize("seed", range(SEEDS))
def test_an_undo_reverts_its_own_effect_and_nothing_else_or_is_refused(seed):
    chance = random.Random(seed)
    horizon = chance.choice([6, 50_000])
    studio = Analyst(seed=seed, noise=0.4, tuning=tuning(memory__horizon=horizon, windows__appearances=12))
    oracle = Oracle(studio)
    oracle.air(*FACES[:2])
    for face in FACES * 3:
        oracle.air(face)
    for _ in range(40):
        merges, luck = len(studio.of_type("merged")), chance.random()
        if luck < 0.3:
            for face in chance.sample(FACES, 2):
                oracle.air(face)
            if len(studio.of_type("merged")) > merges:
                return  # The engine has joined two people, which the oracle cannot follow.
        elif luck < 0.55 and oracle.standing:
            oracle.undo(chance.choice(oracle.standing))
        elif luck < 0.6:
            studio.restart()
        elif len(set(oracle.owners().values())) > 1:
            correct_at_random(oracle, chance)
    while oracle.standing and oracle.undo(oracle.standing[-1]):
        pass
    assert not oracle.standing or oracle.is_one_sided(oracle.standing[-1]), "the latest can always be undone"
