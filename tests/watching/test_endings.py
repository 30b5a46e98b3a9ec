"""What the archive makes of a worker's word that a stream has ended."""

import time
from contextlib import closing

import pytest

from castline.archive import Archive
from castline.archive.queries import reports
from castline.cast import Engine
from castline.messages import Shot
from castline.messages.api import Selection
from castline.messages.media import Names


@pytest.mark.parametrize(
    ("aired_ago", "heard_ago", "is_removed", "gaps"),
    [(0, 0, False, [9000]), (0, 0, True, []), (600, 600, True, [600]), (10**7, 0, True, [])],
    ids=["stalled", "removed", "down and then removed", "a file with its time of broadcast"],
)
def test_only_an_outage_is_a_gap(aired_ago, heard_ago, is_removed, gaps):
    now = time.time()
    shot = Shot(stream="news", id="1", start=now - aired_ago - 1, end=now - aired_ago, model="any", tracks=[])
    updates = Engine("news").handle(shot)
    with closing(Archive(clock=lambda: now + 9000)) as archive:
        archive.apply(updates, times=[now - heard_ago] * len(updates))
        if is_removed:
            archive.endings.note(Names.of("news", "news"))
        with archive.reading("news") as reading:
            [stream] = reports.report(reading, Selection()).streams
        assert [end - start for start, end in stream.gaps] == pytest.approx(gaps, abs=14)
        assert [each.ended for cast in archive.casts() for each in cast.streams] == [is_removed]
