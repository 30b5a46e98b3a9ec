"""What becomes of identities when a cast merges or splits its people, and undoes it."""

import random

import pytest

from castline.messages.letters import of_bulletin
from tests.cast.test_portraits import Sitting
from tests.directory.test_undo import CASTS, Strangers, person

HUMANS = "a", "b", "c", "new"


class Desk(Sitting):
    """A cast of four, beside the five strangers. The first three are also the strangers of the casts `a` to `c`."""

    def __init__(self, seed=0):
        super().__init__(seed=seed)
        self.site, self.first_ids = Strangers(), {}
        self.talk(*HUMANS, turns=2)

    def take(self, message):
        update = super().take(message)
        for bulletin in self.latest:
            self.site.take(of_bulletin(bulletin).opened(), 1)
        self.site.commit()
        self.site.must_be_whole()
        return update

    def merge(self, person, into):
        return self.correct("merge", person=person, into=into, force=True)

    def undo(self, done):
        if (undone := super().undo(done)).restores:
            self.first_ids[undone.others[0]] = self.first_ids.get(undone.restores, undone.restores)
        return undone

    def identity_of(self, own):
        return self.site.members[f"cast\x011\x01{own}"].identity

    def link(self, own, cast):
        return self.site.do("link", identity=self.site.of(cast), person=mine(own), force=True)

    def identities(self):
        """By id. Each person of this cast goes by their first id, and a stranger by their cast."""

        def called(member):
            return self.first_ids.get(member.person, member.person) if member.cast == "cast" else member.cast

        return {
            key: (name, attributes, watch is not None, sorted(called(self.site.members[each]) for each in members))
            for key, (name, attributes, watch, members) in self.site.shown().items()
        }

    def company(self, own):
        return self.identities()[self.identity_of(own)][-1]

    def words_of_analysts(self):
        """What decides whether a link may be made or broken later."""
        return {
            self.first_ids.get(each.person, each.person): (each.pinned, each.confirmed, each.told_apart, each.ruled_out)
            for each in self.site.members.values()
            if each.cast == "cast"
        }


def mine(own):
    return {"cast": "cast", "life": 1, "person": own}


def say_anything(chance, desk, number):
    own, cast, site = f"p{chance.randint(1, 4)}", chance.choice(CASTS), desk.site
    identity = desk.identity_of(own)
    chance.choice(
        [
            lambda: desk.link(own, cast),
            lambda: site.do("link", identity=identity, person=person(cast), force=True),
            lambda: site.do("unlink", identity=site.of(cast), person=mine(own)),
            lambda: site.do("name", identity=identity, name=f"Name {number}"),
            lambda: site.do("watch", identity=identity, watched=True),
            lambda: site.do("attributes", identity=identity, attributes={"party": str(number)}),
            lambda: desk.correct("name", person=own, name=f"Name {number}"),
            lambda: desk.correct("watch", person=own),
        ]
    )()


@pytest.mark.parametrize("seed", range(20))
def test_merges_that_are_undone_in_any_order_leave_all_identities_as_they_were(seed):
    chance, desk = random.Random(seed), Desk(seed)
    for number in range(chance.randrange(7)):
        say_anything(chance, desk, number)
    people, merges = ["p1", "p2", "p3", "p4"], []
    for own in people:  # Have the links made now that any next portrait would make.
        desk.site.directory.adopt(desk.portrait(own), 1, 1)
    desk.site.commit()
    before = desk.identities(), desk.words_of_analysts()
    for _ in range(chance.randint(1, 3)):
        merged, into = chance.sample(people, 2)
        people.remove(merged)
        merges.append(desk.merge(merged, into))
        if len(merges) == 1:  # A blend of more faces would not be recognised, and someone new would be listed.
            desk.talk(*chance.sample(HUMANS, chance.randrange(3)), turns=1)
    while merges:
        if chance.random() < 0.5:
            desk.restart()
            desk.site.restart()
        if not desk.undo(merge := chance.choice(merges)).refused:
            merges.remove(merge)
    assert (desk.identities(), desk.words_of_analysts()) == before


def test_a_link_that_a_later_merge_passed_on_too_outlasts_the_undo_of_an_earlier_one():
    desk = Desk()
    for own in "p1", "p2":
        desk.link(own, "d")
    first, _ = (desk.merge(own, "p4") for own in ("p1", "p2"))
    desk.undo(first)
    assert {"d", "p1", "p4"} <= set(desk.company("p4"))


def test_a_link_that_an_analyst_made_after_the_merge_stays():
    desk = Desk()
    desk.link("p4", "d")
    merge = desk.merge("p4", "p1")
    desk.link("p1", "e")
    [restored] = desk.undo(merge).others
    assert desk.company(restored) == ["d", "p4"]
    assert desk.identity_of("p1") == desk.site.of("e")


def test_a_link_of_a_merged_person_can_be_undone_once_the_merge_is():
    desk = Desk()
    link = desk.link("p4", "d")
    merge = desk.merge("p4", "p2")
    assert "merged in their cast" in desk.site.undo(link).reason
    [restored] = desk.undo(merge).others
    assert desk.site.undo(link).changed
    assert (desk.company(restored), desk.company("p2")) == (["p4"], ["b", "p2"])


def test_an_heir_whom_the_directory_had_not_heard_of_gives_the_link_back():
    desk = Desk()
    desk.link("p4", "d")
    desk.show("glimpse", seconds=0.5, quality=0.45)
    assert not desk.latest
    merge = desk.merge("p4", "p5")
    assert desk.company("p5") == ["d", "p5"]
    [restored] = desk.undo(merge).others
    assert (desk.company(restored), desk.company("p5")) == (["d", "p4"], ["p5"])


def test_those_whom_the_blended_face_drew_in_do_not_keep_the_heirs_name():
    desk = Desk()
    desk.site.do("name", identity=desk.identity_of("p4"), name="Di")
    desk.talk("fay", turns=8)
    merge = desk.merge("p5", "p4")
    for cast in "fg":
        desk.site.portray(cast, "fay")
    assert desk.site.identities[desk.site.of("f")].name == "Di"
    desk.undo(merge)
    shown = desk.identities().values()
    assert [each for each in shown if each[0] == "Di"] == [("Di", {}, False, ["p4"])]
    assert (None, {}, False, ["f", "g", "p5"]) in shown


def test_an_erasure_leaves_nothing_of_what_a_merge_had_written_down():
    desk = Desk()
    desk.correct("name", person="p4", name="Secret")
    desk.site.do("attributes", identity=desk.identity_of("p4"), attributes={"party": "Secret"})
    desk.merge("p4", "p2")
    identity = desk.identity_of("p2")
    desk.correct("erase", person="p2")
    desk.site.do("erase", identity=identity)
    assert not any(b"Secret" in record for record in desk.site.records.values())


@pytest.mark.parametrize("said", ["name", "watch", "attributes", "link"])
def test_nothing_that_was_said_of_a_split_off_persons_identity_reaches_the_original(said):
    desk = Desk()
    desk.talk("new", turns=2)
    before = desk.identities()[desk.identity_of("p4")]
    split = desk.correct("split", person="p4", appearances=desk.appearances_of("p4")[:2])
    fields = {
        "name": {"name": "Twin"},
        "watch": {"watched": True},
        "attributes": {"attributes": {"party": "Green"}},
        "link": {"person": person("d")},
    }
    assert desk.site.correct(said, identity=desk.identity_of(split.others[0]), **fields[said])[1].changed
    desk.undo(split)
    desk.talk("new", turns=4)
    assert desk.identities()[desk.identity_of("p4")] == before
