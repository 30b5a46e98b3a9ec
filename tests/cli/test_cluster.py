import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from castline.cli.cluster import Method, cluster
from tests.clustering.shots import BEN, shot, track
from tests.shared import FAMILIES, score, streams, truth_of

SHOTS = [shot(track("a1", 0), track("b1", 0, BEN)), shot(track("a2", 1), track("b2", 1, BEN))]
TABLE = "track,person\na1,p1\nb1,p2\na2,p1\nb2,p2\n"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*lines):
    Path("shots.jsonl").write_text(
        "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    )


def run(*arguments, **variables):
    command = [Path(sys.executable).with_name("castline"), "cluster", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)


def table_of(*shots, **options):
    save(*shots)
    cluster(Path("shots.jsonl"), Path("out.csv"), **options)
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_bad_lines_are_reported_and_the_good_ones_count():
    bad = [shot(track("x", 5, (0, 0, 0))), shot(track("y", 5), model="other"), shot(track("z", 5, (1, 0)))]
    save(SHOTS[0], "{not json", "", *bad, SHOTS[1], SHOTS[0])
    result = run("shots.jsonl", "--out", "out.csv")
    assert result.returncode == 0
    assert [line.split(": ")[0] for line in result.stderr.splitlines()] == [f"shots.jsonl:{n}" for n in (2, 4, 5, 6)]
    assert Path("out.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("lines", "arguments", "cause"),
    [
        (SHOTS, ["absent.jsonl", "--out", "out.csv"], "absent.jsonl: No such file"),
        (["[]"], ["shots.jsonl", "--out", "out.csv"], "no line holds a valid shot"),
        (SHOTS, ["shots.jsonl", "--out", "absent/out.csv"], "absent/out.csv: No such file"),
        (SHOTS, ["shots.jsonl", "--out", "out.XLSX"], "does not write .xlsx files; end the name with .csv"),
        (SHOTS, ["shots.jsonl", "--out", "shots.jsonl"], "this is the file of shots"),
        (
            [*SHOTS, shot(must_link=[("a1", "a2")], cannot_link=[("a1", "a2")])],
            ["shots.jsonl", "--out", "out.csv"],
            "tracks 'a1' and 'a2'",
        ),
    ],
)
def test_a_failure_is_explained_and_writes_nothing(lines, arguments, cause):
    save(*lines)
    result = run(*arguments)
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert [path.name for path in Path().iterdir()] == ["shots.jsonl"]


@pytest.mark.parametrize(
    ("flags", "variables", "people"),
    [
        (["--clusters", "1"], {}, 2),
        (["--clusters", "1", "--no-cannot-link"], {}, 1),
        (["--clusters", "4"], {}, 3),
        (["--clusters", "4", "--no-must-link"], {}, 4),
        (["--clusters", "4", "--method", "finch"], {}, 4),
        ([], {"CASTLINE_CLUSTERS": "1", "CASTLINE_METHOD": "FINCH"}, 1),
    ],
)
def test_the_settings_turn_links_off(flags, variables, people):
    save(*SHOTS, shot(must_link=[("a1", "a2")]))
    assert run("shots.jsonl", "--out", "out.csv", *flags, **variables).stdout.endswith(f"tracks 4, people {people}\n")


@pytest.mark.parametrize(("count", "note"), [(1, "made 2 clusters, not 1: a cannot-link"), (9, "4 clusters, not 9")])
def test_a_count_that_cannot_be_reached_is_reported(count, note, capsys):
    assert len(table_of(*SHOTS, clusters=count)) == 5
    assert note in capsys.readouterr().err


def test_a_file_saved_on_windows_reads_the_same():
    Path("shots.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, SHOTS)).encode("utf-8-sig"))
    cluster(Path("shots.jsonl"), Path("out.csv"))
    assert Path("out.csv").read_text() == TABLE


def test_a_recording_without_faces_gives_an_empty_table(capsys):
    assert table_of(shot()) == [["track", "person"]]
    assert "no shot holds a face" in capsys.readouterr().err


def test_casts_share_neither_people_nor_track_ids_nor_models():
    sport = shot(track("a1", 0, (1, 0)), stream="sport", model="other")
    assert table_of(SHOTS[0], sport, shot(track("a2", 0), stream="news-2", cast="news"), clusters=2) == [
        ["track", "person", "cast"],
        ["a1", "p1", "news"],
        ["b1", "p2", "news"],
        ["a2", "p1", "news"],
        ["a1", "p3", "sport"],
    ]


def test_ids_are_written_as_they_are_unless_a_spreadsheet_would_run_them():
    plain, formulas = ['a,"b"', "Zoë", " t 1", "-5", "'t", "a=b"], ["=1+1", "'=1+1", "@SUM(A1)", "-5+A1", " +x"]
    rows = table_of(shot(*(track(name, time) for time, name in enumerate(plain + formulas))))
    assert [name for name, _ in rows[1:]] == plain + [f"'{name}" for name in formulas]


@pytest.mark.usefixtures("shared")
def test_with_the_true_count_c1c_has_a_higher_mean_nmi_than_finch_and_no_violations():
    def figures(stream, method):
        with truth_of(stream).open() as truth:
            people = len({row["label"] for row in csv.DictReader(truth)})
        cluster(stream, Path("out.csv"), method, people)
        return score(stream, Path("out.csv"))

    paths = [stream for family in FAMILIES for stream in streams(family)]
    c1c, finch = ([figures(stream, method) for stream in paths] for method in (Method.C1C, Method.FINCH))
    assert np.mean([run["nmi"] for run in c1c]) > np.mean([run["nmi"] for run in finch])
    assert {(run["violations"], run["found"], run["clusters"] - run["people"]) for run in c1c} == {(0, 1, 0)}
