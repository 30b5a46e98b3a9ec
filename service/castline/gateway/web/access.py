"""Decides who is calling, and what they may do."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import APIKeyCookie, HTTPBearer
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from castline.errors import CastlineError
from castline.gateway.tokens import ANYONE, Caller, Tokens
from castline.gateway.web.parameters import refuse_repeats
from castline.gateway.web.problems import problem

COOKIE = "castline_session"
CHALLENGE = {"WWW-Authenticate": "Bearer"}
DROP_COOKIE = {"Set-Cookie": f"{COOKIE}=; Max-Age=0; Path=/; HttpOnly; SameSite=strict"}
UNKNOWN_TOKEN = "this gateway does not know that token; check it against the gateway's file of tokens"
MAX_BODY_BYTES = 32 * 2**20
MAX_SCHEDULE_BYTES = 128 * 2**20
"""A guide to hundreds of channels is tens of megabytes even in gzip."""
MAX_SIGN_IN_BYTES = 4096
"""Anyone may try to sign in, so that body must be small."""

_BEARER = HTTPBearer(scheme_name="token", description="Needed if the gateway was given tokens.", auto_error=False)
_SESSION = APIKeyCookie(name=COOKIE, scheme_name="session", description="From POST /v1/session.", auto_error=False)

HasEnded = Callable[[], bool]
"""Whether the caller's session has ended by now."""
Watch = Callable[[str, Caller], Awaitable[HasEnded]]


class Gate:
    """Turns strangers away from all of /v1, before a route is chosen or a body is read, and limits the bodies."""

    def __init__(self, app: ASGIApp, tokens: Tokens | None, watch: Watch) -> None:
        self._app = app
        self._tokens = tokens
        self._watch = watch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        path = scope.get("path", "")
        if path == "/v1/session" and scope["method"] != "GET":
            receive = _limited(scope, receive, MAX_SIGN_IN_BYTES)
        elif path.startswith("/v1/"):
            limit = MAX_SCHEDULE_BYTES if path == "/v1/schedule" else MAX_BODY_BYTES
            request, receive = Request(scope), _limited(scope, receive, limit)
            try:
                request.state.caller, request.state.has_ended = await self._identified(request)
            except HTTPException as refusal:
                app = problem(refusal.status_code, refusal.detail, refusal.headers)
            except CastlineError:  # Its words would name the database to someone who may have signed out.
                app = problem(503, "this gateway cannot check sessions until it has read its archive; ask again later")
        await app(scope, receive, send)

    async def _identified(self, request: Request) -> tuple[Caller, HasEnded]:
        if self._tokens is None:
            return ANYONE, lambda: False
        refusal = "this gateway needs a token; sign in, or send one as `Authorization: Bearer TOKEN`"
        if bearer := await _BEARER(request):
            if caller := self._tokens.by_secret(bearer.credentials):
                return caller, lambda: False
            refusal = UNKNOWN_TOKEN
        elif ticket := await _SESSION(request):
            refusal = "the session has ended; sign in again"
            if caller := self._tokens.by_ticket(ticket, time.time()):
                if not (has_ended := await self._watch(ticket, caller))():
                    return caller, has_ended
                # The page may leave when its event stream ends, before the sign-out's own answer has come.
                raise HTTPException(401, refusal, CHALLENGE | DROP_COOKIE)
        raise HTTPException(401, refusal, CHALLENGE)


def _limited(scope: Scope, receive: Receive, limit: int) -> Receive:
    size, too_large = 0, HTTPException(413, f"the body is over {limit:,} bytes; send less at a time")

    async def limited() -> Message:
        nonlocal size
        if int(Request(scope).headers.get("content-length", 0)) > limit:
            raise too_large
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return limited


async def reader(
    request: Request, _bearer: Annotated[object, Security(_BEARER)], _session: Annotated[object, Security(_SESSION)]
) -> Caller:
    """Every route depends on it. The two schemes are named for the sake of /openapi.json. The gate has checked them."""
    caller: Caller = request.state.caller
    if "cast" in request.path_params and not caller.may_read(unquote(request.path_params["cast"])):
        # The same answer whether or not the cast exists.
        raise HTTPException(403, "this token is not for that cast; choose one from /v1/casts, or use another token")
    refuse_repeats(request)
    return caller


Reader = Annotated[Caller, Depends(reader)]
"""The caller, who may read the route's `{cast}` if it has one."""


async def _writer(caller: Reader) -> Caller:
    if caller.role != "write":
        raise HTTPException(403, "this token may only read; use one with the write role")
    return caller


Writer = Annotated[Caller, Depends(_writer)]
"""The caller, who may change the route's `{cast}` if it has one."""


async def _of_all_casts(caller: Reader) -> Caller:
    if caller.casts is not None:
        raise HTTPException(403, "this is about every cast, and the token is for some; use one without `casts`")
    return caller


async def _writer_of_all_casts(caller: Writer) -> Caller:
    return await _of_all_casts(caller)


NetworkReader = Annotated[Caller, Depends(_of_all_casts)]
NetworkWriter = Annotated[Caller, Depends(_writer_of_all_casts)]
