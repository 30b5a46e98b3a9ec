"""The wheel, installed away from the checkout, has all that the commands need."""

import subprocess
import sys
from itertools import islice

import pytest

from castline.simulator import Broadcast
from tests.cli.command import castline, eventually, fetch, lines_of, serving
from tests.shared import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's files come before the checkout's on the path, and the dependencies are this environment's."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True)
    install = "install", "--no-deps", "--no-index", "--target", folder, *folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return {"program": folder / "bin/castline", "PYTHONPATH": str(folder)}


def test_the_wheel_holds_every_source_file(installed):
    for package in ROOT / "service/castline", ROOT / "clients/castline_dashboard":
        sources = [path for path in package.rglob("*.*") if path.suffix != ".pyc"]
        folder = installed["program"].parents[1]
        assert [path for path in sources if not (folder / path.relative_to(package.parent)).exists()] == []


def test_the_demo_serves_a_simulated_cast(installed):
    with serving("demo", **installed) as demo:
        eventually(lambda: any(cast["people"] >= 5 for cast in fetch(f"{demo.url}/v1/casts")["casts"]))
        assert fetch(f"{demo.url}/v1/casts")["simulated"]
        assert b"<title>" in fetch(demo.url)
        lead = fetch(f"{demo.url}/v1/casts/simulated-news/people")["people"][0]
        assert fetch(demo.url + lead["thumbnail"]).startswith(b"\xff\xd8")


def test_serve_keeps_what_it_acknowledged_and_refuses_a_second_writer(installed, tmp_path):
    shots = lines_of(islice(Broadcast("news", seed=1), 50)).encode()
    with serving("serve", "--data", tmp_path, **installed) as service:
        assert fetch(f"{service.url}/v1/shots", shots) == {"accepted": 50, "refused": []}
        eventually(lambda: all(each["identity"] for each in fetch(f"{service.url}/v1/casts/news/people")["people"]))
        people = fetch(f"{service.url}/v1/casts/news/people")
        assert "another Castline is writing here" in castline("serve", "--data", tmp_path, **installed).stderr
        service.kill()
        service.wait()
    with serving("serve", "--data", tmp_path, **installed) as service:
        assert fetch(f"{service.url}/v1/casts/news/people") == people
