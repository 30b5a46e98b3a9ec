"""What is known of a word: how much it looks like a given name or a surname, and whether it is a job or a place.

The table is made by `python -m tests.benchmarks.lexicon`. Its sources are credited in `lexicon.md`.
"""

import gzip
from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

from castline.messages.name_forms import folded

TABLE = Path(__file__).with_name("lexicon.tsv.gz")
JOB, PLACE = "j", "p"


class Word(NamedTuple):
    """Each score is the log of how much more often the word stands in that part of a name than in other text."""

    given: float
    family: float
    kinds: str = ""
    spelling: str = ""
    """With its accents, if the lists agree on them."""

    @property
    def is_job(self) -> bool:
        return JOB in self.kinds

    @property
    def is_place(self) -> bool:
        """Or a company, or another thing with a name. An entry of this kind may have several words."""
        return PLACE in self.kinds


UNKNOWN = Word(given=0, family=1)
"""There are far more rare surnames than rare words."""


def look_up(text: str) -> Word:
    """A binary search in the table's bytes, since parsing them all would cost more than reading a clip's names."""
    table, key = _table(), folded(text).encode() + b"\t"

    def row_at(offset: int) -> bytes:
        return table[table.rfind(b"\n", 0, offset) + 1 : table.find(b"\n", offset)]

    row = row_at(bisect_left(range(len(table) - 1), key, key=row_at))
    if not row.startswith(key):
        return UNKNOWN
    _, given, family, kinds, spelling = row.decode().split("\t")
    return Word(float(given), float(family), kinds, spelling)


@cache
def _table() -> bytes:
    return gzip.decompress(TABLE.read_bytes())
