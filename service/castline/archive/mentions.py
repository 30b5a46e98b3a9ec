"""Which captions name a person, so that an erasure takes those and no others.

docs/operations/privacy.md gives the rule.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from castline.archive.naming import CONFIDENT, Caption, guess_names, ownership
from castline.messages.text import Words, are_forms_of_one_name, holds, is_unspaced, words, written_words

NAMESAKE_CAPTIONS, NAMESAKE_SHARE = 3, 1 / 3
"""With a name in fewer of their captions, the one on screen is likelier to speak of its bearer than to share it."""
MAX_NAME_WORDS = 8

_TITLES = frozenset(
    words("the mr mrs ms miss mx dr doctor prof professor sir dame rev herr frau mme mlle sr sra president minister")
)
_HONORIFIC = re.compile(r"(?<=\w)(さん|さま|様|氏|博士|先生|教授|女士|씨|님)$")
_DESCRIPTION = re.compile(r"[,(\uff0c\uff08]")


def mentions(
    person: str, given: Sequence[str], captions: Sequence[Caption], named: Mapping[str, str]
) -> list[set[str]]:
    """For each caption, the tags that name the person.

    `given` is every name that they have had, and `named` the name that each person has now.
    """
    cast = _Cast(person, captions, named)
    names = cast.names_of_person(given)
    longer = {name: cast.longer_names(name) - names for name in names}
    namesakes = {name: cast.namesakes(name) for name in names}

    @cache
    def names_in(tag: str) -> list[Words]:
        return [name for name in names if holds(cast.words(tag), name, outside=longer[name])]

    def is_theirs(tag: str, people: Collection[str]) -> bool:
        if person in people:
            return bool(names_in(tag))
        return any(namesakes[name].isdisjoint(people) and _stands_alone(name, tag) for name in names_in(tag))

    return [{tag for tag in caption.tags if is_theirs(tag, caption.people)} for caption in captions]


class _Cast:
    """What the captions and the analysts call the person, and everybody else."""

    def __init__(self, person: str, captions: Sequence[Caption], named: Mapping[str, str]) -> None:
        self.words = cache(words)
        self._person, self._named = person, named
        self._with = [caption for caption in captions if person in caption.people]
        self._spellings = {self.words(tag): tag for caption in self._with for tag in caption.tags}
        self._shown: defaultdict[Words, list[Collection[str]]] = defaultdict(list)
        """Who is on screen each time that a tag comes with the person."""
        for caption in self._with:
            for name in set(map(self.words, caption.tags)):
                self._shown[name].append(caption.people)

        self._apart: defaultdict[Words, Counter[str]] = defaultdict(Counter)
        """How often each tag comes with each of the others, in the person's absence."""
        self._seen_apart: Counter[str] = Counter()
        for caption in (caption for caption in captions if person not in caption.people):
            self._seen_apart.update(caption.people)
            for name in set(map(self.words, caption.tags)):
                self._apart[name].update(caption.people)

        # Spellings of one name must not compete with each other.
        alike = [Caption([" ".join(self.words(tag)) for tag in tags], people) for tags, people in captions]
        guesses = guess_names(alike, {})
        self._chances = {tuple(name.split()): chance for name, chance in ownership(alike, person).items()}
        if own := guesses.pop(person, None):
            self._chances[tuple(own.name.split())] = 1
        self._typed = {who: words(name) for who, name in named.items() if who != person}
        others = list(self._typed.items())
        for who, guess in guesses.items():
            name = tuple(guess.name.split())
            tag = next(tag for tag in captions[guess.captions[0]].tags if self.words(tag) == name)
            # A mention over a presenter, such as `Mira Okafor resigns`, must not pass for the presenter's name.
            if len(guess.captions) > 1 and (tag.islower() or not _head(tag).split()[-1].islower()):
                others += (who, name), (who, words(_head(tag)))
        self._others: defaultdict[str, set[Words]] = defaultdict(set)
        self._bearers: defaultdict[Words, set[str]] = defaultdict(set)
        for who, name in others:
            self._others[who].add(name)
            self._bearers[name].add(who)

    def names_of_person(self, given: Sequence[str]) -> set[Words]:
        # An earlier name that is someone else's was a mistake.
        typed = [name for name in given if name == self._named.get(self._person) or not self._is_anothers(words(name))]
        bare = set(map(_bare, typed))
        seen = {name: tag for name, tag in self._spellings.items() if name and not self._is_anothers(name)}
        agreeing = {
            name for name, tag in seen.items() if any(are_forms_of_one_name(_bare(_head(tag)), each) for each in bare)
        }
        agreeing = {name for name in agreeing if not _is_sentence(seen[name])}

        # A tag in the same script that only ever stands beside their name is a headline or a role.
        independent = {
            name
            for tags in (set(map(self.words, caption.tags)) for caption in self._with)
            for name in tags & seen.keys()
            if _script(name) not in map(_script, tags & agreeing)
        }
        tied = {name for name in independent if self._chances.get(name, 0) >= CONFIDENT}
        found = agreeing | {name for name in tied if not _is_sentence(seen[name])}
        if not found:  # Then the likeliest will do: a lost keyword does less harm than a name that stays.
            likely = {name for name in independent if self._chances.get(name, 0) > 0.5}
            found = {name for name in likely if not _is_sentence(seen[name])} or (set() if typed else tied)
        return (found | {_bare(_head(seen[name])) for name in found} | set(map(words, typed)) | bare) - {()}

    def longer_names(self, name: Words) -> set[Words]:
        """The names of others that hold this one. A caption that adds much to it is a headline."""
        most = len(name) + (2 if len(name) == 1 or is_unspaced(name[0]) else 1)
        plausible = {each for each in self._bearers if len(each) <= most}.union(self._typed.values())
        return {each for each in plausible if each != name and holds(each, name)}

    def namesakes(self, name: Words) -> set[str]:
        """The others who go by this name too, or by a longer one that holds it."""
        called = {who for each in self.longer_names(name) for who in self._bearers[each]}
        called |= {who for who, each in self._typed.items() if each == name}
        return called | {
            who
            for who, hits in self._apart[name].items()
            if _is_habitual(hits, self._seen_apart[who]) and self._could_bear(who, name)
        }

    def _is_anothers(self, name: Words) -> bool:
        """Whether someone else has a better claim to it than the person, who is no namesake either."""
        shown = self._shown.get(name, [])
        together = Counter(who for people in shown for who in people)
        rivals = self._bearers.get(name, set()) | {
            who
            for who, hits in self._apart[name].items()
            if hits + together[who] > len(shown) > 0 and self._could_bear(who, name)
        }
        return bool(rivals) and not _is_habitual(sum(map(rivals.isdisjoint, shown)), len(self._with))

    def _could_bear(self, who: str, name: Words) -> bool:
        known = [_bare(" ".join(each)) for each in self._others[who]]
        return not known or any(are_forms_of_one_name(each, name) for each in known)


