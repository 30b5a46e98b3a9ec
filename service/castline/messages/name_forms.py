"""How people's names are written, on the screen and in subtitles alike."""

import re

from castline.messages.text import unaccented


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PARTICLES = word_set(
    "af al ap bin bint binti da dal das de degli dei del della den der des di do dos du el ibn la las le lo los ten "
    "ter van von y zu"
)
SUFFIXES = word_set("jr sr ii iii iv")
_UNPUNCTUATED = str.maketrans("", "", "'\u2019.")


def folded(text: str) -> str:
    """Without case, accents, apostrophes and full stops, as the keys of the table of names are."""
    return unaccented(text.translate(_UNPUNCTUATED))


def in_usual_case(words: list[str]) -> str:
    """Capitals stay if they hide something: "DE" may be "de" or "De", and "MACKAY" "MacKay" or "Mackay"."""
    shouted = [word for word in words if word.isupper()]
    letters = "".join(shouted)
    is_turkish = "İ" in letters or ("I" in letters and bool({*"ĞŞ"} & {*letters}))  # Its I has two small forms.
    if is_turkish or any(map(_hides_its_case, shouted)):
        return " ".join(words)
    return " ".join(_titled(word) if word in shouted else word for word in words)


def _titled(word: str) -> str:
    return word if word in ("II", "III", "IV") else re.sub(r"\bMc(\w)", lambda mc: f"Mc{mc[1].upper()}", word.title())


def _hides_its_case(word: str) -> bool:
    is_initials = len(word) == 2 and word.isascii() and word.isalpha() and not {*"AEIOUY"} & {*word}
    is_greek = "\u0391" <= word[0] <= "\u03a9"  # Its capitals drop their accents.
    is_particle = folded(word).split("-")[0] in PARTICLES
    return (is_initials and word not in ("JR", "SR")) or is_greek or is_particle or word.startswith("MAC")
