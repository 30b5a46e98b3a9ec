import csv
import json
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from castline.cli.main import app
from castline.errors import CastlineError
from castline.messages import parse_update
from castline.runtime.local import stored_updates
from castline.transport.kafka.formats import update_records
from tests.clustering.shots import ADA, BEN, shot, track
from tests.transport.sites import KafkaSite

NEWS = [{"id": f"n{n}", "features": [0, n / 10], "tags": ["News"]} for n in range(8)]
SPORT = [{"id": f"s{n}", "features": [5, n / 10], "tags": ["Sport", "Live"]} for n in range(8)]
TABLE = [[f"n{n}", "g1", "News"] for n in range(8)] + [[f"s{n}", "g2", "Live;Sport"] for n in range(8)]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*lines):
    Path("in.jsonl").write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))


def run(command, **variables):
    result = CliRunner().invoke(app, command, env=variables, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def table():
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["segment", "group", "tags"]
    return rows


def test_segments_are_grouped_and_their_tags_cleaned():
    noisy = [{"tags": None}, {"tags": [" NEWS", "Live"]}, {"tags": ["news", ""], "channel": 4}]
    save(*(line | change for line, change in zip(NEWS, noisy, strict=False)), *NEWS[3:], *SPORT)
    result = run("group in.jsonl", CASTLINE_GROUPS="2", CASTLINE_OUT="out.csv")
    assert table() == TABLE
    assert result.stdout.splitlines()[:2] == ["g1: segments 8; tags News", "g2: segments 8; tags Live, Sport"]
    assert not result.stderr


def test_size_bounds_hold():
    save(*NEWS[:4], *SPORT)
    run("group in.jsonl --groups 2 --out out.csv --max-size 6")
    assert sorted(group for _, group, _ in table()) == ["g1"] * 6 + ["g2"] * 6


def test_cells_stay_text_and_tags_stay_apart():
    save(*({"id": name, "features": [1], "tags": ["=SUM(A1;A2)"]} for name in ("@a", 7, "b,c")))
    run("group in.jsonl --groups 1 --out out.csv")
    assert table() == [[name, "g1", "'=SUM(A1,A2)"] for name in ("'@a", "7", "b,c")]


def test_bad_lines_are_reported_and_the_others_count():
    bad = {
        '{"id": "x", "features": [1, 2, 3]}': "has 3 features, where most lines have 2",
        '{"id": "x", "features": [1, NaN]}': "features[1]: it is NaN or infinite",
        '{"id": "x", "features": [1, 2], "tags": "a;b"}': "tags: it is not a list; give a list",
        '{"features": [1, 2]}': "id: it is missing",
        "id,features": "the line: it is not JSON",
    }
    save(*bad, *NEWS, *SPORT, NEWS[0])
    errors = run("group in.jsonl --groups 2 --out out.csv").stderr
    assert table() == TABLE
    for number, problem in [*enumerate(bad.values(), 1), (22, "repeats the id 'n0' of line 6")]:
        assert f"in.jsonl:{number}: {problem}" in errors


@pytest.mark.parametrize(
    ("lines", "arguments", "problem"),
    [
        (NEWS, "in.jsonl --min-size 5", "in.jsonl: 8 items cannot make 2 groups of at least 5"),
        ([line | {"tags": [" "]} for line in NEWS], "in.jsonl", "no segment has tags"),
        ([], "in.jsonl", "no line holds a valid segment"),
        (NEWS + SPORT + NEWS, "in.jsonl", "in.jsonl:21: over the limit"),
        (NEWS, "in.jsonl --out in.jsonl", "this is the file of segments"),
        (NEWS, "in.jsonl --out out.json", "does not write .json files"),
        (NEWS, "in.jsonl --out absent/out.csv", "No such file"),
        (NEWS, "", "give a file of segments"),
    ],
)
def test_what_cannot_be_done_is_explained(lines, arguments, problem, monkeypatch):
    monkeypatch.setattr("castline.segments.reading.MAX_SEGMENTS", 20)
    save(*lines)
    with pytest.raises(CastlineError, match=problem):
        run(f"group --groups 2 --out out.csv {arguments}")
    assert not Path("out.csv").exists()


PROGRAMMES = [(ADA, "News") if slot // 3 % 2 == 0 else (BEN, "Sport") for slot in range(12)]
SCHEDULE = [[f"news@{slot * 10}", f"g{slot // 3 % 2 + 1}", tag] for slot, (_, tag) in enumerate(PROGRAMMES)]


def store_two_casts():
    shots = [
        shot(track(f"t{slot}", slot * 10, face, 10), tags=[] if slot in (1, 4) else [tag])
        for slot, (face, tag) in enumerate(PROGRAMMES)
    ]
    save(*shots, shot(track("other", 0), stream="other"))
    run("replay in.jsonl --data data")


def test_a_stored_cast_is_cut_and_its_programmes_recur():
    store_two_casts()
    command = "group --data data --groups 2 --out out.csv --segment-seconds 10"
    assert "g1: segments 6; tags News; people p1" in run(f"{command} --cast news").stdout
    assert table() == SCHEDULE
    for option, problem in {"": "'news' and 'other'; give --cast", "--cast film": "no cast named 'film'"}.items():
        with pytest.raises(CastlineError, match=problem):
            run(f"{command} {option}")


def test_a_cast_in_kafka_gives_the_same_table(hosts, tmp_path):
    store_two_casts()
    with closing(KafkaSite(tmp_path, hosts, partitions=1)) as site:
        site.write("history", 0, [update_records(parse_update(line))[1] for line in stored_updates(Path("data"))])
        run(f"group {' '.join(site.arguments)} --cast news --groups 2 --out out.csv --segment-seconds 10")
    assert table() == SCHEDULE
