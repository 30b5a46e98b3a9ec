"""Reports against a plain recount of the updates, five minutes at a time."""

import random
from collections import Counter
from datetime import datetime
from itertools import pairwise, product
from zoneinfo import ZoneInfo

import pytest

from castline.archive import reports
from castline.archive.queries.reports import report as report_of_cast
from castline.messages import Assigned, Flagged, Listed, Merged
from castline.messages.api import Selection
from castline.messages.times import moment
from tests.gateway.parts import Script
from tests.reports.parts import link, query_behind, report, schedule

TICK, TICKS = 300, 600
CHANGES = {
    "Europe/Paris": "2026-10-25T01:00Z",
    "America/New_York": "2026-03-08T07:00Z",
    "Australia/Lord_Howe": "2026-04-04T15:00Z",
    "Pacific/Chatham": "2026-09-26T14:00Z",
}
STREAMS = {"news": ["one", "two"], "all": ["one"]}
IDENTITIES = {
    "ada": (["news/p1", "news/p2", "all/p1"], "Ada", {"Party": "Green"}),
    "bo": (["news/p3", "all/p2"], "Bo", {"party": "GREEN", "role": "Host"}),
    "cy": (["news/p4"], "Cy", {"party": "Red"}),
    "unnamed": (["all/p3", "news/p5"], None, {}),
}
PEOPLE = [f"p{number}" for number in range(1, 9)]
GROUPINGS = ["person", "attribute:PARTY", "channel", "programme", "hour", "day"]


