"""The benchmarks take too long to run here, so this catches one that a rename has broken."""

import subprocess
import sys

from tests.shared import ROOT


def test_every_benchmark_imports():
    names = [f"tests.benchmarks.{path.stem}" for path in (ROOT / "tests" / "benchmarks").glob("[a-z]*.py")]
    # In a process of its own, so that their libraries do not stay loaded for the other tests.
    result = subprocess.run([sys.executable, "-c", f"import {', '.join(names)}"], cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
