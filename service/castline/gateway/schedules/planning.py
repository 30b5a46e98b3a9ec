"""Makes the change that a file comes to, and the receipt that tells of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.schedule_listing import KnownChannels
from castline.archive.schedule import OPEN_END
from castline.archive.spans import HOUR, in_seconds, united
from castline.errors import InvalidError
from castline.gateway.schedules.arranging import Arranged, arranged
from castline.gateway.schedules.guide import Guide
from castline.gateway.schedules.matching import matches
from castline.messages import plain_name
from castline.messages.schedule import Change, Listing
from castline.messages.schedule_api import ScheduleReceipt, TakenChannel


def planned(guide: Guide, choices: Sequence[str], known: KnownChannels) -> tuple[Change, ScheduleReceipt]:
    if not any(channel.rows for channel in guide.channels.values()):
        faults = (f"no row could be taken. Line {row.line}: {row.reason}" for row in guide.left_out)
        raise InvalidError(next(faults, "the schedule holds no programme and no break; see that the file is whole"))
    listings: list[Listing] = []
    aliases: dict[str, str] = {}
    taken: list[TakenChannel] = []
    by_id: dict[str, Arranged] = {}
    watched = known.watched
    for given, name, other_names in matches(guide, choices, known.streams, known.filed):
        if given.id not in by_id:
            by_id[given.id] = arranged(guide, given.rows)
        key, own = plain_name(name), by_id[given.id]
        listings += (replace(listing, channel=key) for listing in own.listings)
        aliases |= dict.fromkeys(map(plain_name, other_names), key)
        covers = united(span for listing in own.listings for span in listing.covers)
        _note_doubts(guide, name, own, is_dated=covers[-1][1] >= UNIX_TIME_FROM, is_live=known.live.get(key))
        counts = {"programmes": own.programmes, "breaks": own.breaks, "covers": in_seconds(covers)}
        names = {"channel": name, "given_as": given.id or name, "aliases": other_names}
        taken.append(TakenChannel.model_validate(names | counts | {"has_stream": key in watched}))
    left_out = sorted(guide.left_out, key=lambda row: row.line)
    receipt = ScheduleReceipt(
        channels=taken, left_out=left_out, left_out_total=guide.left_out_total, notes=list(guide.notes)
    )
    return Change(listings, aliases), receipt


def _note_doubts(guide: Guide, name: str, own: Arranged, *, is_dated: bool, is_live: bool | None) -> None:
    if is_live and not is_dated:
        guide.note(f"The times of {name!r} have no date, but its stream is live. Give them dates.")
    elif is_dated and is_live is False:
        guide.note(f"The times of {name!r} have dates, but its stream is a file that counts from 0. Give H:MM:SS.")
    if any(stop is None for listing in own.listings for _, stop, _ in listing.airings):
        hours = OPEN_END // HOUR
        guide.note(
            f"A last programme has no end. It lasts until the next one that is known, and at most {hours} hours."
        )
