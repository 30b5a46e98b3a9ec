"""Runs the installed `castline` command as a user would."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

CASTLINE = Path(sys.executable).with_name("castline")


def castline(*arguments, program=CASTLINE, **variables):
    command = [program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)
    assert "Traceback" not in result.stderr, result.stderr
    return result


@contextmanager
def serving(*arguments, program=CASTLINE, **variables):
    """Yield the running process, with its `url`. It must stop cleanly on SIGTERM unless the test has ended it."""
    command = [program, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            process.url = re.search(r"http://\S+", process.stdout.readline()).group()
            yield process
            if process.poll() is None:
                process.terminate()
                assert process.wait(30) == 0
        finally:
            process.kill()


def fetch(url, body=None):
    with urlopen(url, body, timeout=60) as response:
        return json.load(response) if "json" in response.headers["content-type"] else response.read()


def eventually(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return result


def lines_of(shots):
    return "".join(f"{shot.to_json()}\n" for shot in shots)
