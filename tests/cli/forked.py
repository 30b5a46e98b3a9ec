"""Runs `castline` as a real process, forked from one with the imports done, which spares seconds at each start."""

import multiprocessing
import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.cli.command import eventually

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["pytest", "castline.cli.main", "castline.runtime.roles", "alembic.command", "psycopg"])


def _run(arguments, variables, out, err, prepare):
    from castline.cli.main import main

    for descriptor, path in (1, out), (2, err):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    os.environ.update(variables)
    sys.argv = ["castline", *arguments]
    if prepare:
        prepare()
    main()


class Forked:
    def __init__(self, folder, *arguments, prepare=None, **variables):
        """`prepare` is a module's function that runs in the new process first."""
        self._out, self._err = (Path(tempfile.mkdtemp(dir=folder)) / name for name in ("out", "err"))
        self._out.touch()
        self._err.touch()
        options = [*map(str, arguments)], variables, self._out, self._err, prepare
        self._process = _CONTEXT.Process(target=_run, args=options)
        self._process.start()
        self.pid = self._process.pid

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def running(self):
        return self._process.is_alive()

    @property
    def url(self):
        def printed():
            assert self.running, self.stderr
            return re.search(r"http://\S+ ", self.stdout)

        return eventually(printed).group().strip()

    def wait(self, seconds=120):
        self._process.join(seconds)
        assert not self.running, self.stderr
        return self._process.exitcode

    def signal(self, number):
        if self.running:
            with suppress(ProcessLookupError):  # The fork server reaps a process before it tells us.
                os.kill(self.pid, number)

    def stop(self):
        self.signal(signal.SIGTERM)
        assert self.wait() == 0, self.stderr

    def kill(self):
        self.signal(signal.SIGKILL)
        self.wait()
