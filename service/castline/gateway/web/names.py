"""Lets a name in a path hold any character, a slash included."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Path
from pydantic import AfterValidator
from starlette.types import ASGIApp, Receive, Scope, Send

PathName = Annotated[str, Path(description="Percent-encoded, with `%2F` for a slash."), AfterValidator(unquote)]


class RouteBeforeDecoding:
    """ASGI servers decode a path before it is routed, which turns `%2F` into a separator. `PathName` decodes later."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["path"] = scope["raw_path"].decode("latin-1")
        await self._app(scope, receive, send)
