import asyncio
import re
import subprocess
import sys

import pytest

from castline_client import ApiError, Client
from tests.cli.command import castline
from tests.gateway.service import broadcast
from tests.shared import ROOT

EXAMPLES = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference/client.md").read_text(), re.DOTALL))


def test_the_manuals_examples_run(embedded, on_kafka, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CASTLINE_URL", embedded.serve().url)
    exec(EXAMPLES, names := {})
    on_kafka.send(names["shots"])
    on_kafka.serve()
    asyncio.run(names["watch_the_cast"](on_kafka.connection))
    printed = capsys.readouterr().out
    of_the_cast = r"100 \[\]\n(Person .*\n)+on air: .*\nAda Example\n.+\n"
    across_casts = r"changed \{\}\n(.+ news [\d.]+\n){3}Airtime from 0:00:00 to 0:02:00.*\n"
    assert re.fullmatch(of_the_cast + across_casts + r"\d+ people\n", printed), printed
    assert all((tmp_path / name).stat().st_size for name in ("airtime.xlsx", "appearances.parquet"))


def test_it_imports_none_of_the_service():
    unwanted = {"av", "cv2", "onnxruntime", "PIL", "torch", "aiokafka", "fastapi", "sqlalchemy"}
    check = f"import sys, castline_client; print(*{unwanted} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, check=True).stdout.strip() == b""


def test_refusals_are_numbered_across_batches_and_a_stopped_gateway_is_an_error(embedded, monkeypatch):
    monkeypatch.setattr("castline_client.client.BATCH_BYTES", 1)
    process, shots = embedded.serve(), broadcast(4)
    shots[2] = shots[2].model_copy(update={"model": "another"})
    with Client(process.url) as client:
        receipt = client.send(shots)
        assert (receipt.accepted, [each.line for each in receipt.refused]) == (3, [3])
        process.stop()
        with pytest.raises(ApiError, match="cannot reach Castline"):
            client.casts()


def test_the_report_command_gives_the_same_from_a_gateway_and_from_its_folder(embedded, tmp_path):
    process = embedded.serve()
    with Client(process.url) as client:
        client.send(broadcast(30))
        client.cast("news").name("p1", "Zoë")
        assert [person.id for person in client.cast("news").people(q=" ZOE").people] == ["p1"]
        expected = client.cast("news").report_csv(start=5)
    assert "Zoë" in expected
    assert embedded.run("report", "news", "--start", "0:05", "--out", tmp_path / "folder.csv").wait() == 0
    assert (tmp_path / "folder.csv").read_bytes().decode() == expected
    captions = castline("report", "news", "--url", process.url, "--format", "VTT")
    assert "<v Zoë>Zoë</v>" in captions.stdout
    backwards = embedded.run("report", "news", "--start", "2026-03-01T18:00Z", "--end", 5)
    assert backwards.wait() == 1
    assert "ends before it starts" in backwards.stderr