class World:
    """Two days around a change of the clocks. One stream is in two casts."""

    def __init__(self, archive, zone, chance):
        self.zone, self.chance = zone, chance
        self.origin = int(moment(CHANGES[zone])) - TICK * TICKS // 2
        self.updates, self.titles, self.breaks = [], {}, set()
        for cast in STREAMS:
            script = self._script(cast)
            self.updates += script.updates
            script.play(archive)
        for identity, (people, name, attributes) in IDENTITIES.items():
            link(archive, identity, people, name, **attributes)
        for kind in "programme", "break":
            edges = sorted(self.time(tick) for tick in chance.sample(range(TICKS), 30))
            spans = list(pairwise(edges))[:: 1 if kind == "programme" else 4]
            airings = [(*span, chance.choice(["News", "NEWS", "Talk"])) for span in spans if chance.random() < 0.8]
            schedule(archive, "one", kind, airings)
            held = {("one", at): title.lower() for start, end, title in airings for at in range(start, end, TICK)}
            self.titles, self.breaks = (held, self.breaks) if kind == "programme" else (self.titles, set(held))

    def time(self, tick):
        return self.origin + TICK * tick

    def _script(self, cast):
        chance, script = self.chance, Script(cast)
        for number in range(45):
            person, stream = chance.choice(PEOPLE), chance.choice(STREAMS[cast])
            at = chance.choice([chance.randrange(TICKS), TICKS // 2 + chance.randrange(-30, 10)])
            fields = {"stream": stream, "appearance": f"a{number}", "confidence": chance.choice([None, 0.4, 0.9, 0.9])}
            for piece in range(chance.choice([1, 1, 3])):
                end = at + chance.choice([0, 1, 2, 5, 14, 40, 160])
                still = chance.random() < 0.25
                script.assign(f"t{number}.{piece}", person, self.time(at), self.time(end), still=still, **fields)
                at = end + chance.choice([0, 0, 3, 30])
        for person in PEOPLE[:4] + PEOPLE[5:]:
            script.listed(person)
        script.merge("p8", "p1").expire("p6")
        script._add(Flagged, person="p7", hidden=cast == "news", not_a_face=cast == "all", watched=False)
        return script.listed("p7", False)

    def query(self):
        chance = self.chance
        start, end = sorted(self.time(tick) for tick in chance.sample(range(-20, TICKS + 200), 2))
        filters = {
            "start": start,
            "end": end,
            "adverts": False,
            "stills": False,
            "min_confidence": 0.5,
            "channel": ["one"],
            "cast": ["news"],
            "identity": ["ada", "unnamed"],
            "attribute": ["party=green"],
            "no_attribute": ["party"],
            "programme": ["news"],
            "no_programme": True,
        }
        often = "start", "end", "adverts", "stills"
        asked = {name: value for name, value in filters.items() if chance.random() < (0.45 if name in often else 0.15)}
        return asked | {"zone": self.zone, "by": [each for each in GROUPINGS if chance.random() < 0.35]}

    def tracks(self):
        """Each standing track, with whom it counts for and their party."""
        heirs = {(each.cast, each.person): each.into for each in self.updates if type(each) is Merged}
        listed = {(each.cast, each.person): each.listed for each in self.updates if type(each) is Listed}
        linked = {person: identity for identity, (people, *_) in IDENTITIES.items() for person in people}
        for track in (each for each in self.updates if type(each) is Assigned):
            person = heirs.get((track.cast, track.person), track.person)
            who = linked.get(f"{track.cast}/{person}", f"{track.cast}/{person}")
            _, name, attributes = IDENTITIES.get(who, (None, None, {}))
            if listed.get((track.cast, person)) or name:
                yield track, who, {key.lower(): value.lower() for key, value in attributes.items()}.get("party")

    def recount(self, asked):
        parties = ["green"] * ("attribute" in asked) + [None] * ("no_attribute" in asked)
        titles = asked.get("programme", []) + [None] * ("no_programme" in asked)
        seen = {
            (who, party, track.stream, at)
            for track, who, party in self.tracks()
            if track.cast in asked.get("cast", STREAMS) and track.stream in asked.get("channel", ["one", "two"])
            if who in asked.get("identity", [who]) and party in (parties or [party])
            if (track.confidence or 0) >= asked.get("min_confidence", 0)
            and (asked.get("stills", True) or not track.still)
            for at in range(int(track.start), int(track.end), TICK)
            if asked.get("start", at) <= at < asked.get("end", at + 1)
            if asked.get("adverts", True) or (track.stream, at) not in self.breaks
            if not titles or self.titles.get((track.stream, at)) in titles
        }
        found = Counter()
        for who, party, stream, at in seen:
            local = datetime.fromtimestamp(at, ZoneInfo(self.zone)).isoformat()
            values = who, party, stream, self.titles.get((stream, at)), local[:13] + local[19:], local[:10]
            found[tuple(value for each, value in zip(GROUPINGS, values, strict=True) if each in asked["by"])] += TICK
        return found


def cell_of(row, by):
    party, title = row.attributes.get("PARTY"), row.programme
    hour = row.hour and row.hour[:13] + row.hour[16:]
    values = row.identity or row.person, party and party.lower(), row.channel, title and title.lower(), hour, row.day
    return tuple(value for each, value in zip(GROUPINGS, values, strict=True) if each in by)


def check(archive, world, asked):
    found, expected = report(archive, **asked), world.recount(asked)
    cells = [(cell_of(row, asked["by"]), row.seconds) for row in found.rows if row.seconds]
    assert (dict(cells), len(cells), found.seconds) == (expected, len(expected), expected.total()), asked
    for row in world.chance.sample(found.rows, min(2, len(found.rows))):
        behind = list(reports.counted(archive, None, query := query_behind(row)))
        assert (sum(each.seconds for each in behind), len(behind)) == (row.seconds, row.appearances), (asked, row)
        assert all(each.seconds == sum(end - start for start, end in each.spans) for each in behind)
        offset = world.chance.randrange(len(behind))
        with archive.network() as network:
            page = reports.counted_page(network, query, offset, 7)
        assert (page.total, page.appearances) == (len(behind), behind[offset : offset + 7])


@pytest.mark.parametrize("zone", CHANGES)
def test_every_figure_is_that_of_a_recount_and_of_the_appearances_behind_it(archive, zone):
    world = World(archive, zone, random.Random(zone))
    for _ in range(12):
        check(archive, world, world.query())
    check(archive, world, {"zone": zone, "by": GROUPINGS, "adverts": False})


def test_people_who_are_not_linked_have_the_figures_of_their_casts_report(archive):
    world = World(archive, "Europe/Paris", random.Random(1))
    with archive.writing() as session:
        session.run("DELETE FROM members")
    for ends, least in product([{}, {"start": world.time(101) + 1, "end": world.time(411) + 1}], [0, 0.5]):
        with archive.reading("news") as reading:
            people = report_of_cast(reading, Selection(min_confidence=least, **ends)).people
        rows, in_person = (
            report(archive, cast=["news"], stills=stills, min_confidence=least, **ends).rows for stills in (True, False)
        )
        assert len(people) >= 4
        assert {row.person: (row.seconds, row.appearances) for row in rows} == {
            f"news/{each.id}": (each.screen_time, each.appearances) for each in people
        }
        assert {row.person: row.seconds for row in in_person if row.seconds} == {
            f"news/{each.id}": each.time_in_person for each in people if each.time_in_person
        }
