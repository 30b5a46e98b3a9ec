"""Keeps other web pages in the same browser from reading faces or changing anything."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from castline.gateway.web.problems import problem

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, *, any_host: bool) -> None:
        """`any_host` is safe with tokens: a browser sends no cookie of ours to a name that was pointed here."""
        self._app = app
        self._any_host = any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(scope, any_host=self._any_host) if scope["type"] == "http" else None
        await (problem(403, objection) if objection else self._app)(scope, receive, send_guarded)


def _objection(scope: Scope, *, any_host: bool) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "localhost").lower()
    if not any_host and _can_be_rebound(host):
        return f"the host {host!r} is not served without tokens; use localhost or 127.0.0.1, or give --tokens FILE"
    follows_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    if _is_cross_origin(headers, host) and not follows_link:
        return "a page of another origin may not use Castline; send the request from a program"
    return None


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach an address to listen on."""
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _can_be_rebound(host: str) -> bool:
    """Whether a Host header holds a DNS name, which its owner could point at this machine."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name != "localhost" and _address(name) is None


def _is_cross_origin(headers: Headers, host: str) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].lower().partition("://")[2] != host


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None
