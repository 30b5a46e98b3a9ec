"""Senders of live video on loopback."""

import re
import socket
import struct
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from email.message import Message
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.deploy.programs import need
from tests.vision.variants import TS_PACKET

LOGIN = "anchor:hunter2"
_BASIC = f"Basic {b64encode(LOGIN.encode()).decode()}"


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def ffmpeg_sending(clip, muxer, target):
    """Play the clip in a loop, at real time."""
    command = [need("ffmpeg"), "-nostdin", "-v", "quiet", "-re", "-stream_loop", "-1", "-i", clip, "-c", "copy"]
    with subprocess.Popen([*command, "-f", *muxer.split(), target], stdout=subprocess.PIPE) as sender:
        try:
            yield sender
        finally:
            sender.kill()


@contextmanager
def _running(server):
    server.daemon_threads, server.done = True, threading.Event()
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.done.set()
            server.shutdown()


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != _BASIC:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="studio"')
            self.end_headers()
        elif self.path.endswith("whole.ts"):
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            self.send_response(206)
            self.end_headers()
            self.wfile.write(Path(self.translate_path(self.path)).read_bytes()[first : last + 1])
        else:
            with suppress(ConnectionError):
                super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def web_server(folder):
    """Yield the folder's URL, with the login that it wants. Only `whole.ts` is served in ranges."""
    with _running(ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder))) as server:
        yield f"http://{LOGIN}@127.0.0.1:{server.server_port}"


class Request(NamedTuple):
    name: str
    headers: Message
    time: float


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, urlsplit(self.path).path.lstrip("/")
        site.requests.append(Request(name, self.headers, time.monotonic()))
        status, headers, body = self.answer(site, name)
        with suppress(ConnectionError):
            self.send_response(status)
            for header in ({"Content-Length": len(body)} | headers).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def answer(self, site, name):
        if any(self.headers[header] != value for header, value in site.wants.items()):
            return 403, {}, b""
        match next(site.script.get(name, iter([])), None):
            case int(status):
                return status, {}, b""
            case str(location):
                return 302, {"Location": location}, b""
            case bytes(body):
                return 200, {}, body
            case tuple(answer):
                return answer
        if not (site.folder / name).is_file():
            return 404, {}, b""
        body = (site.folder / name).read_bytes()
        if site.knows_ranges and (asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")):
            return 206, {}, body[int(asked[1]) : int(asked[2]) + 1]
        return 200, {}, body

    def log_message(self, *_):
        pass


@contextmanager
def web_site(folder, script=None, wants=None, knows_ranges=True):
    """Serves a folder at `url` to those who send the headers that it `wants`, and keeps the `requests`.

    `script` has, by path, the answers to give before the file itself: a status, a URL to redirect to, a body, or a
    tuple of status, headers and body.
    """
    with _running(ThreadingHTTPServer(("127.0.0.1", 0), _Site)) as site:
        site.folder, site.wants, site.knows_ranges, site.requests = folder, wants or {}, knows_ranges, []
        site.script = {name: iter(answers) for name, answers in (script or {}).items()}
        site.url = f"http://127.0.0.1:{site.server_port}"
        yield site


class _Camera(StreamRequestHandler):
    """Enough of RTSP to play a transport stream over the same connection. FFmpeg's program cannot serve it."""

    def handle(self):
        with suppress(ConnectionError):
            while request := self.rfile.readline().decode().split():
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                headers = dict(line.split(": ", 1) for line in lines)
                if self.answer(request[0], headers):
                    self.play()

    def answer(self, method, headers):
        self.server.agents.append(headers.get("User-Agent"))
        allowed = headers.get("Authorization") == _BASIC
        body = "v=0\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n" if allowed and method == "DESCRIBE" else ""
        lines = [
            f"RTSP/1.0 {'200 OK' if allowed else '401 Unauthorized'}",
            f"CSeq: {headers['CSeq']}",
            "Session: 1",
            "Transport: RTP/AVP/TCP;unicast;interleaved=0-1" if allowed else 'WWW-Authenticate: Basic realm="studio"',
            f"Content-Length: {len(body)}",
        ]
        self.wfile.write("\r\n".join([*lines, "", body]).encode())
        return allowed and method == "PLAY"

    def play(self):
        with ffmpeg_sending(self.server.clip, "mpegts", "-") as sender:
            for number, payload in enumerate(iter(lambda: sender.stdout.read(7 * TS_PACKET), b"")):
                header = struct.pack("!BBHII", 0x80, 33, number % 2**16, int(time.monotonic() * 90_000) % 2**32, 1)
                self.wfile.write(struct.pack("!cBH", b"$", 0, len(header + payload)) + header + payload)


@contextmanager
def rtsp_camera(clip, agents=None):
    """Each request's User-Agent is added to `agents`."""
    with _running(ThreadingTCPServer(("127.0.0.1", 0), _Camera)) as server:
        server.clip, server.agents = clip, [] if agents is None else agents
        yield f"rtsp://{LOGIN}@127.0.0.1:{server.server_address[1]}/camera"


class _Scripted(StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError, StopIteration):
            for step in next(self.server.connections):
                self.wfile.write(step) if isinstance(step, bytes) else self.server.done.wait(step)


@contextmanager
def tcp_sender(*connections):
    """Each connection follows the next script: bytes to send, and seconds to keep silent. Later ones are closed."""
    with _running(ThreadingTCPServer(("127.0.0.1", 0), _Scripted)) as server:
        server.connections = iter(connections)
        yield f"tcp://{LOGIN}@127.0.0.1:{server.server_address[1]}"
