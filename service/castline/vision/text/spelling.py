"""Mends what the recogniser does to a name."""

import re
from itertools import pairwise

from castline.messages.name_forms import PARTICLES, folded, word_set
from castline.vision.text.lexicon import UNKNOWN, look_up

_PREFIXES = word_set("Mc Mac De Di Da Du La Le Van Fitz Al El")
_APOSTROPHES = str.maketrans("\u2019\u2018`\u00b4", "''''")
COMMON_NAME, SURE_SPLIT = 3, 7


def words_of(text: str) -> list[str]:
    """With the spaces that small type loses, and with letters for their look-alikes."""
    text = re.sub(r"(?<=\w\w\.)(?=\w)|(?<=\w\.)(?=\w\w)", " ", text.translate(_APOSTROPHES))
    text = re.sub(r"\b(de|van)(la|los|der|den)\b", r"\1 \2", text)
    if "ł" in text.lower():  # The name is Polish, which has a dot where its neighbours have a caron.
        text = text.replace("Ž", "Ż").replace("ž", "ż")
    words = [
        _with_right_accents(_mended(part))
        for word in _rejoined(text.split())
        for part in _split_at_capitals(_in_one_case(word))
    ]
    return _split_in_two(words[0]) if len(words) == 1 else words


def _rejoined(words: list[str]) -> list[str]:
    """A wide gap between two letters may be read as a space. Together the parts are then the better name."""
    for at, (start, end) in enumerate(pairwise(words)):
        if (end.islower() and end not in PARTICLES) or (start + end).isupper():
            whole, *parts = (max(look_up(word)[:2]) for word in (start + end, start, end))
            is_particle = folded(start) in PARTICLES or folded(end) in PARTICLES
            if (start + end).isalpha() and whole > COMMON_NAME and min(parts) <= UNKNOWN.family and not is_particle:
                return _rejoined([*words[:at], start + end, *words[at + 2 :]]) if len(words) > 2 else words
    return words


def _in_one_case(word: str) -> str:
    """Among capitals, an I may be read as l, and an accented letter or an S as a small one."""
    small = [letter for letter in word if letter.islower()]
    if sum(map(str.isupper, word)) > len(small) + 1 and all(
        letter in "losvwxz" or not letter.isascii() for letter in small
    ):
        return word.replace("l", "I").upper()
    return word


def _with_right_accents(word: str) -> str:
    """The recogniser sees an accent more surely than which it is. None is added, as the picture may have none."""
    known = "" if word.isascii() else look_up(word).spelling
    if [*map(str.isascii, known)] != [*map(str.isascii, word)]:
        return word
    return "".join(right.upper() if read.isupper() else right for read, right in zip(word, known, strict=True))


def _mended(word: str) -> str:
    if word[2:].islower():
        word = re.sub("^[Il]I", "Il", word)
    if word.isupper() and sum(map(str.isalpha, word)) > 2:
        return word.replace("0", "O")
    if word.islower() and word not in PARTICLES and (word[0] == "l" or not word[0].isascii()):
        with_capital = word[0].replace("l", "I").upper() + word[1:]
        return with_capital if max(look_up(with_capital)[:2]) > UNKNOWN.family else word
    return re.sub(r"^0(?=')|^0(?=[^\W\d]{2})", "O", word)


def _split_at_capitals(word: str) -> list[str]:
    """A capital within a word starts the next one, unless it is misread and the word is known."""
    for at in range(2, len(word) - 1):
        is_misread_l = word[at] == "I" and look_up(f"{word[:at]}l{word[at + 1 :]}") != UNKNOWN
        if word[at - 1].islower() and word[at].isupper() and word[:at].split("-")[-1] not in _PREFIXES:
            if is_misread_l:
                return [f"{word[:at]}l{word[at + 1 :]}"]
            if look_up(word).given > COMMON_NAME:
                return [word if word.isascii() else word.title()]
            return [word[:at], *_split_at_capitals(word[at:])]
    return [word]


def _split_in_two(word: str) -> list[str]:
    """Capitals give no hint of the space, so both halves must be well-known names."""
    if not word.isupper() or look_up(word) != UNKNOWN:
        return [word]
    scores = {at: look_up(word[:at]).given + look_up(word[at:]).family for at in range(3, len(word) - 3)}
    best = max(scores, key=scores.__getitem__, default=None)
    return [word[:best], word[best:]] if best and scores[best] >= SURE_SPLIT else [word]
