"""Suggests names from a cast's latest tags and name captions, with the appearances that bear them out."""

from collections.abc import Collection, Iterator
from typing import Any

from castline.archive.naming import Caption, guess_names
from castline.archive.queries import airtime, printed, rejections
from castline.archive.queries.captions import Piece, captioned, names
from castline.archive.queries.printed import LATEST_PRINTED, Printed
from castline.archive.queries.reading import Reading
from castline.archive.votes import Choice, Claim, Vote, choose_names, contradicting
from castline.messages.api import Appearance, Person, Suggestion

LATEST_CAPTIONS = 20_000
EVIDENCE = 4


def suggestions(reading: Reading) -> list[Suggestion]:
    """For people with no name or a doubtful automatic one, the longest screen time first."""
    return list(Poll(reading, LATEST_PRINTED, LATEST_CAPTIONS).suggestions())


class Poll:
    """The votes of so many of a cast's latest name captions and tagged shots, and the names that they choose."""

    def __init__(self, reading: Reading, most_printed: int, most_tagged: int) -> None:
        self._reading, named = reading, names(reading, reading.life)
        self._printed = printed.by_person(printed.latest(reading, most_printed))
        captions, self._pieces = captioned(reading, reading.life, most_tagged)
        rejected = self._rejected(captions)
        for key in rejected.keys() & self._printed.keys():
            self._printed[key] = [each for each in self._printed[key] if each.caption.name not in rejected[key]]
        ruled_out = {person.id: rejected[key] for key, person in reading.people(rejected).items()}
        guessed = guess_names(captions, named, ruled_out) if captions else {}
        self._guesses = {reading.key_of(person): guess for person, guess in guessed.items()}
        self.people = reading.people(sorted({*self._printed, *self._guesses}))
        ranked = sorted(self.people.items(), key=lambda each: -each[1].screen_time)
        votes = {key: self._votes(key, person) for key, person in ranked if _may_be_named(person, named)}
        votes |= {key: against for key, person in ranked if (against := self._against_automatic_name(key, person))}
        shared = (person.name for key, person in ranked if person.name and key in self._printed)
        self.choices: dict[int, Choice] = choose_names(votes, {*named.values(), *shared}, self._were_together)

    def suggestions(self) -> Iterator[Suggestion]:
        shown = {key: self._clearest(choice.claim) for key, choice in self.choices.items()}
        evidence = printed.evidence(self._reading, [each for own in shown.values() for each in own[:EVIDENCE]])
        for key, (claim, confidence) in self.choices.items():
            grounds = self._from_screen(key, shown[key], evidence) if shown[key] else self._from_tags(key)
            yield Suggestion(
                person=self.people[key], name=claim.name, confidence=confidence, role=claim.role, **grounds
            )

    def _rejected(self, captions: list[Caption]) -> dict[int, set[str]]:
        """The texts that came with each person, and are spellings of a name that was rejected for them."""
        digests = rejections.by_person(self._reading)
        texts = {key: {each.caption.name for each in self._printed.get(key, ())} for key in digests}
        keys = {person.id: key for key, person in self._reading.people(digests).items()}
        for tags, people in captions if keys else ():
            for person in keys.keys() & people:
                texts[keys[person]].update(tags)
        return {key: found for key, own in texts.items() if (found := rejections.spellings(digests[key], own))}

    def _votes(self, key: int, person: Person) -> list[Vote]:
        """A printed name counts for someone who is seen too briefly to be listed, and a tag does not."""
        guess = self._guesses.get(key) if person.listed or key in self._printed else None
        votes = [each.vote for each in self._printed.get(key, ())]
        return [*votes, Vote(guess.name, guess.confidence)] if guess else votes

    def _against_automatic_name(self, key: int, person: Person) -> list[Vote]:
        """Nobody has checked such a name, so captions that contradict it need an analyst."""
        if not (person.name and _is_shown(person)):
            return []
        against = contradicting(person.name, [each.vote for each in self._printed.get(key, ())])
        return against if against and printed.is_named_automatically(self._reading, key, person.name) else []

    def _were_together(self, first: int, second: int) -> bool:
        briefer, other = sorted((first, second), key=lambda key: self.people[key].appearances)
        return airtime.were_together(self._reading, briefer, other)

    def _clearest(self, claim: Claim) -> list[Printed]:
        """One caption for each appearance that has the name, the latest first."""
        spellings = {vote.name for vote in claim.printed}
        clearest: dict[int | None, Printed] = {}
        for each in self._printed.get(claim.person, ()):
            if each.caption.name in spellings:
                clearest[each.appearance] = max(each, clearest.get(each.appearance, each), key=_clarity)
        return list(clearest.values())

    def _from_screen(self, key: int, shown: list[Printed], evidence: dict[str, Appearance]) -> dict[str, Any]:
        latest = [evidence[each.track] for each in reversed(shown[:EVIDENCE])]
        captions = len({each.appearance for each in self._printed[key]})
        return {"source": "screen", "evidence": latest, "mentions": len(shown), "captions": captions}

    def _from_tags(self, key: int) -> dict[str, Any]:
        guess = self._guesses[key]
        evidence = [_seen(self._reading, key, self._pieces[at][0]) for at in guess.captions[-EVIDENCE:]]
        return {"evidence": evidence, "mentions": len(guess.captions), "captions": guess.seen}


def _may_be_named(person: Person, named: Collection[str]) -> bool:
    return _is_shown(person) and not (person.name or person.id in named)


def _is_shown(person: Person) -> bool:
    return not (person.former or person.hidden or person.not_a_face)


def _clarity(shown: Printed) -> float:
    return shown.caption.confidence


def _seen(reading: Reading, person: int, shot: Piece) -> Appearance:
    found = reading.appearances(
        "person = :person AND stream + 0 = :stream AND start < :stop ORDER BY start DESC LIMIT 1",
        person=person,
        stream=reading.streams(shot.stream)[0].key,
        stop=shot.stop,
    )
    return airtime.described(reading, found)[0].model_copy(update={"start": shot.start / 1000, "end": shot.stop / 1000})
