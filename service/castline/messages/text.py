"""Rules for the text that users put in messages."""

import re
import unicodedata
from collections.abc import Iterable

# Leading apostrophes are matched too, so that no two texts are written alike. A signed number is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)'*\s*[=+@-]")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han; and Hangul, whose particles are joined to a name.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
# These have no accent that Unicode could take off.
_STROKED = str.maketrans("øłđð\u0131", "olddi")
# Nor have these, which the table of names keeps as they are.
_SPELT_OUT = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "ħ": "h", "ŧ": "t", "ŋ": "n", "ə": "e"})

Words = tuple[str, ...]


def plain_name(name: str) -> str:
    """The form in which names are compared: letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def spreadsheet_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unaccented(text: str) -> str:
    """In small letters, without accents or strokes."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each)).translate(_STROKED)


def searchable(name: str) -> str:
    """Like `plain_name`, but as it is typed on an English keyboard. The archive stores this form.

    >>> searchable("Đặng  Sæther-Weiß")
    'dang saether-weiss'
    """
    return unaccented(plain_name(name)).translate(_SPELT_OUT)


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.match(word))


def written_words(text: str) -> list[str]:
    """In a script without spaces, each character counts as a word."""
    letters = (each if unicodedata.category(each)[0] in "LMN" else " " for each in unicodedata.normalize("NFKC", text))
    return _UNSPACED.sub(r" \g<0> ", "".join(letters)).split()


def words(text: str) -> Words:
    """The form in which a name is looked for in a text: letter case, accents and punctuation do not count."""
    plain = (word if is_unspaced(word) else searchable(word) for word in written_words(text))
    return tuple(filter(None, plain)) or tuple(plain_name(text).split())  # A name may be all symbols.


def holds(text: Words, name: Words, outside: Iterable[Words] = ()) -> bool:
    """Whether the name is in the text as whole words, other than as part of the names that it must be `outside` of."""

    def places(part: Words) -> list[range]:
        starts = (at for at in range(len(text)) if part and text[at : at + len(part)] == part)
        return [range(at, at + len(part)) for at in starts]

    found = places(name)
    covered = [place for other in outside for place in places(other)] if found else []
    return any(not any(place[0] in other and place[-1] in other for other in covered) for place in found)


def are_forms_of_one_name(first: Words, second: Words) -> bool:
    """Whether one may be short for the other, as `Okafor` and `M. Okafor` are for `Mira Okafor`."""
    short, full = sorted((first, second), key=len)
    if any(map(is_unspaced, short)):
        return holds(full, short)
    begun = all(any(each.startswith(word) or word.startswith(each) for each in full) for word in short)
    return begun and any(len(word) > 1 and word in full for word in short)
