import json
from itertools import islice

import pytest

from castline.simulator import Broadcast
from tests.cli.command import castline, lines_of

SHOTS = list(islice(Broadcast("news", seed=1, avatars=False), 400))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shots.jsonl").write_text(lines_of(SHOTS))


@pytest.fixture
def unbroken(tmp_path):
    result = castline("replay", "shots.jsonl", "--events", "whole.jsonl")
    assert (result.returncode, result.stderr) == (0, "")
    assert "screen time" in result.stdout
    return (tmp_path / "whole.jsonl").read_text()


def test_bad_lines_are_reported_and_the_good_ones_count(tmp_path, unbroken):
    shot = json.loads(next(shot for shot in SHOTS[200:] if shot.tracks).to_json())
    changes = {"embedding": [float("nan"), 1]}, {"embedding": [0, 0]}, {"embedding": [1, 2]}, {"end": -1}
    bad = [shot | {"tracks": [shot["tracks"][0] | change]} for change in changes] + [shot | {"model": "other"}]
    lines = "".join(f"{line}\n" for line in ["{oops", *map(json.dumps, bad)])
    (tmp_path / "mixed.jsonl").write_text(lines_of(SHOTS[:100]) + lines + lines_of(SHOTS[100:]))
    result = castline("replay", "mixed.jsonl", CASTLINE_EVENTS="events.jsonl")
    assert result.returncode == 0
    assert [line.split(": ")[0] for line in result.stderr.splitlines()] == [f"mixed.jsonl:{n}" for n in range(101, 107)]
    assert (tmp_path / "events.jsonl").read_text() == unbroken


def test_with_a_data_folder_it_resumes_and_counts_nothing_twice(tmp_path, unbroken):
    (tmp_path / "half.jsonl").write_text(lines_of(SHOTS[:250]))
    castline("replay", "half.jsonl", "--data", "data", "--events", "first.jsonl")
    castline("replay", "shots.jsonl", "--data", "data", "--events", "second.jsonl")
    assert castline("events", "--data", "data").stdout == unbroken
    assert (tmp_path / "first.jsonl").read_text() + (tmp_path / "second.jsonl").read_text() == unbroken


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("replay absent.jsonl", "absent.jsonl: No such file"),
        ("replay /dev/null", "no line holds a shot"),
        ("replay shots.jsonl --events shots.jsonl", "already uses that file"),
        ("replay shots.jsonl --events absent/events.jsonl", "absent/events.jsonl: No such file"),
        ("replay shots.jsonl --data shots.jsonl", "a folder that can be written"),
        ("replay shots.jsonl --strictness 2", "from 0 to 1"),
        ("events --data .", "holds no castline.db"),
    ],
)
def test_a_mistake_gets_a_message(tmp_path, arguments, message):
    result = castline(*arguments.split())
    assert result.returncode == 1
    assert message in result.stderr
    assert (tmp_path / "shots.jsonl").read_text() == lines_of(SHOTS)
