"""What a schedule's file says, whatever its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from castline.archive.spans import HOUR
from castline.errors import InvalidError
from castline.messages import plain_name
from castline.messages.schedule import Kind
from castline.messages.schedule_api import LeftOutRow
from castline.messages.text import searchable

MAX_ROWS, MAX_CHANNELS = 1_000_000, 10_000
MAX_TITLE, MAX_NAME = 1000, 200
MAX_ROW_DAYS = 7
LEFT_OUT_SHOWN = 1000

_BREAK = re.compile(
    r"((ad|advert|advertis(ing|ement)|commercial)s?[ _-]?)?breaks?|ads?|adverts?|advertis(ing|ements?)|commercials?"
    r"|spots?|werbung|publicite|publicidad|pubblicita|reclame"
)
_MISTYPED = "advert", "advertisement", "commercial", "break"
"""Not `spot`, which is too like `sport`."""
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class RowError(Exception):
    """Why one row is left out, and the remedy."""


class Row(NamedTuple):
    start: int
    stop: int | None
    title: str
    kind: Kind
    line: int


@dataclass
class Channel:
    id: str
    """Empty in a table that has no column of channels."""
    names: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


class Guide:
    def __init__(self) -> None:
        self.channels: dict[str, Channel] = {}
        """By the plain form of their ids."""
        self.tells_of_breaks = False
        """If so, it is taken at its word where it has programmes and no breaks."""
        self.left_out: list[LeftOutRow] = []
        self.left_out_total = 0
        self.notes: dict[str, None] = {}
        self._rows = 0

    def channel(self, given_id: str) -> Channel:
        key = plain_name(name := tidied(given_id))
        if len(name) > MAX_NAME:
            raise RowError(f"the channel's name is over {MAX_NAME} characters; shorten it")
        if key not in self.channels:
            if len(self.channels) == MAX_CHANNELS:
                raise InvalidError(f"the schedule has over {MAX_CHANNELS:,} channels; send it in parts")
            self.channels[key] = Channel(name)
        return self.channels[key]

    @contextmanager
    def row_at(self, line: int) -> Iterator[None]:
        """A `RowError` within leaves the row out."""
        self._rows += 1
        if self._rows > MAX_ROWS:
            raise InvalidError(f"the schedule has over {MAX_ROWS:,} rows; send it in parts, a few days at a time")
        try:
            yield
        except RowError as error:
            self.leave_out(line, str(error))

    def add(self, channel: str, row: Row) -> None:
        title = tidied(row.title) if row.kind == "programme" else ""
        if row.kind == "programme" and not 0 < len(title) <= MAX_TITLE:
            raise RowError(f"a programme needs a title of 1 to {MAX_TITLE:,} characters; correct the title")
        if row.stop is None and row.kind == "break":
            raise RowError("the break has no end; give its end or its duration")
        if row.stop is not None and row.stop <= row.start:
            raise RowError("it does not end after it starts; correct one of the two times")
        if row.stop is not None and row.stop - row.start > MAX_ROW_DAYS * 24 * HOUR:
            raise RowError(f"it lasts over {MAX_ROW_DAYS} days; correct one of the two times")
        self.channel(channel).rows.append(Row(row.start, row.stop, title, row.kind, row.line))
        self.tells_of_breaks |= row.kind == "break"

    def leave_out(self, line: int, reason: str) -> None:
        self.left_out_total += 1
        if len(self.left_out) < LEFT_OUT_SHOWN:
            self.left_out.append(LeftOutRow(line=line, reason=reason))

    def note(self, remark: str) -> None:
        self.notes[remark] = None


def tidied(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


@lru_cache(256)
def kind_of(word: str) -> Kind:
    return "break" if _BREAK.fullmatch(searchable(word).rstrip(".")) else "programme"


@lru_cache(256)
def break_word_like(word: str) -> str | None:
    return next(iter(get_close_matches(searchable(word[:40]), _MISTYPED, 1, cutoff=0.8)), None)
