"""Guesses people's names from the tags of the shots that show them.

A name has one owner. Some of its captions come because the owner is on screen, and the rest fall on any shot. The
evidence for an owner is how much likelier that makes the name's captions than if they all fell at random.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy  # Its parts load on first use, and most casts have no captions.
from numpy.typing import NDArray

from castline.messages import plain_name

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CONFIDENT = 0.85
MAX_NAME_LENGTH = 200

_RELIABILITIES = np.array([0.4, 0.6, 0.75, 0.9, 0.97])
"""How often a name may come because of its owner. It is unknown, so the evidence is a mean over these."""
_PRIOR_HITS, _PRIOR_MISSES = 6, 2
"""Until a cast's own captions tell, three in four are taken to name someone on screen."""
_UNSEEN_CAPTIONS = 3
"""Even someone who has been in every caption so far might not have been."""
_RECURRENCE = 1.5
"""A name that keeps recurring is likelier to be that of someone in the cast: the odds rise with this power."""
_SECOND_TAG = 0.02
"""The odds that someone with a name owns another tag too, such as a nickname or a title."""
_NOBODY = 0
"""The column of the captions with no face, which count like one more person."""

_Indices = NDArray[np.intp]
_Values = NDArray[np.float64]
_Mask = NDArray[np.bool_]


class Caption(NamedTuple):
    """One tagged shot, and the ids of the people on screen in it."""

    tags: Sequence[str]
    people: Collection[str]


class Guess(NamedTuple):
    name: str
    confidence: float
    captions: list[int]
    """The indices of the captions that show the person with this name."""
    seen: int
    """How many captions show the person at all."""


class _Pairs(NamedTuple):
    """Each name and person that share a caption."""

    name: _Indices
    person: _Indices
    hits: _Values
    misses: _Values
    """The name's captions that do not show the person."""
    evidence: _Values
    """Log odds that the person owns the name, about 0 after one caption of a lone face."""


def guess_names(
    captions: Sequence[Caption], named: Mapping[str, str], rejected: Mapping[str, Collection[str]] = {}
) -> dict[str, Guess]:
    """The confident guesses, by person. Nobody in `named` gets one, and none of its names is guessed for another.

    `rejected` has the tags that are known not to be a person's name.
    """
    plain = cache(plain_name)
    carries, names = _table([caption.tags for caption in captions], plain)
    shows, people = _table([caption.people or ("",) for caption in captions], str)
    pairs = _candidates(carries, shows, names)
    column_of = {name: column for column, name in enumerate(names)}
    if wrong := {(plain(tag), person) for person, tags in rejected.items() for tag in tags}:
        both = zip(pairs.name.tolist(), pairs.person.tolist(), strict=True)
        pairs = _only(pairs, np.array([(names[name], people[person]) not in wrong for name, person in both], bool))
    given = np.array([column_of.get(plain(named[person]), 0) if person in named else -1 for person in people])
    in_use = set(map(plain, named.values()))
    confidence = _settle(pairs, given, taken=np.array([name in in_use for name in names]))

    guesses = {}
    carrying, showing = _rows_by_column(carries), _rows_by_column(shows)
    for pair in np.flatnonzero(confidence).tolist():
        name, person = pairs.name[pair], pairs.person[pair]
        evidence = sorted(set(carrying[name]).intersection(showing[person]))
        spelling = best_spelling([tag for row in evidence for tag in captions[row].tags if plain(tag) == names[name]])
        guesses[people[person]] = Guess(spelling, float(confidence[pair]), evidence, len(showing[person]))
    return guesses


def ownership(captions: Sequence[Caption], person: str) -> dict[str, float]:
    """The chance that the person owns each plain name. Unlike in a guess, they may own several."""
    carries, names = _table([caption.tags for caption in captions], cache(plain_name))
    shows, people = _table([caption.people or ("",) for caption in captions], str)
    pairs = _candidates(carries, shows, names)
    chances = _against_rivals(pairs.evidence + np.log(_PRIOR_HITS / _PRIOR_MISSES), pairs.name)
    rows = zip(pairs.name.tolist(), pairs.person.tolist(), chances.tolist(), strict=True)
    return {names[name]: chance for name, owner, chance in rows if people[owner] == person}


def _candidates(carries: csr_array, shows: csr_array, names: list[str]) -> _Pairs:
    pairs = _weigh(carries, shows)
    could_be_name = np.array([0 < len(name) <= MAX_NAME_LENGTH and any(map(str.isalpha, name)) for name in names])
    return _only(pairs, (could_be_name & ~_keywords(pairs, carries, shows))[pairs.name] & (pairs.person != _NOBODY))


def _table(rows: Sequence[Collection[str]], key_of: Callable[[str], str]) -> tuple[csr_array, list[str]]:
    """Which rows hold which keys, and the keys in sorted order. The empty key always has the first column."""
    cells = list(map(key_of, chain.from_iterable(rows)))
    keys = sorted({"", *cells})
    column_of = {key: column for column, key in enumerate(keys)}
    columns = np.fromiter(map(column_of.__getitem__, cells), np.intp, len(cells))
    starts = np.cumsum([0, *map(len, rows)])
    table = scipy.sparse.csr_array((np.ones(len(cells)), columns, starts), shape=(len(rows), len(keys)))
    table.sum_duplicates()
    table.data[:] = 1
    return table, keys


