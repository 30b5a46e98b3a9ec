"""The layers are in pyproject.toml, and `scripts/test` has import-linter check them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared import ROOT


@pytest.mark.parametrize(
    ("module", "line"),
    [("castline/cast/engine.py", "import castline.cli"), ("castline_client/cast.py", "from castline import gateway")],
)
def test_an_import_against_the_layers_would_be_noticed(tmp_path, module, line):
    for package in "service/castline", "clients/castline_client":
        shutil.copytree(ROOT / package, tmp_path / Path(package).name, ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / module).open("a") as file:
        file.write(f"{line}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--config", ROOT / "pyproject.toml", "--no-cache"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True)
    assert result.returncode == 1
    assert "BROKEN" in result.stdout
    assert module.removesuffix(".py").replace("/", ".") in result.stdout
