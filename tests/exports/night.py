"""The night on which Paris puts its clocks back, on two live channels, and a file beside them."""

from datetime import UTC, datetime

from tests.gateway.parts import Script
from tests.reports.parts import link, schedule

NIGHT = datetime(2026, 10, 25, tzinfo=UTC).timestamp()
"""02:00 in Paris, for the first time."""
DAY = 86_400
ZOE, FORMULA = "Zoë Müller 田中", '=HYPERLINK("x")'
THE_NIGHT = {"zone": "Europe/Paris", "start": NIGHT, "end": NIGHT + 7200}


def record_the_night(archive):
    tv = Script("tv").listed("p1").listed("p2")
    tv.assign("eve", "p1", NIGHT - DAY + 100, NIGHT - DAY + 107).watch(NIGHT - DAY, NIGHT - DAY + 4 * 3600)
    tv.assign("a", "p1", NIGHT + 1800, NIGHT + 1830.5, confidence=0.9)
    tv.assign("b", "p1", NIGHT + 5400, NIGHT + 5490, confidence=0.4)
    tv.assign("c", "p2", NIGHT + 1810, NIGHT + 1820, stream="BBC Two")
    tv.watch(NIGHT, NIGHT + 7200).watch(NIGHT, NIGHT + 3600, "BBC Two")
    tv.assign("d", "p2", NIGHT + 60, NIGHT + 61, stream="three").watch(NIGHT, NIGHT + 7200, "three").play(archive)
    Script("film").listed("p1").assign("e", "p1", 515, 516, stream="film").watch(0, 600, "film").play(archive)
    link(archive, "izoe", ["tv/p1", "film/p1"], ZOE, party="Écolo", Channel="hers", code="007")
    link(archive, "iodd", ["tv/p2"], FORMULA, Party="a\x07\nb")
    schedule(archive, "one", "programme", [(int(NIGHT), int(NIGHT) + 7200, "20/20")])
