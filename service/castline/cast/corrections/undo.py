"""Takes a correction back, and nothing else. Where a later one builds on it, the undo is refused and names that one."""

from collections.abc import Iterable

from castline.cast.corrections.moves import Bundle, Mover, bundles_of, is_emptied, remainder_of
from castline.cast.corrections.outcome import Outcome, RefusedError
from castline.cast.corrections.standing import TRAITS, Entry, Standing, passed_on
from castline.cast.rules.apart import UNSEPARATED
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, UNDESCRIBED, Description, PastCorrection, Separation
from castline.cast.writer import Writer
from castline.cast.writer.outbox import public_id
from castline.messages import Undo
from castline.messages.corrections import KEPT_CORRECTIONS

_NOUNS = {
    "name": "naming",
    "hide": "change of hiding",
    "watch": "change of the watch",
    "enrol": "enrolment",
    "not_this_person": "move",
    "not_a_face": "not-a-face mark",
}


def target_of(cast: Cast, undo: Undo) -> str:
    """The id of the correction to take back. A repeat stands for the correction that it repeated."""
    past = cast.corrections.get(undo.correction)
    return past.repeats if past and past.repeats else undo.correction


def _refuse_for(later: Iterable[Entry], why: str) -> None:
    """If there are any, name the latest."""
    if entry := max(later, key=lambda each: each.past.number, default=None):
        what = f"{_NOUNS.get(entry.past.action, entry.past.action)} of {public_id(entry.past.person)}"
        raise RefusedError("impossible", f"{why}; first undo the later {what} (correction {entry.id})")


def _founded_by(move: PastCorrection) -> list[int]:
    return move.others if move.founded is None else move.founded


