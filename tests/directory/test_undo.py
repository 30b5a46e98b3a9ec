"""An undo in the directory reverts its own correction and nothing else, or is refused."""

import random
from itertools import count

import numpy as np
import pytest

from castline.likeness.evidence import of_face
from castline.messages.directory import INSTRUCTION
from castline.messages.portraits import Portrait
from tests.cast.studio import Studio
from tests.directory.test_properties import Stored

CASTS = "abcde"


class Strangers(Stored):
    """Five people, one in each cast, whom only an analyst would link. The first is named in their cast."""

    def __init__(self):
        super().__init__()
        self._ids = count()
        for cast in CASTS:
            self.portray(cast, cast, name="Ann" if cast == "a" else None)

    def portray(self, cast, human, name=None):
        row = 3 * of_face(Studio().identity(human), 0.9).astype(np.float32)
        face = {"model": "made-up", "evidence": row.tobytes(), "width": len(row)}
        self.take(Portrait(cast=cast, number=1, seq=1, person="p1", name=name, **face), 0)
        self.commit()

    def of(self, cast):
        return next(each.identity for each in self.members.values() if each.cast == cast)

    def correct(self, action, **fields):
        fields = {"action": action, "id": f"c{next(self._ids)}", "by": "x", "at": 0} | fields
        outcome = self.take(INSTRUCTION.validate_python(fields), 1)
        self.commit()
        return fields, outcome

    def do(self, action, **fields):
        return self.correct(action, **fields)[0]

    def undo(self, done):
        offered, (_, outcome) = self.directory.can_undo(done["id"]), self.correct("undo", correction=done["id"])
        assert offered == (not outcome.refused)
        return outcome

    def said(self):
        return sorted((members, name or "", watch, sorted(rest.items())) for name, rest, watch, members in self.rows())

    def rows(self):
        return [(name, rest, watch is not None, members) for name, rest, watch, members in self.shown().values()]


def person(cast):
    return {"cast": cast, "life": 1, "person": "p1"}


def test_the_first_of_two_namings_can_be_undone_only_after_the_second():
    site = Strangers()
    before = site.said()
    first, second = (site.do("name", identity=site.of("b"), name=name) for name in ("Bo", "Bob"))
    assert "undo the later one first" in site.undo(first).reason
    assert site.identities[site.of("b")].name == "Bob"
    assert [site.undo(each).changed for each in (second, first)] == [True, True]
    assert site.said() == before


def test_a_repeat_is_no_step_of_its_own():
    site = Strangers()
    first, again = (site.do("name", identity=site.of("b"), name="Bo") for _ in range(2))
    assert (site.undo(again).changed, site.undo(first).changed) == (False, True)
    assert site.identities[site.of("b")].name is None


def test_a_name_given_after_a_link_stays_where_it_was_given_and_the_two_are_not_told_apart():
    site = Strangers()
    link = site.do("link", identity=site.of("b"), other=site.of("c"))
    site.do("name", identity=site.of("b"), name="Bo")
    assert site.undo(link).changed
    assert [site.identities[site.of(cast)].name for cast in "bc"] == ["Bo", None]
    assert site.correct("link", identity=site.of("b"), other=site.of("c"))[1].changed


def test_a_name_that_two_were_given_is_not_taken_from_both_once_the_faces_have_joined_them():
    site = Strangers()
    namings = [site.do("name", identity=site.of(cast), name="Bo") for cast in "bc"]
    site.directory._register.unite(site.of("b"), site.of("c"))
    assert [site.undo(each).refused for each in namings] == ["impossible"] * 2


def test_a_correction_that_lost_a_race_with_a_link_is_refused():
    site = Strangers()
    b, c = site.of("b"), site.of("c")
    site.do("link", identity=b, other=c)
    before = site.said()
    assert [site.correct("erase", identity=each, as_of={each: 0})[1].refused for each in (b, c)] == ["impossible"] * 2
    assert site.said() == before


def anything(chance, site, number):
    cast, other = chance.sample(CASTS, 2)
    action, fields = chance.choice(
        [
            ("name", {"name": chance.choice([f"Name {number}", None])}),
            ("watch", {"watched": chance.random() < 0.7}),
            ("attributes", {"attributes": {chance.choice(["party", "role"]): chance.choice(["x", "y", None])}}),
            ("link", {"other": site.of(other), "force": True}),
            ("link", {"person": person(other), "force": True}),
            ("unlink", {"person": person(cast)}),
        ]
    )
    return site.correct(action, identity=site.of(cast), **fields)


@pytest.mark.parametrize("seed", range(15))
def test_after_an_undo_all_is_as_if_that_correction_had_never_been_made(seed):
    chance, site, standing = random.Random(seed), Strangers(), []
    for number in range(24):
        if not standing or chance.random() < 0.6:
            done, outcome = anything(chance, site, number)
            standing += [done] * outcome.changed
            continue
        before, done = site.said(), chance.choice(standing)
        if site.undo(done).refused:
            assert site.said() == before
            assert done is not standing[-1]
            continue
        standing.remove(done)
        without = Strangers()
        for each in standing:
            without.correct(**each)
        assert site.said() == without.said(), done
