"""Rules for the text that users put in messages."""

import re
import unicodedata

# Leading apostrophes are matched too, so that no two texts are written alike. A signed number is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)'*\s*[=+@-]")


def plain_name(name: str) -> str:
    """The form in which names are compared: letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def spreadsheet_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def searchable(name: str) -> str:
    """Like `plain_name`, but accents do not count either."""
    return "".join(each for each in unicodedata.normalize("NFD", plain_name(name)) if not unicodedata.combining(each))
