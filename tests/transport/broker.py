"""A broker on loopback, or the one that CASTLINE_TEST_KAFKA names."""

import os
import socket
import subprocess
from contextlib import suppress
from importlib.resources import files

from tests.cli.command import eventually

OWN_KAFKA = os.environ.get("CASTLINE_TEST_KAFKA")


class Broker:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.hosts, self._folder = OWN_KAFKA or f"127.0.0.1:{self.port}", folder

    def __enter__(self):
        if not OWN_KAFKA:
            self.start()
        return self

    def __exit__(self, *error):
        if not OWN_KAFKA:
            self.process.kill()
            self.process.wait()

    def start(self):
        command = [files("noida_db") / "noida-db", "start", "--only", "kafka", "--host", "127.0.0.1"]
        command += ["--kafka-port", str(self.port), "--data-dir", self._folder]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(self._listening)

    def stop(self):
        """Gently, since this broker loses its latest writes when it is killed."""
        self.process.terminate()
        self.process.wait()

    def _listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