def _is_habitual(hits: int, captions: int) -> bool:
    return hits >= max(NAMESAKE_CAPTIONS, captions * NAMESAKE_SHARE)


def _head(tag: str) -> str:
    """`Mira Okafor` of `Mira Okafor, economist`. A single word may be half of `Okafor, Mira`."""
    head = _DESCRIPTION.split(tag)[0]
    return head if len(words(head)) > 1 else tag


def _bare(name: str) -> Words:
    whole = words(_HONORIFIC.sub("", name.strip()))
    return tuple(word for word in whole if word not in _TITLES) or whole


def _is_sentence(tag: str) -> bool:
    """`Budget talks collapse` is one, and `Ursula von der Leyen` is not."""
    first, *rest = _head(tag).split() or [""]
    return len(rest) >= MAX_NAME_WORDS or (
        bool(rest) and not first.islower() and rest[0].islower() and rest[-1].islower()
    )


def _script(name: Words) -> str:
    return unicodedata.name(name[0][0], "").partition(" ")[0]


def _stands_alone(name: Words, tag: str) -> bool:
    """A short name may be a common word, or part of a stranger's name: `Ed` in `Ed Sheeran`."""
    written = written_words(tag)
    if len(written) <= len(name):
        return True
    if is_unspaced(name[0]):
        return len(name) > 2 or (len(name) == 2 and len(written) > 4)
    if len(name) > 1:
        return True
    places = (at for at, word in enumerate(written) if words(word) == name and not word.islower())
    beside = (written[max(at - 1, 0) : at] + written[at + 1 : at + 2] for at in places)
    return any(not any(word[0].isupper() and word.lower() not in _TITLES for word in each) for each in beside)