def _like(table: csr_array, values: _Values) -> csr_array:
    return scipy.sparse.csr_array((values, table.indices, table.indptr), shape=table.shape)


def _rows_by_column(table: csr_array) -> list[list[int]]:
    return list(table.T.tolil().rows)


def _only(pairs: _Pairs, kept: _Mask) -> _Pairs:
    return _Pairs._make(column[kept] for column in pairs)


def _shares(shows: csr_array) -> csr_array:
    """A caption of several faces is about each of them in equal parts."""
    faces = np.diff(shows.indptr)
    return _like(shows, np.repeat(1 / faces, faces))


def _weigh(carries: csr_array, shows: csr_array) -> _Pairs:
    by_name, shares = carries.T.tocsr(), _shares(shows)
    chance = shares.sum(axis=0) / (shows.shape[0] + _UNSEEN_CAPTIONS)
    surprise = shares.data / chance[shares.indices]
    hits = (by_name @ shows).tocoo()
    uses = carries.sum(axis=0)[hits.row]
    # All these products have positive terms in the same places, so their values line up with those of `hits`.
    ratios = [
        (by_name @ _like(shows, np.log1p(surprise * sure / (1 - sure)))).data + uses * np.log(1 - sure)
        for sure in _RELIABILITIES
    ]
    evidence = np.logaddexp.reduce(ratios) + np.log(chance[hits.col] / _RELIABILITIES.sum())
    evidence += _RECURRENCE * np.log(hits.data)
    return _Pairs(hits.row.astype(np.intp), hits.col.astype(np.intp), hits.data, uses - hits.data, evidence)


def _keywords(pairs: _Pairs, carries: csr_array, shows: csr_array) -> _Mask:
    """The tags that follow other people, in the likeliest owner's absence, nearly as closely as they follow them."""
    uses, seen = carries.sum(axis=0), shows.sum(axis=0)
    owner, rate = np.zeros(len(uses), np.intp), np.zeros(len(uses))
    rising = np.argsort(pairs.evidence, kind="stable")
    owner[pairs.name[rising]] = pairs.person[rising]
    rate[pairs.name[rising]] = (pairs.hits / seen[pairs.person])[rising]

    # Looked up cell by cell: a column of `shows` for each name would be captions times names.
    rows = np.repeat(np.arange(carries.shape[0]), np.diff(carries.indptr))
    with_owner = shows[rows, owner[carries.indices]] if carries.nnz else np.zeros(0)
    without_owner = (carries - _like(carries, with_owner)).T.tocsr()
    strays, weights = (without_owner @ shows).tocoo(), (without_owner @ _shares(shows)).data
    if not strays.nnz:
        return np.zeros(len(uses), bool)
    apart = seen[strays.col] - (shows.T @ shows).tocsr().sorted_indices()[owner[strays.row], strays.col]
    follows = strays.data / apart >= 0.75 * rate[strays.row]
    # A presenter may be absent too seldom for a quarter of a tag's captions to fall on others.
    enough = np.minimum(uses / 4, (shows.shape[0] - seen[owner]) / 2).clip(min=3)
    keywords: _Mask = np.bincount(strays.row, weights * follows, len(uses)) >= enough
    return keywords


def _settle(pairs: _Pairs, given: _Indices, taken: _Mask) -> _Values:
    """Each pair's confidence, or 0. The clear ones settle first, which takes rivals away from the rest."""
    confidence = np.zeros(len(pairs.name))
    settled, has_name = given[pairs.person] == pairs.name, given >= 0
    while True:
        # The more often settled names come with their owners, the less it takes to believe a new one.
        trust = (pairs.hits[settled].sum() + _PRIOR_HITS) / (pairs.misses[settled].sum() + _PRIOR_MISSES)
        [free] = np.nonzero(~taken[pairs.name])
        name, person = pairs.name[free], pairs.person[free]
        odds = pairs.evidence[free] + np.log(trust * np.where(has_name[person], _SECOND_TAG, 1))
        chance = np.minimum(_against_rivals(odds, name), _against_rivals(odds, person))
        clear = (chance >= CONFIDENT) & ~has_name[person]
        if not clear.any():
            return confidence
        confidence[free[clear]] = chance[clear]
        settled[free[clear]] = taken[name[clear]] = has_name[person[clear]] = True


def _against_rivals(log_odds: _Values, contest: _Indices) -> _Values:
    """The probability of each, when at most one in a contest is true."""
    peak = np.zeros(contest.max(initial=0) + 1)
    np.maximum.at(peak, contest, log_odds)
    odds = np.exp(log_odds - peak[contest])
    probability: _Values = odds / (np.bincount(contest, odds, len(peak)) + np.exp(-peak))[contest]
    return probability


def best_spelling(tags: list[str]) -> str:
    """Mixed case is how a name is written; capitals alone are how it is displayed."""
    counts = Counter(" ".join(tag.split()) for tag in tags)
    return max(counts, key=lambda tag: (not (tag.isupper() or tag.islower()), counts[tag]))
