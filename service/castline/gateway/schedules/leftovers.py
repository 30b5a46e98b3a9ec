"""Finds what an earlier sending of a file in the wrong time zone leaves beside the corrected one."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from castline.archive.database import Session
from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.schedule import Slot, scheduled
from castline.archive.schedule import OPEN_END
from castline.archive.spans import HOUR, Spans, united, without
from castline.gateway.schedules.arranging import LONGEST_GAP
from castline.messages.schedule import Change, Kind, Listing
from castline.messages.times import position, written

FARTHEST = 9 * HOUR
SAMPLED = 50

_SHIFTS = sorted(range(-FARTHEST, FARTHEST + 1, HOUR // 4), key=abs)
"""Zones differ by quarters of an hour. Of two shifts that fit equally well, the smaller is taken."""

_Known = dict[tuple[Kind, int], Slot]
"""By their kind and their start."""


def leftover_notes(session: Session, change: Change, zone: str) -> Iterator[str]:
    """Call it before the change is made, while the whole of the earlier sending is still known."""
    for channel, own in groupby(change.listings, key=lambda listing: listing.channel):
        listings = list(own)
        only = ["--kind", listings[0].kind] if len(listings) == 1 else []
        shift, stretches = _leftovers(session, listings)
        for stretch in stretches:
            start, end = (written(edge / 1000, zone).replace(" ", "T") for edge in stretch)
            command = shlex.join(["--remove", "--channel", channel, "--start", start, "--end", end, *only])
            yield (
                f"{channel!r} still has entries like these, {position(abs(shift) / 1000)} "
                f"{'later' if shift > 0 else 'earlier'}. If they were sent in the wrong time zone, "
                f"remove them with: castline schedule {command}"
            )


def _leftovers(session: Session, listings: Sequence[Listing]) -> tuple[int, Spans]:
    """One title that recurs is no sign of a mistake. Half of a file's entries, all at the same distance, are."""
    covers = united(span for listing in listings for span in listing.covers)
    if not covers or covers[0][0] < UNIX_TIME_FROM:
        return 0, []
    near = covers[0][0] - FARTHEST, covers[-1][1] + FARTHEST
    known = {
        (each.kind, slot.start): slot
        for each in listings
        for slot in scheduled(session, each.channel, each.kind, *near)
    }
    new = [(listing.kind, *airing) for listing in listings for airing in listing.airings]
    sample = new[:: len(new) // SAMPLED + 1]
    if not known or len(_twins(sample, known, 0)) == len(sample):
        return 0, []
    shift = max(_SHIFTS, key=lambda shift: len(_twins(sample, known, shift)))
    if not shift or 2 * len(_twins(sample, known, shift)) < len(sample):
        return 0, []
    open_ended = ((start, _open_end(start, known)) for _, start, stop, _ in new if stop is None)
    return shift, list(without(united(_twins(new, known, shift), LONGEST_GAP), united([*covers, *open_ended])))


def _twins(new: Sequence[tuple[Kind, int, int | None, str]], known: _Known, shift: int) -> Spans:
    """Where the known entries lie that have the kind, the title and the length of a new one, so much later."""
    return [
        (twin.start, twin.stop)
        for kind, start, stop, title in new
        if (twin := known.get((kind, start + shift))) and twin.title == title and stop in (None, twin.stop - shift)
    ]


def _open_end(start: int, known: _Known) -> int:
    return min([start + OPEN_END, *(at for kind, at in known if kind == "programme" and at > start)])
