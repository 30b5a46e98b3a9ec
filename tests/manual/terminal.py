"""Types a page's commands into a shell as a reader would, and compares what they print with what the page shows."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.cli.command import CASTLINE
from tests.cli.forked import Forked
from tests.manual.pages import Command
from tests.transport.broker import free_ports

PATIENCE = 90
VARYING = (
    r"\bi[0-9a-f]{16}\b",  # an identity's id
    r"\b20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ",  # the time of a live event
    r"\b\d+:\d\d(?::\d\d)?(?:\.\d+)?(?=[ ,]|$)(?<![ T]\d\d:\d\d)",  # a duration
    r'\b\d+\.\d+\b|(?<=":)\d+\b',  # seconds or a confidence, which jq may print as a whole number
    r"(?<=  )\d+$",  # a count of appearances
)
"""What depends on the run or on the footage. All else must be printed as the page shows it."""


def _steady(line):
    return " ".join(re.sub("|".join(VARYING), "~", line.rstrip()).split())


def agrees(shown, printed):
    """Lines may come in any order, as those of two channels do. A line `...` stands for any others."""
    left = [_steady(line) for line in printed.splitlines() if line.strip()]
    for line in (_steady(line) for line in shown if line.strip() not in ("", "...")):
        if line not in left:
            return False
        left.remove(line)
    return "..." in shown or not left


def _serves(command):
    words = command.parts[0]
    return words[0] == "castline" and words[1] in ("demo", "serve", "watch") and "--no-serve" not in words


class _InShell:
    """A command line that needs bash, with the manners of a `Forked`."""

    stderr = ""

    def __init__(self, folder, text, **variables):
        self._output = Path(tempfile.mkdtemp(dir=folder)) / "out"
        with self._output.open("w") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            line = ["bash", "-e", "-o", "pipefail", "-c", text]
            self._process = subprocess.Popen(line, env=os.environ | variables, start_new_session=True, **streams)

    @property
    def stdout(self):
        return self._output.read_text()

    @property
    def running(self):
        return self._process.poll() is None

    def wait(self, seconds=120):
        return self._process.wait(seconds)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self.wait()


class Terminal:
    """Works in the current folder. `stand_ins` has what to put in place of each address or path that a page shows."""

    def __init__(self, stand_ins, **variables):
        ports = {str(8080 + number): str(port) for number, port in enumerate(free_ports(5))}
        self.url, self._services = f"http://127.0.0.1:{ports['8080']}", []
        self._stand_ins = stand_ins | ports | {"Client()": f"Client({self.url!r})"}
        self._variables = {"PATH": f"{CASTLINE.parent}:{os.environ['PATH']}", "HF_HUB_OFFLINE": "1", "TZ": "UTC"}
        self._variables |= {"no_proxy": "127.0.0.1", "COLUMNS": "120", "URL": self.url, **variables}

    def close(self):
        for service in self._services:
            service.kill()

    def localised(self, text):
        return re.sub("|".join(map(re.escape, self._stand_ins)), lambda found: self._stand_ins[found[0]], text)

    def checked(self, text):
        """Localised, and sure to reach nothing but the test's own servers."""
        text = self.localised(text)
        hosts = re.findall(r"\w://(?:[^/@\s]*@)?([\w.:-]+)", text)
        ours = " ".join(self._stand_ins.values())
        assert all(re.fullmatch(r"127\.0\.0\.1:\d+", host) and host.partition(":")[2] in ours for host in hosts), text
        return text

    def enter(self, command):
        """Returns what it printed, unless it goes on running."""
        command = command._replace(text=self.checked(command.text))
        if command.program == "export":
            names = [word.partition("=")[0] for word in command.parts[0][1:]]
            values = self._run(Command(f"{command.text}\nprintenv {' '.join(names)}", None))
            self._variables |= dict(zip(names, values.splitlines(), strict=True))
        elif command.program == "^C":
            self._services[-1].signal(signal.SIGINT)
            assert self._services[-1].wait() == 0, self._services[-1].stderr
            self._services.pop()
        elif _serves(command):
            self._services.append(service := self._start(command))
            wanted = [*(command.shown or ()), "..."]
            self._until(command, lambda: (_printed(service) and self._agrees(wanted, service), service))
        else:
            return self._run(command)
        return None

    def _run(self, command):
        def attempt():
            job = self._start(command)
            try:
                return job.wait() == 0 and (command.shown is None or self._agrees(command.shown, job)), job
            finally:
                job.kill()

        return self._until(command, attempt)

    def _agrees(self, shown, job):
        return agrees([self.localised(line) for line in shown], _printed(job))

    def _until(self, command, attempt):
        """A running service gets time to catch up, as it does while the reader reads."""
        deadline = time.monotonic() + PATIENCE
        while True:
            is_right, job = attempt()
            for each in job, *self._services:
                assert "Traceback" not in _printed(each), _printed(each)
            for service in self._services:
                assert service.running, _printed(service)
            if is_right:
                return _printed(job)
            assert self._services, f"$ {command.text}\n{_printed(job)}"
            assert time.monotonic() < deadline, f"$ {command.text}\n{_printed(job)}"
            time.sleep(0.2)

    def _start(self, command):
        text, variables = command.text.removesuffix("&"), dict(self._variables)
        # The defaults lead to port 8080, which is not the test's.
        if _serves(command):
            variables["CASTLINE_PORT"] = self._stand_ins["8080"]
        elif "--data" not in text:
            variables["CASTLINE_URL"] = self.url
        if text.startswith("castline ") and not set(text) & set("$|<>*"):
            return Forked(Path.cwd(), *command.parts[0][1:], **variables)
        return _InShell(Path.cwd(), text, **variables)


def _printed(job):
    return job.stdout + job.stderr
