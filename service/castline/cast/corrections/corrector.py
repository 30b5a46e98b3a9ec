"""Carries out corrections. Each is checked first, so one that is refused changes nothing."""

from typing import Any

import numpy as np

from castline.cast.corrections.moves import Bundle, Mover, bundles_of, is_emptied, remainder_of
from castline.cast.corrections.outcome import Outcome, RefusedError, report
from castline.cast.corrections.standing import TRAITS, Standing, passed_on
from castline.cast.corrections.undo import Undoer, target_of
from castline.cast.rules import apart, enrolling
from castline.cast.rules.candidates import likeliest
from castline.cast.rules.mismatch import show_several_people
from castline.cast.rules.names import has_been_given, named
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, UNDESCRIBED, Separation
from castline.cast.writer import Writer
from castline.cast.writer.outbox import private_id, public_id
from castline.likeness import evidence
from castline.messages import (
    Correction,
    Distinct,
    Enrol,
    Erase,
    Hide,
    Merge,
    NotAFace,
    NotThisPerson,
    RejectName,
    Rename,
    Split,
    Undo,
    Watch,
)
from castline.messages.corrections import STALE


class Corrector:
    def __init__(self, cast: Cast, writer: Writer) -> None:
        self._cast, self._writer = cast, writer
        self._mover = Mover(cast, writer)

    def handle(self, correction: Correction) -> dict[str, Any]:
        """Returns what its `corrected` update says of the outcome."""
        outcome, refusal = Outcome(), None
        undoes = target_of(self._cast, correction) if isinstance(correction, Undo) else None
        try:
            self._check_freshness(correction, undoes)
            self._carry_out(correction, outcome)
        except RefusedError as error:
            refusal = error
        took_effect = not (refusal or outcome.unchanged)
        if took_effect and not isinstance(correction, Distinct | RejectName):
            self._writer.outbox.changed(outcome.person, *outcome.others)
        stands = took_effect and not isinstance(correction, Erase | Undo)
        past = outcome.as_past(self._cast.header.corrections + 1, correction.action, stands=stands)
        self._writer.notes.remember(correction.id, past)
        return report(correction, outcome, refusal) | {"undoes": undoes}

    def _check_freshness(self, correction: Correction, undoes: str | None) -> None:
        cast = self._cast
        if correction.as_of is None:
            return
        if undone := cast.corrections.get(undoes or ""):
            people = list(map(Standing(cast).whole, undone.people))
        else:
            people = [private_id(getattr(correction, role, None) or "") for role in ("person", "into", "other", "to")]
        for person in people:
            if (found := cast.resolve(person)) and (
                found != person or cast.people[found].changed_at > correction.as_of
            ):
                what = "has been merged or corrected" if found == person else f"was merged into {public_id(found)}"
                raise RefusedError("impossible", f"{STALE}: {public_id(person)} {what} meanwhile; look again")

    def _carry_out(self, correction: Correction, outcome: Outcome) -> None:
        match correction:
            case Enrol():
                return self._enrol(correction, outcome)
            case Erase():
                return self._erase(correction, outcome)
            case Undo():
                return Undoer(self._cast, self._writer, correction, outcome).undo()
        outcome.person = self._find(correction.person)
        match correction:
            case Rename() if correction.automatic and has_been_given(self._cast, outcome.person, correction.name):
                raise RefusedError("impossible", "they have had a name, or someone has had this one; accept it by hand")
            case Rename() | Hide() | Watch():
                self._say(correction, outcome)
            case NotAFace() if self._is_of_the_whole_person(correction, outcome.person):
                self._say(correction, outcome)
            case RejectName():
                outcome.digest = correction.digest
                self._writer.notes.change(outcome.person)  # An erasure looks for the corrections of those with notes.
                self._notice_repeat(correction, outcome)
            case Merge():
                self._merge(correction, outcome)
            case Distinct():
                self._distinguish(correction, outcome)
            case _:
                self._move_away(correction, outcome)
        return None

    def _is_of_the_whole_person(self, junk: NotAFace, person: int) -> bool:
        return not (junk.not_a_face and junk.tracks) or is_emptied(self._cast, person, junk.remainders)

    def _say(self, correction: Rename | Hide | Watch | NotAFace, outcome: Outcome) -> None:
        [trait] = TRAITS[correction.action]
        now = self._cast.description(outcome.person).trait(trait)
        if (asked := {field: getattr(correction, field) for field in now}) == now:
            earlier = Standing(self._cast).bearing_on(outcome.person, trait)
            # To confirm what a merge passed on does change something: it then outlasts an undo of the merge.
            causes = [each for each in earlier if each.past.action != "merge" or trait in passed_on(each.past)]
            action = causes[-1].past.action if causes else None
            outcome.unchanged = action != "merge"
            outcome.repeats = causes[-1].id if action == correction.action else None
        if not outcome.unchanged:
            self._describe(outcome, **asked)

    def _notice_repeat(self, correction: Distinct | RejectName, outcome: Outcome) -> None:
        same = correction.action, {outcome.person, *outcome.others}, outcome.digest
        for key, past in self._cast.corrections.items():
            if past.stands and (past.action, set(past.people), past.digest) == same:
                outcome.unchanged, outcome.repeats = True, key

    def _distinguish(self, distinct: Distinct, outcome: Outcome) -> None:
        outcome.others = [self._another(outcome.person, distinct.other)]
        self._notice_repeat(distinct, outcome)
        if not outcome.unchanged:
            self._mover.freeze(outcome.person)
            self._mover.freeze(outcome.others[0])
            self._tell_apart(outcome, distinct.id)

    def _find(self, person: str) -> int:
        if found := self._cast.resolve(private_id(person)):
            return found
        raise RefusedError("not_found", "the cast has no such person; take an id from its list of people")

    def _another(self, person: int, other: str) -> int:
        if (found := self._find(other)) == person:
            raise RefusedError("impossible", f"both ids stand for {public_id(person)}; choose two people")
        return found

    def _describe(self, outcome: Outcome, **changes: Any) -> None:
        outcome.described_before = [self._cast.description(outcome.person)]
        self._mover.freeze(outcome.person)
        self._writer.notes.describe(outcome.person, **changes)

    def _tell_apart(self, outcome: Outcome, correction: str) -> None:
        for other in outcome.others:
            self._writer.links.separate(outcome.person, other, Separation([], corrections=[correction]))

    def _merge(self, merge: Merge, outcome: Outcome) -> None:
        person, into = outcome.person, self._another(outcome.person, merge.into)
        outcome.others, said = [into], [self._cast.description(person), self._cast.description(into)]
        separation = apart.between(self._cast, person, into)
        objections = {
            "were on screen together": separation.links or separation.firm,
            "were told apart by an analyst": separation.corrections,
            "have different names": apart.named_differently(*said),
        }
        if not merge.force and (found := [text for text, holds in objections.items() if holds]):
            raise RefusedError("confirm", f"the two {' and '.join(found)}; confirm that they are one person")
        outcome.described_before, outcome.photos = said, list(self._writer.notes.change(person).photos)
        notes = self._cast.notes
        outcome.joined = [each for each in (person, into) if each in notes and notes[each].joined]
        outcome.was_listed = self._cast.people[person].seconds >= self._cast.tuning.listing.seconds
        outcome.lifted = self._mover.join(person, into)

    def _move_away(self, correction: Split | NotThisPerson | NotAFace, outcome: Outcome) -> None:
        cast, source = self._cast, outcome.person
        if not (bundles := bundles_of(cast, correction.tracks).get(source)):
            raise RefusedError("not_found", "the person has none of those appearances now; look at them again")
        if is_emptied(self._cast, source, correction.remainders):
            raise RefusedError("impossible", "those are all of the person's appearances; leave them at least one")
        chosen = self._another(source, to) if (to := getattr(correction, "to", None)) else NOBODY
        separately = isinstance(correction, NotThisPerson)
        groups = [[bundle] for bundle in bundles] if separately else [bundles]
        if not chosen and not all(any(bundle.face is not None for bundle in group) for group in groups):
            raise RefusedError("impossible", "those faces are no longer kept; split them off along with a later one")

        def choose(group: list[Bundle], ruled_out: set[int]) -> int:
            if chosen:
                return chosen
            face = group[0].face if separately else None
            fits = NOBODY if face is None else likeliest(cast, face, lambda person: person not in ruled_out)
            return fits or self._writer.found()

        self._writer.notes.change(source)
        newest = cast.header.people
        outcome.others = list(dict.fromkeys(self._mover.move(source, groups, choose)))
        outcome.founded = [person for person in outcome.others if person > newest]
        self._mover.rebuild(source, remainder_of(cast, source, correction.remainders))
        self._tell_apart(outcome, correction.id)
        if not separately:
            self._mover.earn_listing(outcome.others[0])  # The analyst will look for their card.
            self._writer.notes.describe(outcome.others[0], not_a_face=isinstance(correction, NotAFace))

    def _enrol(self, enrol: Enrol, outcome: Outcome) -> None:
        cast, photos = self._cast, {photo.id: evidence.of_tracks([photo])[0] for photo in enrol.photos}
        if any(photos.keys() & notes.photos.keys() for notes in cast.notes.values()):
            raise RefusedError("impossible", "a photo of that id is enrolled already; give each photo its own id")
        if show_several_people(cast.scale, np.array(list(photos.values()))):
            raise RefusedError("impossible", "the faces are too unlike to be one person; enrol with fewer, clear ones")
        if enrol.person:
            outcome.person = self._find(enrol.person)
            name = cast.description(outcome.person).name or enrol.name
        else:
            outcome.person, name = self._shown_by(enrol, np.sum(list(photos.values()), axis=0), outcome), enrol.name
        outcome.photos = list(photos)
        self._describe(outcome, name=name, watched=True)
        self._mover.give_photos(outcome.person, photos)

    def _shown_by(self, enrol: Enrol, face: evidence.Array, outcome: Outcome) -> int:
        """The bearer of the name, else the nameless person who matches, else someone new."""
        cast, namesakes = self._cast, named(self._cast, enrol.name)
        namesake = likeliest(cast, face, namesakes.__contains__) if namesakes else NOBODY
        if not (enrol.force or namesake):
            if (other := enrolling.clear_named_match(cast, face)) and other not in namesakes:
                outcome.others = [other]
                raise RefusedError(
                    "confirm",
                    f"the face is that of {public_id(other)}, who has another name; "
                    "confirm with `person` that it is they, or with `force` that it is someone else",
                )
            if namesakes and all(enrolling.is_clear_stranger(cast, face, each) for each in namesakes):
                outcome.others = namesakes[:1]
                raise RefusedError(
                    "confirm",
                    f"the face does not match {public_id(namesakes[0])}, who has that name; "
                    "confirm with `force` that it is they, or give another name",
                )
        return namesake or next(iter(namesakes), NOBODY) or enrolling.nameless_match(cast, face) or self._writer.found()

    def _erase(self, erase: Erase, outcome: Outcome) -> None:
        cast = self._cast
        outcome.person = person = cast.resolve(private_id(erase.person))
        if not (erase.tracks or erase.misnamed or erase.captions or erase.is_of_an_earlier_life):
            self._find(erase.person)
        is_stale = self._is_stale(erase)
        if person and is_stale:
            raise RefusedError("impossible", "another erasure came first; erase this person again, with a new id")
        for kept in () if is_stale else erase.kept:
            self._writer.outbox.tagged_again(kept)
        theirs = sorted(key for key, track in cast.tracks.items() if cast.person_of(track) == person != NOBODY)
        # A track that has moved to someone else since the correction was written keeps its face.
        listed = [key for key in erase.tracks if key not in cast.tracks or not cast.person_of(cast.tracks[key])]
        self._writer.outbox.erased(list(dict.fromkeys(listed + theirs + erase.misnamed)), erase.captions)
        self._take_names_back(set(erase.captions))
        if person:
            self._writer.expire(person)

    def _take_names_back(self, redacted: set[int]) -> None:
        """Forget the names that these updates gave to others by mistake."""
        cast, notes = self._cast, self._writer.notes
        for person in sorted(key for key, each in cast.notes.items() if not redacted.isdisjoint(each.mentions)):
            mentions = cast.notes[person].mentions
            names = {name for seq, name in mentions.items() if seq in redacted}
            notes.change(person, mentions={seq: name for seq, name in mentions.items() if seq not in redacted})
            if cast.description(person).name in names:
                self._mover.freeze(person)
                notes.describe(person, **UNDESCRIBED.trait("name"))
            for key, past in list(cast.corrections.items()):
                is_theirs = person in map(cast.resolve, past.people)
                if is_theirs and any(said.name in names for said in past.described_before):
                    notes.expunge(key)

    def _is_stale(self, erase: Erase) -> bool:
        """Two erasures that shared a caption, unaware of each other, would each publish the other's name again."""
        erasures = {key for key, past in self._cast.corrections.items() if past.action == "erase"}
        return erase.known is not None and not erasures.issubset(erase.known)
