"""A large cast that release 8e942bd stored goes on under today's engine. It kept most of these people in its graph."""

import subprocess
import sys

import msgspec
import pytest

from castline.cast import Engine, Settings
from tests import release
from tests.cast.studio import Studio, tuning
from tests.cli.command import lines_of

PEOPLE = [f"person {number}" for number in range(1500)]
STORE = """
import sys, msgspec
from castline.cast import Engine
from castline.messages import parse_shot
engine = Engine("cast")
for line in sys.stdin:
    engine.handle(parse_shot(line))
sys.stdout.buffer.write(msgspec.msgpack.encode([engine.checkpoint(), engine.assignments()]))
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    if not release.is_in_history():
        pytest.skip(f"this clone lacks commit {release.RELEASE}")
    studio = Studio(dimension=256, noise=0.4)
    shots = lines_of(studio.shot(name) for name in PEOPLE).encode()
    environment = release.importing_from(release.unpacked(tmp_path_factory.mktemp("release")))
    done = subprocess.run([sys.executable, "-Pc", STORE], input=shots, env=environment, check=True, capture_output=True)
    return studio, *msgspec.msgpack.decode(done.stdout)


@pytest.mark.parametrize("exact_people", [4096, 256])
def test_everyone_keeps_their_id_and_is_known_again(stored, exact_people):
    studio, records, before = stored
    engine = Engine("cast", Settings(tuning=tuning(search__exact_people=exact_people)), records)
    assert engine.assignments() == before
    assert engine.headcount == len(PEOPLE)
    returning = [studio.shot(name) for name in PEOPLE[::3]]
    for shot in returning:
        engine.handle(shot)
    now = engine.assignments()
    assert [now[shot.tracks[0].id] for shot in returning] == list(before.values())[::3]
