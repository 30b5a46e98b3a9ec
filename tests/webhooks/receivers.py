"""A webhook's receiver on loopback, which checks each request with the Standard Webhooks library."""

import base64
import os
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import standardwebhooks

from tests.cli.command import eventually


class Receiver(ThreadingHTTPServer):
    """`answer` takes an event, and gives a status, or a status and headers. It may wait for `released`."""

    request_queue_size = 256

    def __init__(self, name="desk", answer=lambda event: 204, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.name, self.answer, self.requests, self.released = name, answer, [], threading.Event()
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}/alerts"
        self.secret = f"whsec_{base64.b64encode(os.urandom(32)).decode()}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()

    def table(self, more=""):
        return f'[[webhook]]\nname = "{self.name}"\nurl = "{self.url}"\nsecret = "{self.secret}"\n{more}\n'

    def hang(self, event):
        self.released.wait()
        return 204

    def ids(self):
        return [request.headers["webhook-id"] for request in self.requests]

    def wait_for(self, count):
        eventually(lambda: len(self.requests) >= count, seconds=20, pause=0.005)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        event = standardwebhooks.Webhook(self.server.secret).verify(body, dict(self.headers))
        self.server.requests.append(SimpleNamespace(event=event, headers=self.headers, at=time.time()))
        answer = self.server.answer(event)
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in ({"content-length": "0"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
