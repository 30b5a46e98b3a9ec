"""Judges whether a line of text is a person's name. A score is the log of the odds for that, from the words alone."""

import re
import unicodedata
from typing import NamedTuple

from castline.messages.name_forms import PARTICLES, SUFFIXES, folded, in_usual_case, word_set
from castline.vision.text.lexicon import UNKNOWN, Word, look_up
from castline.vision.text.spelling import words_of

MAX_WORDS, LONG_WORD = 5, 7
PRIOR = -2.0
"""Most short lines are no names."""
FAMILY_FIRST, AFTER_A_TITLE = -2.5, 1.5
KNOWN_PLACE, PLACE_WORD = -8.0, -4.5
COMMON_SURNAME = 3
NO_PART = -3
"""A word that scores this or less counts double: "Taylor Swift Wins" is a headline, however good its name."""

TITLES = word_set(
    "adm capt cllr col dame det dr dra fr gen gov hon lord lt maj miss mme mr mrs ms prof rep rev rt sen sgt sir"
)
RANKS = word_set("acting chief deputy former prime senior vice")
LETTERS = word_set("cbe dds esq kc mba mbe md mep mla mp msp obe phd qc rn td")
PLACE_STARTS = word_set(
    "camp cape christmas easter fort hurricane lake mount new port saint san santa santo sao st storm team"
)
PLACE_ENDS = word_set(
    "arena avenue bank bay beach bridge castle center centre church city college county court creek cup day falls "
    "field garden gardens hall harbor harbour heights hill hills house island lake lane live news park place plaza "
    "point prize ridge river road school show springs square stadium station street tower town valley"
)
"""Those of events and programmes too. Many are also surnames, so they only weigh against a name."""
NAMESAKES = word_set(
    "aston-martin aston-villa calvin-klein celta-vigo charles-schwab dow-jones eli-lilly fannie-mae freddie-mac "
    "harley-davidson hugo-boss john-deere johns-hopkins lockheed-martin louis-vuitton merrill-lynch morgan-stanley "
    "philip-morris rolls-royce tim-hortons walt-disney werder-bremen"
)
"""Well-known clubs and firms whose words make a perfect name."""

_SEPARATOR = re.compile(r"\s*[|,/•·(]\s*|\s+[-\u2013\u2014]\s*|\s*[\u2013\u2014]\s*")
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*|(?:[^\W\d_]\.)+|[^\W\d_]{2}\.")


class Judged(NamedTuple):
    name: str
    score: float
    role: str | None = None
    """What else the line says."""


def name_in(text: str) -> Judged | None:
    """The name that a line consists of, with perhaps a title before it or a role after it."""
    first, role = _parted(text)
    if _is_unspaced(first):
        return _unspaced_name(first, role)
    words = words_of(first)
    if not role and (length := _length_before_a_role(words)):
        words, role = words[:length], " ".join(words[length:])
    while len(words) > 2 and folded(words[-1]) in LETTERS:
        role = role or words[-1]
        words.pop()
    titles = words[: _title_length(words)]
    words = words[len(titles) :]
    is_a_list = role and (second := name_in(role)) and second.score > 0
    if is_a_list or not _has_the_shape(words):
        return None
    if any(folded(title) not in TITLES for title in titles):
        role = role or " ".join(titles)
    is_honoured = any(folded(title) in TITLES for title in titles)
    return Judged(in_usual_case(words), PRIOR + _score(words) + AFTER_A_TITLE * is_honoured, role)


def may_open_a_name(text: str) -> bool:
    """Whether a line that starts so is worth reading on. Its last word may be cut off."""
    words = words_of(re.sub("[-:]", " ", _SEPARATOR.sub(" ", text)))
    if not words or not words[0][0].isalpha():
        return False
    if _is_unspaced(words[0]) or any(folded(word) in TITLES or look_up(word).is_job for word in words[:2]):
        return True
    if len(words) == 1:
        return len(words[0]) < LONG_WORD or look_up(words[0]).given > 2 * NO_PART
    words.pop()
    if folded(words[0]) in RANKS:
        return True
    first, *others = map(_scores, [words[0], *filter(_is_telling, words[1:])])
    return not words[0].islower() and first.given > NO_PART and all(max(word[:2]) > 2 * NO_PART for word in others[:1])


def names_a_job(text: str) -> bool:
    """A long line is more likely a headline, so only its start counts."""
    words = re.findall(r"[\w-]+", text)
    words = words if len(words) <= MAX_WORDS else words[:3]
    ends = [word[-length:] for word in words if _is_unspaced(word) for length in (2, 3)]
    return any(look_up(word).is_job for word in [*words, *ends])


def _parted(text: str) -> tuple[str, str | None]:
    """The part that may be a name, and the role. A name before a colon is left whole, since it starts a quotation."""
    label, colon, rest = text.partition(":")
    if colon and look_up(label).is_job:
        return rest.strip(), label
    first, role, *_ = *_SEPARATOR.split(text.strip(" |•·-"), maxsplit=1), ""
    role = role if "(" in role else role.replace(")", "", 1).strip()
    return (role, first) if role and look_up(first).is_job else (first, role or None)


