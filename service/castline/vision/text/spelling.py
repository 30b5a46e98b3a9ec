"""Mends what the recogniser does to a name, and gives one in capitals its usual case."""

import re

from castline.vision.text.lexicon import UNKNOWN, folded, look_up

PARTICLES = frozenset(
    "af al ap bin bint binti da dal das de degli dei del della den der des di do dos du el ibn la las le lo los ten ter "
    "van von y zu".split()
)
_PREFIXES = frozenset("Mc Mac De Di Da Du La Le Van Fitz Al El".split())
_APOSTROPHES = str.maketrans("\u2019\u2018`\u00b4", "''''")
SURE_SPLIT = 7


def words_of(text: str) -> list[str]:
    """With the spaces that small type loses, and with letters for their look-alikes."""
    text = re.sub(r"(?<=\w\w\.)(?=\w)|(?<=\w\.)(?=\w\w)", " ", text.translate(_APOSTROPHES))
    words = [_mended(part) for word in text.split() for part in _split_at_capitals(word)]
    return _split_in_two(words[0]) if len(words) == 1 else words


def in_usual_case(words: list[str]) -> str:
    """Capitals stay if they hide something: "DE" may be "de" or "De", and "MACKAY" "MacKay" or "Mackay"."""
    shouted = [word for word in words if word.isupper()]
    if any(map(_hides_its_case, shouted)):
        return " ".join(words)
    return " ".join(_titled(word) if word in shouted else word for word in words)


def _titled(word: str) -> str:
    return word if word in ("II", "III", "IV") else re.sub(r"\bMc(\w)", lambda mc: f"Mc{mc[1].upper()}", word.title())


def _hides_its_case(word: str) -> bool:
    is_initials = len(word) == 2 and word.isascii() and word.isalpha() and not {*"AEIOUY"} & {*word}
    is_turkish = bool({*"İĞŞ"} & {*word}) and bool({*"Iİ"} & {*word[1:]})  # Its I has two small forms.
    is_greek = "\u0391" <= word[0] <= "\u03a9"  # Its capitals drop their accents.
    is_particle = folded(word).split("-")[0] in PARTICLES
    return (is_initials and word not in ("JR", "SR")) or is_turkish or is_greek or is_particle or word.startswith("MAC")


def _mended(word: str) -> str:
    if len(word) > 2 and word.replace("l", "").isupper() and sum(map(str.isupper, word)) > 1:
        word = word.replace("l", "I")
    if word.isupper() and sum(map(str.isalpha, word)) > 2:
        return word.replace("0", "O")
    if word.startswith("l") and word not in PARTICLES and look_up(f"I{word[1:]}").given > look_up(word).given + 2:
        return f"I{word[1:]}"
    return re.sub(r"^0(?=')|^0(?=[^\W\d]{2})", "O", word)


def _split_at_capitals(word: str) -> list[str]:
    for at in range(2, len(word) - 1):
        is_misread_l = word[at] == "I" and look_up(f"{word[:at]}l{word[at + 1 :]}") != UNKNOWN
        if word[at - 1].islower() and word[at].isupper() and word[:at].split("-")[-1] not in _PREFIXES:
            if is_misread_l:
                return [f"{word[:at]}l{word[at + 1 :]}"]
            return [word[:at], *_split_at_capitals(word[at:])]
    return [word]


def _split_in_two(word: str) -> list[str]:
    """Capitals give no hint of the space, so both halves must be well-known names."""
    if not word.isupper() or look_up(word) != UNKNOWN:
        return [word]
    scores = {at: look_up(word[:at]).given + look_up(word[at:]).family for at in range(3, len(word) - 3)}
    best = max(scores, key=scores.__getitem__, default=None)
    return [word[:best], word[best:]] if best and scores[best] >= SURE_SPLIT else [word]
