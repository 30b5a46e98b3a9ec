"""Carries out corrections. Each is checked first, so one that is refused changes nothing."""

from collections import deque
from typing import Any

import numpy as np
from msgspec.structs import replace

from castline.cast import evidence, moves
from castline.cast.curation import named_differently
from castline.cast.outbox import private_id, public_id
from castline.cast.records import NOBODY, Deed, Rivalry
from castline.cast.roster import SECONDS_TO_LIST, Roster
from castline.messages import (
    Correction,
    Distinct,
    Enrol,
    Erase,
    Hide,
    Merge,
    NotAFace,
    NotThisPerson,
    Refusal,
    Remainder,
    Rename,
    Split,
    Undo,
    Update,
    Watch,
)
from castline.messages.corrections import KEPT_CORRECTIONS

SAYS = {"name": ["name"], "hide": ["hidden"], "watch": ["watched"], "not_a_face": ["not_a_face"]}
SAYS["enrol"] = SAYS["name"] + SAYS["watch"]


class RefusedError(Exception):
    """Its reason is published for good, so it holds ids and no names."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class Corrector:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._state, self._curation = roster, roster.state, roster.curation
        self._deeds = deque(sorted(self._state.deeds, key=lambda key: self._state.deeds[key].number))

    def handle(self, correction: Correction) -> list[Update]:
        self._state.header.corrections += 1
        deed, refusal = Deed(self._state.header.corrections, correction.action), None
        done = self._state.deeds.get(correction.correction) if isinstance(correction, Undo) else None
        try:
            self._carry_out(correction, deed)
        except RefusedError as error:
            refusal = error
        deed.stands = not (refusal or isinstance(correction, Erase | Undo))
        self._state.deeds.add(correction.id, deed)
        self._deeds.append(correction.id)
        if len(self._deeds) > KEPT_CORRECTIONS:
            self._state.deeds.drop(self._deeds.popleft())
        self._roster.settle()
        return self._roster.outbox.close_correction(
            correction,
            # The archive still has someone whom the engine has forgotten, and needs to hear whom to erase.
            person=public_id(deed.person) or (correction.person if type(correction) is Erase and not refusal else None),
            others=[public_id(other) for other in deed.others],
            on=getattr(correction, "hidden", getattr(correction, "watched", None)),
            restores=public_id(done.person) if done and done.action == "merge" and not refusal else None,
            undoes=correction.correction if isinstance(correction, Undo) else None,
            refused=refusal and refusal.kind,
            reason=refusal and str(refusal),
        )

    def _carry_out(self, correction: Correction, deed: Deed) -> None:
        match correction:
            case Enrol():
                return self._enrol(correction, deed)
            case Erase():
                return self._erase(correction, deed)
            case Undo():
                return self._undo(correction, deed)
        deed.person = self._find(correction.person)
        match correction:
            case Rename() | Hide() | Watch():
                self._say(deed, **{field: getattr(correction, field) for field in SAYS[correction.action]})
            case Merge():
                self._merge(correction, deed)
            case Distinct():
                deed.others = [self._another(deed.person, correction.other)]
                moves.freeze(self._roster, deed.person)
                moves.freeze(self._roster, deed.others[0])
                self._tell_apart(deed, correction.id)
            case NotAFace() if not correction.tracks or self._is_emptied(deed.person, correction.remainders):
                self._say(deed, not_a_face=True)
            case _:
                self._move_away(correction, deed)
        return None

    def _find(self, person: str) -> int:
        if found := self._state.resolve(private_id(person)):
            return found
        raise RefusedError("not_found", "the cast has no such person; take an id from its list of people")

    def _another(self, person: int, other: str) -> int:
        if (found := self._find(other)) == person:
            raise RefusedError("impossible", f"both ids stand for {public_id(person)}; choose two people")
        return found

    def _say(self, deed: Deed, **changes: Any) -> None:
        deed.said_before = [self._curation.said(deed.person)]
        moves.freeze(self._roster, deed.person)
        self._curation.edit(deed.person).said = replace(deed.said_before[0], **changes)

    def _tell_apart(self, deed: Deed, correction: str) -> None:
        for other in deed.others:
            self._roster.cannot_links.add_rivalry(deed.person, other, Rivalry([], corrections=[correction]))

    def _merge(self, merge: Merge, deed: Deed) -> None:
        person, into = deed.person, self._another(deed.person, merge.into)
        deed.others, said = [into], [self._curation.said(person), self._curation.said(into)]
        rivalry = self._roster.cannot_links.between(person, into, self._roster.members(person, into))
        objections = {
            "were on screen together": rivalry.links or rivalry.firm,
            "were told apart by an analyst": rivalry.corrections,
            "have different names": named_differently(*said),
        }
        if not merge.force and (found := [text for text, holds in objections.items() if holds]):
            raise RefusedError("confirm", f"the two {' and '.join(found)}; confirm that they are one person")
        deed.said_before, deed.photos = said, list(self._curation.edit(person).photos)
        deed.lifted = moves.join(self._roster, person, into)

    def _move_away(self, correction: Split | NotThisPerson | NotAFace, deed: Deed) -> None:
        roster, source = self._roster, deed.person
        if not (bundles := moves.bundles(roster, correction.tracks).get(source)):
            raise RefusedError("not_found", "the person has none of those appearances now; look at them again")
        if self._is_emptied(source, correction.remainders):
            raise RefusedError("impossible", "those are all of the person's appearances; leave them at least one")
        separately = isinstance(correction, NotThisPerson)
        groups = [[bundle] for bundle in bundles] if separately else [bundles]
        if not all(any(bundle.face is not None for bundle in group) for group in groups):
            raise RefusedError("impossible", "those faces are no longer kept; split them off along with a later one")

        def choose(group: list[moves.Bundle], ruled_out: set[int]) -> int:
            face = group[0].face if separately else None
            fits = NOBODY if face is None else moves.likeliest(roster, face, lambda person: person not in ruled_out)
            return fits or roster.found()

        self._curation.edit(source)
        deed.others = list(dict.fromkeys(moves.move(roster, source, groups, choose)))
        moves.rebuild(roster, source, self._remainder(source, correction.remainders))
        self._tell_apart(deed, correction.id)
        if not separately:
            person = self._state.people[deed.others[0]]
            person.seconds = max(person.seconds, SECONDS_TO_LIST)  # The analyst will look for their card.
            facts = self._curation.edit(person.id)
            facts.said = replace(facts.said, not_a_face=isinstance(correction, NotAFace))

    def _remainder(self, person: int, remainders: list[Remainder]) -> Remainder | None:
        return next((each for each in remainders if self._state.resolve(private_id(each.person)) == person), None)

    def _is_emptied(self, person: int, remainders: list[Remainder]) -> bool:
        remainder, facts = self._remainder(person, remainders), self._state.facts.get(person)
        return remainder is not None and not remainder.appearances and not (facts and facts.photos)

    def _enrol(self, enrol: Enrol, deed: Deed) -> None:
        roster, photos = self._roster, {photo.id: evidence.of_tracks([photo])[0] for photo in enrol.photos}
        if any(photos.keys() & facts.photos.keys() for facts in self._state.facts.values()):
            raise RefusedError("impossible", "a photo of that id is enrolled already; give each photo its own id")

        def is_nameless(person: int) -> bool:
            return not ((said := self._curation.said(person)).name or said.not_a_face)

        if moves.show_several_people(roster, np.array(list(photos.values()))):
            raise RefusedError("impossible", "the faces are too unlike to be one person; enrol with fewer, clear ones")
        namesakes, face = self._curation.named(enrol.name), np.sum(list(photos.values()), axis=0)
        deed.person = namesakes[0] if namesakes else moves.likeliest(roster, face, is_nameless) or roster.found()
        deed.photos = list(photos)
        self._say(deed, name=enrol.name, watched=True)
        self._give_photos(deed.person, photos)

    def _give_photos(self, key: int, photos: dict[str, evidence.Array]) -> None:
        person = self._state.people[key]
        self._curation.edit(key).photos |= photos
        for photo, row in photos.items():
            person.evidence += row
            person.appearances += 1
            self._roster.outbox.enrolled(photo, key)

    def _take_photos(self, key: int, photos: list[str]) -> dict[str, evidence.Array]:
        person, held = self._state.people[key], self._curation.edit(key).photos
        taken = {photo: held.pop(photo) for photo in photos if photo in held}
        for row in taken.values():
            person.evidence -= row
            person.appearances -= 1
        return taken

    def _erase(self, erase: Erase, deed: Deed) -> None:
        state = self._state
        deed.person = person = state.resolve(private_id(erase.person))
        if not (erase.tracks or erase.captions or erase.is_of_an_earlier_life):
            self._find(erase.person)
        is_stale = self._is_stale(erase)
        if person and is_stale:
            raise RefusedError("impossible", "another erasure came first; erase this person again, with a new id")
        for kept in () if is_stale else erase.kept:
            self._roster.outbox.tagged_again(kept)
        theirs = sorted(key for key, track in state.tracks.items() if state.person_of(track) == person != NOBODY)
        # A track that has moved to someone else since the correction was written keeps its face.
        listed = [key for key in erase.tracks if key not in state.tracks or not state.person_of(state.tracks[key])]
        self._roster.outbox.erased(list(dict.fromkeys(listed + theirs)), erase.captions)
        if person:
            self._roster.expire(person)

    def _is_stale(self, erase: Erase) -> bool:
        """Two erasures that shared a caption, unaware of each other, would each publish the other's name again."""
        erasures = {key for key, deed in self._state.deeds.items() if deed.action == "erase"}
        return erase.known is not None and not erasures.issubset(erase.known)

    def _undo(self, undo: Undo, deed: Deed) -> None:
        done = self._state.deeds.get(undo.correction)
        if done is None:
            raise RefusedError("not_found", f"that is none of the cast's latest {KEPT_CORRECTIONS} corrections")
        if not done.stands or not (person := self._state.resolve(done.person)):
            raise RefusedError("impossible", "that correction no longer stands, or is an undo or an erasure")
        deed.person = person
        if done.action == "merge":
            self._unmerge(undo, done, deed)
        elif done.said_before:
            self._unsay(done, deed)
        else:
            self._move_back(undo, done, deed)
        self._state.deeds.add(undo.correction, Deed(done.number, done.action))

    def _unsay(self, done: Deed, deed: Deed) -> None:
        roster, person = self._roster, self._state.people[deed.person]
        photos = self._curation.edit(person.id).photos.keys() & done.photos
        for photo in sorted(photos):
            roster.outbox.enrolled(photo, NOBODY)
        if len(photos) >= person.appearances:
            roster.expire(person.id)
            return
        self._say(deed, **{field: getattr(done.said_before[0], field) for field in SAYS[done.action]})
        roster.outbox.erased(list(self._take_photos(person.id, done.photos)), [])

    def _move_back(self, undo: Undo, done: Deed, deed: Deed) -> None:
        roster, person = self._roster, deed.person
        bundles = moves.bundles(roster, undo.tracks)
        if done.action != "distinct" and not bundles:
            raise RefusedError("not_found", "none of the appearances that it moved can be found")
        moves.freeze(roster, person)
        for other in map(self._state.resolve, done.others):
            roster.cannot_links.retract(person, other, undo.correction)
        deed.others = sorted(bundles.keys() - {person})
        for source in deed.others:
            if self._is_emptied(source, undo.remainders):
                moves.join(roster, source, person)
            else:
                moves.move(roster, source, [bundles[source]], lambda *_: person)
                moves.rebuild(roster, source, self._remainder(source, undo.remainders))

    def _unmerge(self, undo: Undo, done: Deed, deed: Deed) -> None:
        """The merged id keeps resolving to its heir, so its tracks go to a new one."""
        roster, heir = self._roster, deed.person
        bundles, held = moves.bundles(roster, undo.tracks).get(heir, []), self._curation.edit(heir).photos
        remainder = self._remainder(heir, undo.remainders)
        if not (held.keys() & done.photos or any(bundle.face is not None for bundle in bundles)):
            raise RefusedError("impossible", "the merged person's faces are no longer kept, so the merge stays")
        if remainder and not remainder.appearances and not held.keys() - done.photos:
            raise RefusedError("impossible", "the other person has no appearances left, so the merge stays")
        person = roster.found()
        deed.others = [person]
        moves.move(roster, heir, [bundles], lambda *_: person)
        self._give_photos(person, self._take_photos(heir, done.photos))
        self._state.people[heir].appearances = max(1, self._state.people[heir].appearances)
        moves.rebuild(roster, heir, remainder)
        roster.cannot_links.add_rivalry(person, heir, done.lifted or Rivalry([]))
        self._tell_apart(deed, undo.id)
        self._pass_deeds(done, heir, person)
        theirs, own = done.said_before
        self._curation.edit(person).said = theirs
        facts = self._curation.edit(heir)
        inherited = facts.said.name == theirs.name and not own.name
        facts.said = replace(facts.said, name=None if inherited else facts.said.name, watched=own.watched)

    def _pass_deeds(self, merge: Deed, heir: int, restored: int) -> None:
        """What was said of someone before their merge is about their new id again, and no longer about the heir."""
        for key in self._deeds:
            deed = self._state.deeds[key]
            if deed.number >= merge.number or merge.person not in (deed.person, *deed.others):
                continue
            rivals = deed.others if deed.person == merge.person else [deed.person]
            for rival in map(self._state.resolve, rivals if deed.stands and not deed.said_before else ()):
                if rival != heir:
                    self._roster.cannot_links.retract(heir, rival, key)
                    self._roster.cannot_links.add_rivalry(restored, rival, Rivalry([], corrections=[key]))
            if deed.action != "merge":  # Its tracks can no longer be told from the others, so it stays as it is.
                deed.person, *deed.others = (restored if p == merge.person else p for p in (deed.person, *deed.others))
                self._state.deeds.touch(key)
