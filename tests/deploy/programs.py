"""The outside programs that judge the deployment files. `.ci/run` installs them."""

import os
import shutil
import subprocess

import pytest


def need(program):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return shutil.which(program) or give_up(f"needs {program} on PATH; .ci/run shows where to get it")


def attempt(program, *arguments, **options):
    return subprocess.run([need(program), *map(str, arguments)], capture_output=True, text=True, **options)


def run(program, *arguments, **options):
    result = attempt(program, *arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
