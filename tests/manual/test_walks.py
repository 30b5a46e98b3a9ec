"""The README and each guide, followed from top to bottom. Only `NOT_RUN` is passed over."""

import shutil
import uuid
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from tests.archive.servers import Postgres
from tests.manual.footage import LEO, MIRA, feeds, photos, take, video
from tests.manual.pages import NOT_RUN, README, WALKS, blocks
from tests.manual.terminal import agrees
from tests.shared import ROOT

FEEDS = "https://tv.example"


@pytest.fixture
def follow(open_terminal, shared):
    def follow(page, stand_ins=None, **variables):
        terminal = open_terminal(stand_ins or {}, CASTLINE_MODELS=str(shared / "models"), **variables)
        for block in blocks(page):
            if block.file:
                with Path(block.file).open("a") as file:
                    file.write(f"{terminal.localised(block.text)}\n")
            for command in block.commands:
                if command.program != NOT_RUN:
                    terminal.enter(command)

    return follow


def guide(name):
    return ROOT / "docs/guides" / f"{name}.md"


def test_every_walk_has_its_test():
    assert [page for page in WALKS if f"test_{page.stem.lower().replace('-', '_')}" not in globals()] == []


def test_readme(follow):
    video(Path("programme.mp4"), {0: take(MIRA, 4)})
    # The script would set up the environment that the tests already run in.
    follow(README, {"scripts/run": "castline"})


def test_watch_channels(follow, tmp_path):
    with feeds(tmp_path / "web", news=MIRA, sport=LEO) as url:
        follow(guide("watch-channels"), {FEEDS: url})


def test_find_a_person(follow, tmp_path):
    photos(Path("photos"), MIRA)
    with feeds(tmp_path / "web", news=MIRA, politics=MIRA) as url:
        follow(guide("find-a-person"), {FEEDS: url})
    assert Image.open(BytesIO(Path("mira.jpg").read_bytes())).size == (480, 360)


def test_airtime_report(follow):
    photos(Path("photos"), MIRA, LEO)
    video(Path("evening.mp4"), {0: take(LEO, 4), 70: take(LEO, 2), 130: take(MIRA, 6)}, length=180)
    follow(guide("airtime-report"))
    assert Path("airtime.xlsx").stat().st_size


def test_index_an_archive(follow):
    video(Path("tapes/1998/budget.mp4"), {0: take(MIRA, 5, MIRA, "Economist"), 5: take(LEO, 4)})
    video(Path("tapes/2004/election.mp4"), {0: take(MIRA, 4)})
    follow(guide("index-an-archive"))


def test_go_to_production(follow, hosts):
    video(Path("programme.mp4"), {0: take(MIRA, 4)})
    with Postgres() as postgres:
        places = {"localhost:9092": hosts, "localhost:5432": f"127.0.0.1:{postgres.port}"}
        shutil.copytree(ROOT / "deploy", "deploy", ignore=shutil.ignore_patterns("secrets", "media"))
        follow(guide("go-to-production"), places, CASTLINE_TOPIC_PREFIX=uuid.uuid4().hex)


@pytest.mark.parametrize(
    ("shown", "printed", "verdict"),
    [
        (["p1   0:05.0   12", "i0123456789abcdef"], "ifedcba9876543210\np1  1:14.2  3\n", True),
        (["news: 2 people"], "news: 3 people\n", False),
        (["from 2026-03-01 18:00"], "from 2026-03-01 19:00\n", False),
        (["one"], "one\ntwo\n", False),
        (["one", "..."], "one\ntwo\n", True),
        (["one", "one"], "one\n", False),
    ],
)
def test_only_what_varies_may_differ_from_the_page(shown, printed, verdict):
    assert agrees(shown, printed) is verdict
