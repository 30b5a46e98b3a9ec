"""Keeps other web pages in the same browser from reading faces or sending shots."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from castline.gateway.web.problems import problem

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(scope) if scope["type"] == "http" else None
        await (problem(403, objection) if objection else self._app)(scope, receive, send_guarded)


def _objection(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "localhost").lower()
    reached_at = _address((scope.get("server") or [""])[0])
    if reached_at and reached_at.is_loopback and _can_be_rebound(host):
        return f"the host {host!r} is not served on loopback; use localhost or 127.0.0.1, also in a proxy's Host header"
    if scope["method"] not in ("GET", "HEAD") and _is_cross_origin(headers, host):
        return "a page of another origin may not write to Castline; send the request from a program"
    return None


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
