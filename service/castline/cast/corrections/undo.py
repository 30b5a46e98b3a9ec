"""Takes a correction back."""

from castline.cast.corrections.moves import Mover, bundles_of
from castline.cast.corrections.outcome import DESCRIBES, Outcome, RefusedError, is_emptied, remainder_of
from castline.cast.rules.apart import UNSEPARATED
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, PastCorrection, Separation
from castline.cast.writer import Writer
from castline.messages import Undo
from castline.messages.corrections import KEPT_CORRECTIONS


class Undoer:
    def __init__(self, cast: Cast, writer: Writer) -> None:
        self._cast, self._writer, self._mover = cast, writer, Mover(cast, writer)

    def undo(self, undo: Undo, outcome: Outcome) -> None:
        past = self._cast.corrections.get(undo.correction)
        if past is None:
            raise RefusedError("not_found", f"that is none of the cast's latest {KEPT_CORRECTIONS} corrections")
        if not past.stands or not (person := self._cast.resolve(past.person)):
            raise RefusedError("impossible", "that correction no longer stands, or is an undo or an erasure")
        outcome.person = person
        if past.action == "merge":
            outcome.others = [self._unmerge(undo, past, person)]
        elif past.described_before:
            self._undescribe(past, person)
        elif past.action != "reject_name":
            outcome.others = self._move_back(undo, past, person)
        self._writer.notes.void(undo.correction)

    def _undescribe(self, past: PastCorrection, person: int) -> None:
        writer = self._writer
        photos = writer.notes.change(person).photos.keys() & past.photos
        for photo in sorted(photos):
            writer.outbox.enrolled(photo, NOBODY)
        if len(photos) >= self._cast.people[person].appearances:
            writer.expire(person)
            return
        self._mover.freeze(person)
        writer.notes.describe(
            person, **{name: getattr(past.described_before[0], name) for name in DESCRIBES[past.action]}
        )
        writer.outbox.erased(list(self._mover.take_photos(person, past.photos)), [])

    def _move_back(self, undo: Undo, past: PastCorrection, person: int) -> list[int]:
        """Returns the people who gave tracks back."""
        cast, mover = self._cast, self._mover
        bundles = bundles_of(cast, undo.tracks)
        if past.action != "distinct" and not bundles:
            raise RefusedError("not_found", "none of the appearances that it moved can be found")
        mover.freeze(person)
        for other in map(cast.resolve, past.others):
            self._writer.links.retract(person, other, undo.correction)
        sources = sorted(bundles.keys() - {person})
        for source in sources:
            if is_emptied(cast, source, undo.remainders):
                mover.join(source, person)
            else:
                mover.move(source, [bundles[source]], lambda *_: person)
                mover.rebuild(source, remainder_of(cast, source, undo.remainders))
        return sources

    def _unmerge(self, undo: Undo, merge: PastCorrection, heir: int) -> int:
        """The merged id keeps resolving to its heir, so its tracks go to a new one, which is returned."""
        cast, writer, mover = self._cast, self._writer, self._mover
        bundles, held = bundles_of(cast, undo.tracks).get(heir, []), writer.notes.change(heir).photos
        remainder = remainder_of(cast, heir, undo.remainders)
        if not (held.keys() & merge.photos or any(bundle.face is not None for bundle in bundles)):
            raise RefusedError("impossible", "the merged person's faces are no longer kept, so the merge stays")
        if remainder and not remainder.appearances and not held.keys() - merge.photos:
            raise RefusedError("impossible", "the other person has no appearances left, so the merge stays")
        person = writer.found()
        mover.move(heir, [bundles], lambda *_: person)
        mover.give_photos(person, mover.take_photos(heir, merge.photos))
        writer.change_person(heir, appearances=max(1, cast.people[heir].appearances))
        mover.rebuild(heir, remainder)
        writer.links.separate(person, heir, merge.lifted or UNSEPARATED)
        writer.links.separate(heir, person, Separation([], corrections=[undo.id]))
        self._pass_on_corrections(merge, heir, person)
        (theirs, own), name = merge.described_before, cast.description(heir).name
        writer.notes.change(person, description=theirs)
        is_inherited = name == theirs.name and not own.name
        restored = [*(DESCRIBES["name"] if is_inherited else ()), "watched"]
        writer.notes.describe(heir, **{field: getattr(own, field) for field in restored})
        return person

    def _pass_on_corrections(self, merge: PastCorrection, heir: int, restored: int) -> None:
        """What was said of someone before their merge is about their new id again, and no longer about the heir."""
        for key, past in sorted(self._cast.corrections.items(), key=lambda item: item[1].number):
            if past.number >= merge.number or merge.person not in (past.person, *past.others):
                continue
            told_apart = past.others if past.person == merge.person else [past.person]
            for other in map(self._cast.resolve, told_apart if past.stands and not past.described_before else ()):
                if other != heir:
                    self._writer.links.retract(heir, other, key)
                    self._writer.links.separate(restored, other, Separation([], corrections=[key]))
            if past.action != "merge":  # Its tracks can no longer be told from the others, so it stays as it is.
                self._writer.notes.redirect(key, merge.person, restored)