def _length_before_a_role(words: list[str]) -> int:
    """As in "Jane Doe Chief Economist", and "JANE DOE Political Editor"."""
    for length in range(2, min(4, len(words))):
        name, role, opening = " ".join(words[:length]), " ".join(words[length:]), look_up(words[length])
        is_set_apart = name.isupper() and not words[length].isupper()
        is_opening = (opening.is_job and opening.family <= 0) or folded(words[length]) in RANKS
        if (is_set_apart or is_opening) and names_a_job(role):
            return length
    return 0


def _title_length(words: list[str]) -> int:
    """As in "Dr Jane Doe" and "Prime Minister Jane Doe"."""
    for length in range(min(3, len(words) - 2), 0, -1):
        last = look_up(words[length - 1])
        is_ranked = all(folded(word) in RANKS for word in words[: length - 1])
        if folded(words[length - 1]) in TITLES or (last.is_job and last.given < 0 and is_ranked):
            return length
    return 0


def _has_the_shape(words: list[str]) -> bool:
    proper = [word for word in words if not (word.islower() and word in PARTICLES)]
    if not (2 <= len(proper) <= MAX_WORDS and words[0] in proper and words[-1] in proper):
        return False
    if re.fullmatch(r"\w|[B-DF-HJ-MP-TV-XZ]{2}|N[CDHJMV]", words[-1]) and folded(words[-1]) not in SUFFIXES:
        return False  # An initial, or the code of a state.
    if words[-1].endswith(".") and folded(words[-1]) not in SUFFIXES:
        return False
    bare = ("".join(letter for letter in word if not unicodedata.category(letter).startswith("M")) for word in proper)
    return all(_WORD.fullmatch(word) and not word.islower() and not word.upper().endswith("'S") for word in bare)


def _score(words: list[str]) -> float:
    keys = [folded(word) for word in words]
    parts = [words[0], *filter(_is_telling, words[1:-1]), words[-1]]
    if keys[-1] in SUFFIXES and len(parts) > 2:
        parts.pop()
    first, *middle, last = map(_scores, parts)
    if len(keys[0]) == 1 or words[0].count(".") > 1:
        first = Word(0, -9)
    between = sum(min(1, _weighed(max(word.given, word.family)) - 1) for word in middle)
    usual = _weighed(first.given) + _weighed(last.family)
    turned = first.family + _weighed(last.given) + FAMILY_FIRST
    if "-" in parts[-1] and min(first.family, last.given) > 0:  # As in Korea.
        usual = max(usual, first.family + last.given)
    score = (max(usual, turned) if first.family > COMMON_SURNAME else usual) + between
    if "-".join(keys) in NAMESAKES:
        return KNOWN_PLACE
    if look_up(" ".join(keys).replace("-", " ")).is_place or (first.is_place and last.is_place):
        return score + KNOWN_PLACE
    if keys[0] in PLACE_STARTS or keys[0] == keys[-1]:
        return score + PLACE_WORD
    if keys[-1] in PLACE_ENDS or last.is_place:
        return score + PLACE_WORD / (2 if last.family >= COMMON_SURNAME or last.is_place else 1)
    return score


def _is_telling(word: str) -> bool:
    """An initial or a particle says nothing either way."""
    return len(key := folded(word)) > 1 and key not in PARTICLES


def _weighed(score: float) -> float:
    return 2 * score if score <= NO_PART else score


def _scores(word: str) -> Word:
    """A word with hyphens that is not known as a whole has the mean of its parts."""
    if "-" not in word or (whole := look_up(word.replace("-", ""))).given > UNKNOWN.given:
        return look_up(word) if "-" not in word else whole
    parts = [look_up(part) for part in word.split("-") if folded(part) not in PARTICLES] or [UNKNOWN]
    given = sum(part.given for part in parts) / len(parts)
    return Word(given, sum(part.family for part in parts) / len(parts))


def _is_unspaced(text: str) -> bool:
    """Chinese, Japanese or Korean."""
    return bool(text) and all(unicodedata.east_asian_width(letter) == "W" for letter in text.replace(" ", ""))


def _unspaced_name(text: str, role: str | None) -> Judged | None:
    """The surname comes first. One of a single character also starts many words, so it counts for less."""
    letters = text.replace(" ", "")
    if not (2 <= len(letters) <= 5 and letters.isalpha()) or look_up(letters).is_place or names_a_job(letters):
        return None
    scores = [
        min(family, 1.5 * at) + min(look_up(letters[at:]).given, 1.5 * (len(letters) - at) - 1)
        for at in range(max(1, len(letters) - 3), min(4, len(letters)))
        if (family := look_up(letters[:at]).family) > UNKNOWN.family and (at > 1 or len(letters) <= 3)
    ]
    return Judged(text, PRIOR + max(scores), role) if scores else None
