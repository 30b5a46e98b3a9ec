"""What a change to some appearances does to the totals by period and by person."""

from collections import Counter, defaultdict
from collections.abc import Collection

from castline.archive.database import Session
from castline.archive.rows import Appearance
from castline.archive.spans import HOUR, PERIOD_HOURS, Spans, shares, united, without

_CELL = "stream", "hours", "period", "person"


class Totals:
    """`before` and `after` both hold whatever else overlaps a change, or shares its label."""

    def __init__(self, before: Collection[Appearance], after: Collection[Appearance]) -> None:
        self.screen_time, self.appearances = Counter[int](), Counter[int]()
        self._cells: defaultdict[tuple[int, int, int, int], list[int]] = defaultdict(lambda: [0, 0])
        old, new = _on_screen(before), _on_screen(after)
        for whose in old.keys() | new.keys():
            was, now = old.get(whose, []), new.get(whose, [])
            for sign, spans in (+1, without(now, was)), (-1, without(was, now)):
                for span in spans:
                    self._add_time(*whose, *span, sign)
        begun = Counter((each.person, each.stream, each.start // HOUR) for each in after)
        begun.subtract((each.person, each.stream, each.start // HOUR) for each in before)
        for (person, stream, hour), count in begun.items():
            for hours in PERIOD_HOURS if count else ():
                self._cells[stream, hours, hour // hours, person][1] += count
        # Tracks that must-links join across streams are one appearance of their person.
        self.appearances.update(person for person, _ in {(each.person, each.label) for each in after})
        self.appearances.subtract(person for person, _ in {(each.person, each.label) for each in before})

    def save(self, session: Session) -> None:
        rows = [
            dict(zip(_CELL, cell, strict=True), time=time, count=count)
            for cell, (time, count) in self._cells.items()
            if time or count
        ]
        session.run_each(
            """INSERT INTO totals VALUES (:stream, :hours, :period, :person, :time, :count)
               ON CONFLICT (stream, hours, period, person) DO UPDATE SET
               screen_time = totals.screen_time + :time, appearances = totals.appearances + :count""",
            rows,
        )
        session.run_each(
            """DELETE FROM totals WHERE stream = :stream AND hours = :hours AND period = :period AND person = :person
               AND screen_time = 0 AND appearances = 0""",
            (row for row in rows if row["time"] <= 0 and row["count"] <= 0),
        )

    def _add_time(self, person: int, stream: int, start: int, stop: int, sign: int) -> None:
        self.screen_time[person] += sign * (stop - start)
        for hours in PERIOD_HOURS:
            for period, time in shares(start, stop, hours):
                self._cells[stream, hours, period, person][0] += sign * time


def _on_screen(appearances: Collection[Appearance]) -> dict[tuple[int, int], Spans]:
    spans: defaultdict[tuple[int, int], Spans] = defaultdict(list)
    for each in appearances:
        spans[each.person, each.stream] += each.spans
    return {whose: united(found) for whose, found in spans.items()}
