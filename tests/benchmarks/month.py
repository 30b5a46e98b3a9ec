"""Writes a month of many channels straight into the tables, with identities, parties, programmes and breaks."""

import numpy as np
from msgspec.structs import asdict

from castline.archive import rows, slots
from castline.archive.spans import DAY, HOUR
from tests.benchmarks.year import END, drop_indexes, load, totals
from tests.gateway.parts import Script
from tests.reports.parts import schedule

DAYS, A_DAY, LENGTH = 30, 240, 3000
START = END - DAYS * DAY
PEOPLE, PICTURED, IDENTITIES, PARTIES = 200, 10, 5000, 8
"""Each channel's people are drawn from the identities. A few of them are only ever stills."""


def fill(archive, channels):
    """Each channel is a cast, with half-hour programmes and a break in each. Returns the number of appearances."""
    halves = range(START // 1000, END // 1000, HOUR // 2000)
    for name in map("channel-{}".format, range(channels)):
        Script(name).watch(START / 1000, END / 1000, name).play(archive)
        schedule(archive, name, "programme", [(at, at + 1800, f"Programme {at // 1800 % 48}") for at in halves])
        schedule(archive, name, "break", [(at + 900, at + 1140, "") for at in halves])
    random = np.random.default_rng(1)
    with archive.writing() as session:
        parties = slots.put(session, [b'{"party": "Party %d"}' % (n % PARTIES) for n in range(IDENTITIES)])
        session.put("identities", ({"id": f"i{n}", "attributes": slot} for n, slot in enumerate(parties)))
        indexes = drop_indexes(session)
        for cast, stream in session.rows("SELECT cast_key, key FROM streams"):
            _fill_channel(session, cast, stream, random)
        session.run("UPDATE casts SET longest = :longest", longest=LENGTH)
        for statement in *indexes, *["ANALYZE"] * (not session.is_sqlite):
            session.connection.exec_driver_sql(statement)
    archive._database.empty_log()
    return channels * DAYS * A_DAY


def _fill_channel(session, cast, stream, random):
    people, first = stream + 1, stream + 1 + PEOPLE
    person = random.integers(PEOPLE, size=DAYS * A_DAY)
    start = START + DAY // A_DAY * np.arange(len(person)) + random.integers(DAY // A_DAY - LENGTH, size=len(person))
    appearances = (
        (
            first + n,
            people + who,
            stream,
            f"{cast}:{n}",
            at,
            at + LENGTH,
            0.9,
            f"[[{at},{at + LENGTH}]]" * (who < PICTURED) or None,
        )
        for n, (who, at) in enumerate(zip(person.tolist(), start.tolist(), strict=True))
    )
    load(session, "appearances", "key, person, stream, label, start, stop, confidence, stills", appearances)
    sums = (
        (stream, hours, period, people + who, time, time * (who < PICTURED), count)
        for hours, period, who, time, count in totals(person, start, start + LENGTH)
    )
    load(session, "totals", "stream, hours, period, person, screen_time, still_time, appearances", sums)
    session.put("people", (asdict(rows.Person(people + who, cast, f"p{who}", listed=True)) for who in range(PEOPLE)))
    members = (
        (str(people + who), f"i{identity}", cast, people + who)
        for who, identity in enumerate(random.integers(IDENTITIES, size=PEOPLE).tolist())
    )
    load(session, "members", "key, identity, cast_key, person", members)
