"""Senders of live video on loopback."""

import socket
import struct
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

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
def rtsp_camera(clip):
    with _running(ThreadingTCPServer(("127.0.0.1", 0), _Camera)) as server:
        server.clip = clip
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