class Undoer:
    """Good for one undo."""

    def __init__(self, cast: Cast, writer: Writer, undo: Undo, outcome: Outcome) -> None:
        self._cast, self._writer, self._undo, self._outcome = cast, writer, undo, outcome
        self._mover, self._standing = Mover(cast, writer), Standing(cast)

    def undo(self) -> None:
        key, outcome = target_of(self._cast, self._undo), self._outcome
        if (past := self._cast.corrections.get(key)) is None:
            raise RefusedError("not_found", f"that is none of the cast's latest {KEPT_CORRECTIONS} corrections")
        if not past.stands or not (person := self._standing.whole(past.person)):
            raise RefusedError(
                "impossible", "that correction changed nothing or no longer stands, or is an undo or an erasure"
            )
        outcome.person = person
        overlapping = (entry for entry in self._standing.after(past) if entry.id in self._undo.overlapping)
        _refuse_for(overlapping, "some of its appearances have been moved since")
        if past.action == "merge":
            outcome.others = [self._unmerge(Entry(key, past), person)]
            outcome.restores = past.person
        elif past.described_before:
            self._undescribe(past)
        elif past.action == "distinct":
            self._retract(key)
        elif past.action != "reject_name":
            outcome.others = self._move_back(Entry(key, past), person)
        self._writer.notes.void(key)

    def _retract(self, correction: str) -> None:
        for key, one, other in self._standing.told_apart():
            if key == correction:
                self._writer.links.retract(one, other, key)

    # What was said of a person

    def _undescribe(self, past: PastCorrection) -> None:
        writer, person, traits = self._writer, past.person, TRAITS[past.action]
        later = [entry for trait in traits for entry in self._standing.bearing_on(person, trait, past.number)]
        # An enrolment still has its photos to take back, whatever has been said since.
        _refuse_for(
            (entry for entry in later if entry.past.action == "merge" or past.action != "enrol"),
            f"that would also take back what was done to {public_id(person)} since",
        )
        if person not in self._cast.people:
            heir = public_id(self._outcome.person)
            raise RefusedError("impossible", f"{public_id(person)} has since become part of {heir}; correct {heir}")
        photos = writer.notes.change(person).photos.keys() & past.photos
        for photo in sorted(photos):
            writer.outbox.enrolled(photo, NOBODY)
        if len(photos) >= self._cast.people[person].appearances:
            writer.expire(person)
            return
        self._mover.freeze(person)
        self._restore(person, traits, past.described_before[0], past.number)
        writer.outbox.erased(list(self._mover.take_photos(person, past.photos)), [])

    def _restore(self, person: int, traits: list[str], before: Description, number: int) -> None:
        """A trait that has been set again since stays. Undoing that correction too will then bring this value back."""
        for trait in traits:
            if later := self._standing.bearing_on(person, trait, number):
                self._writer.notes.amend(later[0].id, person, before.trait(trait))
            else:
                self._writer.notes.describe(person, **before.trait(trait))

    # Moves

    def _move_back(self, move: Entry, person: int) -> list[int]:
        """Returns the people who gave appearances back."""
        cast, mover, standing, remainders = self._cast, self._mover, self._standing, self._undo.remainders
        _refuse_for(standing.merges_of(move.past.person), "the person who lost the appearances has been merged away")
        rejoined = (other for other in move.past.others if standing.whole(other) == person)
        _refuse_for((merge for other in rejoined for merge in standing.merges_of(other)), "the two are one again")
        if not (bundles := bundles_of(cast, self._undo.tracks)):
            raise RefusedError("not_found", "none of the appearances that it moved can be found")
        holders = sorted(bundles.keys() - {person})
        emptied = [holder for holder in holders if is_emptied(cast, holder, remainders)]
        for holder in emptied:
            self._check_may_go(holder, move.past)
        mover.freeze(person)
        self._retract(move.id)
        for holder in holders:
            if holder in emptied:
                self._lapse_with(holder)
                mover.dissolve(holder, person, bundles[holder])
            else:
                mover.move(holder, [bundles[holder]], lambda *_: person)
                mover.rebuild(holder, remainder_of(cast, holder, remainders))
        for survivor in set(map(standing.part, _founded_by(move.past))) - {person, NOBODY}:
            self._disown(survivor, move.past)
        return holders

    def _disown(self, person: int, move: PastCorrection) -> None:
        """Someone whom the move founded has been given more since. They now owe their being to that."""
        if move.action == "not_a_face":
            self._restore(person, ["not_a_face"], UNDESCRIBED, move.number)
        for key, past in self._standing.after(move):
            if past.founded is not None and person in map(self._standing.part, past.others):
                self._writer.notes.credit(key, person)

    def _check_may_go(self, holder: int, move: PastCorrection) -> None:
        """Only someone who came of the move, and has been given nothing since, goes with it."""
        part, why = self._standing.part, f"that would leave {public_id(holder)} with no appearances"
        later = [entry for entry in self._standing.after(move) if entry.past.action != "distinct"]
        _refuse_for((entry for entry in later if holder in map(part, entry.past.others)), why)
        if holder not in map(part, _founded_by(move)):
            _refuse_for((entry for entry in later if entry.past.others and part(entry.past.person) == holder), why)
            raise RefusedError("impossible", f"{why}; merge the two instead")

    def _lapse_with(self, person: int) -> None:
        """What was said of someone goes with them."""
        for key, past in self._standing.entries:
            is_said = past.action == "distinct" or not past.others
            if is_said and key not in self._outcome.lapsed and person in map(self._standing.part, past.people):
                self._retract(key)
                self._writer.notes.void(key)
                self._outcome.lapsed.append(key)

    # Merges

    def _unmerge(self, entry: Entry, holder: int) -> int:
        """The merged id keeps resolving to its heir, so its appearances go to a new one, which is returned."""
        cast, writer, merge = self._cast, self._writer, entry.past
        heir, inherited = self._standing.part(merge.others[0]), passed_on(merge)
        next_up = (each for trait in inherited for each in self._standing.bearing_on(heir, trait, merge.number)[:1])
        _refuse_for(
            (each for each in next_up if each.past.action == "merge"),
            "the name or the watch that it passed on has been merged again",
        )
        bundles, held = bundles_of(cast, self._undo.tracks).get(holder, []), writer.notes.change(holder).photos
        if not (held.keys() & merge.photos or any(bundle.face is not None for bundle in bundles)):
            raise RefusedError("impossible", "no face of the merged person is left to give back, so the merge stays")
        remainder = remainder_of(cast, holder, self._undo.remainders)
        if remainder and not remainder.appearances and not held.keys() - merge.photos:
            why = f"that would leave {public_id(holder)} with no appearances"
            moves = (each for each in self._standing.after(merge) if each.past.founded is not None)
            _refuse_for((each for each in moves if self._standing.whole(each.past.person) == holder), why)
            raise RefusedError("impossible", f"{why}, so the merge stays")

        restored = self._take_out(merge, holder, bundles)
        self._restore(heir, inherited, merge.described_before[1], merge.number)
        self._pass_on_corrections(entry, restored)
        self._part(merge, restored, holder)
        return restored

    def _take_out(self, merge: PastCorrection, holder: int, bundles: list[Bundle]) -> int:
        cast, writer, mover = self._cast, self._writer, self._mover
        recent, restored = mover.still_open(holder, but=bundles), writer.found()
        mover.move(holder, [bundles], lambda *_: restored)
        mover.give_photos(restored, mover.take_photos(holder, merge.photos))
        writer.change_person(holder, appearances=max(1, cast.people[holder].appearances))
        mover.rebuild(holder, remainder_of(cast, holder, self._undo.remainders))
        mover.share_out(recent, holder, restored)  # Some may have come since the undo was composed.
        writer.notes.change(restored, description=merge.described_before[0], joined=merge.person in merge.joined)
        if merge.was_listed:
            mover.earn_listing(restored)
        return restored

    def _pass_on_corrections(self, merge: Entry, restored: int) -> None:
        """What was said of someone before their merge is about their new id again, and no longer about the heir."""
        writer, before, merged = self._writer, self._standing.told_apart(), merge.past.person
        for key, past in self._standing.entries:
            # Whom a description is of must not change through a merge that the engine made.
            is_description = past.described_before and not past.others
            ids = {merged} if is_description else {each for each in past.people if self._standing.part(each) == merged}
            if past.action == "merge":
                ids.discard(past.person)
            writer.notes.redirect(key, ids, restored)
        writer.notes.void(merge.id)
        after = Standing(self._cast).told_apart()
        for key, one, other in sorted(set(before).difference(after)):
            writer.links.retract(one, other, key)
        for key, one, other in sorted(set(after).difference(before)):
            writer.links.separate(one, other, Separation([], corrections=[key]))

    def _part(self, merge: PastCorrection, restored: int, holder: int) -> None:
        """Put back what kept the two apart. Nobody has said that they differ, but the engine must not rejoin them."""
        cast, lifted, standing = self._cast, merge.lifted or UNSEPARATED, Standing(self._cast)
        links = [
            link
            for link in lifted.links
            if {cast.person_of(cast.tracks[key]) for key in link.tracks if key in cast.tracks} <= {restored, holder}
        ]
        too_old_to_undo = [key for key in lifted.corrections if key not in cast.corrections]
        self._writer.links.separate(restored, holder, Separation(links, lifted.firm, too_old_to_undo, unmerged=True))
        merged_in = any(
            past.action == "merge" and standing.whole(past.person) == holder for _, past in standing.entries
        )
        self._writer.notes.change(holder, joined=merged_in or merge.others[0] in merge.joined)
