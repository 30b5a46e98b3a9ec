"""What a change to some appearances does to the totals by period and by person."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct
from msgspec.structs import asdict

from castline.archive.database import Session
from castline.archive.rows import Appearance, only_as_stills
from castline.archive.spans import HOUR, PERIOD_HOURS, Spans, shares, united, without

_CELL = "stream", "hours", "period", "person"


class Sums(Struct):
    screen_time: int = 0
    still_time: int = 0
    appearances: int = 0

    def __bool__(self) -> bool:
        return bool(self.screen_time or self.still_time or self.appearances)


class Totals:
    """`before` and `after` both hold whatever else overlaps a change, or shares its label."""

    def __init__(self, before: Collection[Appearance], after: Collection[Appearance]) -> None:
        self.by_person: defaultdict[int, Sums] = defaultdict(Sums)
        self._cells: defaultdict[tuple[int, int, int, int], Sums] = defaultdict(Sums)
        old, new = _by_person_and_stream(before), _by_person_and_stream(after)
        for whose in old.keys() | new.keys():
            if (was := old[whose]) != (now := new[whose]):
                for sums, time in self._differences(*whose, _on_screen(was), _on_screen(now)):
                    sums.screen_time += time
                for sums, time in self._differences(*whose, only_as_stills(was), only_as_stills(now)):
                    sums.still_time += time
        begun = Counter((each.person, each.stream, each.start // HOUR) for each in after)
        begun.subtract((each.person, each.stream, each.start // HOUR) for each in before)
        for (person, stream, hour), count in begun.items():
            for hours in PERIOD_HOURS if count else ():
                self._cells[stream, hours, hour // hours, person].appearances += count
        # Tracks that must-links join across streams are one appearance of their person.
        for sign, appearances in (+1, after), (-1, before):
            for person, _ in {(each.person, each.label) for each in appearances}:
                self.by_person[person].appearances += sign

    def save(self, session: Session) -> None:
        rows = [dict(zip(_CELL, cell, strict=True)) | asdict(sums) for cell, sums in self._cells.items() if sums]
        session.run_each(
            """INSERT INTO totals (stream, hours, period, person, screen_time, still_time, appearances)
               VALUES (:stream, :hours, :period, :person, :screen_time, :still_time, :appearances)
               ON CONFLICT (stream, hours, period, person) DO UPDATE SET
               screen_time = totals.screen_time + :screen_time, still_time = totals.still_time + :still_time,
               appearances = totals.appearances + :appearances""",
            rows,
        )
        session.run_each(
            """DELETE FROM totals WHERE stream = :stream AND hours = :hours AND period = :period AND person = :person
               AND screen_time = 0 AND appearances = 0""",
            (row for row in rows if row["screen_time"] <= 0 and row["appearances"] <= 0),
        )

    def _differences(self, person: int, stream: int, was: Spans, now: Spans) -> Iterator[tuple[Sums, int]]:
        """Each of the totals that a change of spans touches, and the time that it gains."""
        for sign, spans in (+1, without(now, was)), (-1, without(was, now)):
            for start, stop in spans:
                yield self.by_person[person], sign * (stop - start)
                for hours in PERIOD_HOURS:
                    for period, time in shares(start, stop, hours):
                        yield self._cells[stream, hours, period, person], sign * time


def _by_person_and_stream(appearances: Collection[Appearance]) -> defaultdict[tuple[int, int], list[Appearance]]:
    found: defaultdict[tuple[int, int], list[Appearance]] = defaultdict(list)
    for each in appearances:
        found[each.person, each.stream].append(each)
    return found


def _on_screen(appearances: Collection[Appearance]) -> Spans:
    return united(span for each in appearances for span in each.spans)
