"""A load balancer that ends TLS. Like nginx by default, it puts its upstream's name in `Host` and adds no header."""

import ssl
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import trustme

_OF_ONE_HOP = {"connection", "host", "keep-alive", "transfer-encoding"}


class _Relay(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(OSError, HTTPException):  # A browser hangs up whenever it likes.
            super().handle()

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection(next(self.server.upstreams), timeout=30)) as upstream:
            upstream.request(self.command, self.path, body or None, dict(_passed_on(self.headers)))
            with upstream.getresponse() as answer:
                self.send_response_only(answer.status)
                for name, value in _passed_on(answer.headers):
                    self.send_header(name, value)
                self.end_headers()
                while part := answer.read1():
                    self.wfile.write(part)

    do_GET = do_POST = do_DELETE = relay  # noqa: N815


def _passed_on(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _OF_ONE_HOP]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def tls_proxy(urls):
    """Yields its own URL. It gives each request to the next of the `urls`."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with _Server(("127.0.0.1", 0), _Relay) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.upstreams = cycle([url.removeprefix("http://") for url in urls])
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
