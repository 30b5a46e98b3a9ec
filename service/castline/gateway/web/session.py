"""Trades a token for a cookie, since a page cannot put a header on an image or an event stream."""

import time

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from castline.gateway.tokens import ANYONE, SESSION_SECONDS, Caller, Role, Tokens, ticket
from castline.gateway.web.access import CHALLENGE, COOKIE, DROP_COOKIE, UNKNOWN_TOKEN, Reader
from castline.gateway.web.sign_outs import SignOuts


class SignIn(BaseModel):
    token: str = Field(repr=False, description="A token's secret.")


class Session(BaseModel):
    name: str | None = Field(description="The token's name, or null on a gateway without tokens.")
    role: Role
    casts: list[str] | None = Field(description="The only casts that the token is for, or null for all.")
    tokens: bool = Field(description="Whether this gateway asks for tokens.")


def session_routes(tokens: Tokens | None, sign_outs: SignOuts) -> APIRouter:
    router = APIRouter(prefix="/session", tags=["access"])

    def session_of(caller: Caller) -> Session:
        casts = None if caller.casts is None else sorted(caller.casts)
        return Session(name=caller.name, role=caller.role, casts=casts, tokens=tokens is not None)

    @router.get("")
    async def get_session(caller: Reader) -> Session:
        """Who is calling."""
        return session_of(caller)

    @router.post("")
    async def sign_in(body: SignIn, request: Request, response: Response) -> Session:
        """Set a cookie that stands for the token for 30 days."""
        if tokens is None:
            return session_of(ANYONE)
        secret = body.token.strip()
        if (caller := tokens.by_secret(secret)) is None:
            raise HTTPException(401, UNKNOWN_TOKEN, CHALLENGE)
        response.set_cookie(
            COOKIE,
            ticket(secret, until=int(time.time()) + SESSION_SECONDS),
            max_age=SESSION_SECONDS,
            httponly=True,
            samesite="strict",
            # Behind a proxy that ends TLS, only the browser knows the page's scheme.
            secure=request.headers.get("origin", "").startswith("https:"),
        )
        return session_of(caller)

    @router.delete("", status_code=204)
    async def sign_out(request: Request, response: Response) -> None:
        """End the cookie and every copy of it, on all gateways. After an error, the session may go on."""
        cookie = request.cookies.get(COOKIE, "")
        if tokens and (caller := tokens.by_ticket(cookie, time.time())):
            await sign_outs.end(cookie, caller)
        response.headers.update(DROP_COOKIE)

    return router
