"""A file is sent in the wrong time zone, and then in the right one."""

import shlex

from typer.testing import CliRunner

from castline.cli.main import app
from tests.schedule.sending import with_kinds

EVENING = "18:00,18:30,News,", "18:39,18:41,,advert", "18:30,19:30,Debate,"


def test_the_receipt_gives_the_command_that_removes_what_is_left(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(
            app, ["schedule", *arguments, "--data", str(tmp_path / "data")], catch_exceptions=False
        )

    def send(zone, *rows):
        dated = (f"BBC One,2026-07-01 {row.replace(',', ',2026-07-01 ', 1)}" for row in rows)
        (file := tmp_path / "evening.csv").write_text(with_kinds(*dated))
        return [line.partition("castline schedule ")[2] for line in run(str(file), "--zone", zone).stderr.splitlines()]

    assert not any(send("Europe/London", *EVENING))
    [removal] = filter(None, send("Europe/Paris", *EVENING))
    run(*shlex.split(removal))
    listed = run("--list", "--zone", "Europe/Paris").stdout.splitlines()[1:]
    assert [line.split(",")[1][11:16] for line in listed] == ["18:00", "18:30", "18:39"]
    assert not any(send("Europe/Paris", "20:00,20:30,News,", "20:30,21:00,Quiz,", "21:00,23:00,Film,"))
