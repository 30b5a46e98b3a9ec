"""The source of release 8e942bd, taken from git, to run beside today's."""

import os
import subprocess

from tests.shared import ROOT

RELEASE = "8e942bd"


def is_in_history():
    return subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True).returncode == 0


def unpacked(folder):
    """Returns the folder that holds its `castline` package."""
    archive = subprocess.run(["git", "archive", RELEASE, "service"], cwd=ROOT, check=True, capture_output=True)
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    return folder / "service"


def importing_from(service):
    """The environment of a Python process that takes `castline` from that folder, and runs on one core."""
    return os.environ | {"PYTHONPATH": str(service), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
