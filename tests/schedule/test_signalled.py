"""Breaks that shots signal, through the real engine into the archive."""

import json
import random
from contextlib import closing

from castline.archive import Archive, Retention
from castline.cast import Engine
from castline.messages import Shot, parse_update
from castline.settings import DAY
from tests.archive.test_keeping import tidy
from tests.schedule.sending import breaks, send, with_kinds


def shots(first, last, *signalled, cast="tv"):
    """Of two seconds each. Every one gets all the breaks, of which only its own part counts."""
    fields = {"cast": cast, "stream": "tv", "model": "m", "tracks": []}
    spans = [{"start": start, "end": end} for start, end in signalled] or None
    return [Shot(id=f"s{at}", start=at, end=at + 2, breaks=spans, **fields) for at in range(first, last, 2)]


def updates_of(shots):
    """The engine is restored before each shot."""
    saved, updates = {}, []
    for shot in shots:
        engine = Engine(shot.cast_name, saved={key: record for key, record in saved.items() if record})
        updates += (parse_update(update.to_json()) for update in engine.handle(shot))
        saved |= engine.checkpoint()
    return updates


def compacted(updates):
    latest = {update.subject: at for at, update in enumerate(updates)}
    return [updates[at] for at in sorted(latest.values())]


def rows(archive):
    with archive.looking() as session:
        return session.value("SELECT count(*) FROM signalled_breaks")


def test_a_break_is_one_row_and_two_records_of_the_history(archive):
    updates = updates_of(shots(0, 100, (11, 45), (60.5, 61)))
    told = [json.loads(update.to_json()).get("breaks", "absent") for update in updates[5:8]]
    assert told == ["absent", [[11, 12]], [[11, 14]]]
    assert len([update for update in compacted(updates) if getattr(update, "breaks", None)]) == 3
    for update in updates:
        archive.apply([update])
    assert (breaks(archive), rows(archive)) == ([(11, 45), (60.5, 61)], 2)


def test_order_repeats_batches_and_compaction_change_nothing():
    chance = random.Random(1)
    with closing(Archive()) as archive:
        for turn in range(20):
            edges = sorted(chance.sample(range(80), 8))
            signalled = [(start / 2, end / 2) for start, end in zip(edges[::2], edges[1::2], strict=True)]
            sent = shots(0, 40, *signalled, cast=str(turn))
            for _ in range(turn % 7):
                sent.insert(chance.randrange(20), sent.pop(chance.randrange(20)))
            updates = updates_of([*sent, *chance.sample(sent, 3)])
            updates, size = compacted(updates) if turn % 3 else updates, chance.choice([1, 4, 100])
            for first in range(0, len(updates), size):
                archive.apply(updates[first : first + size])
            assert breaks(archive, casts=frozenset([str(turn)])) == signalled
        assert rows(archive) == 20 * 4


def test_what_is_watched_again_after_a_reset_replaces_its_breaks_but_not_the_schedule(archive):
    send(archive, with_kinds("tv,26,28,,advert", "tv,58,64,,advert"))
    archive.apply(updates_of(shots(0, 60, (4, 14), (20, 24), (36, 44), (50, 59))))
    archive.apply(compacted(updates_of(shots(10, 40, (30, 33)))))
    assert breaks(archive) == [(4, 10), (26, 28), (30, 33), (40, 44), (50, 64)]


def test_they_age_with_the_record(new_archive, clock):
    archive, updates = new_archive(Retention(record_days=7)), updates_of(shots(0, 20, (2, 4), (12, 14)))
    archive.apply(updates[:5])
    clock.now += 5 * DAY
    archive.apply(updates[5:])
    clock.now += 5 * DAY
    tidy(archive)
    assert breaks(archive) == [(12, 14)]
