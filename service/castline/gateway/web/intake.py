"""Takes shots in over HTTP."""

import asyncio
import io
from collections.abc import Sequence
from itertools import islice
from typing import Protocol, runtime_checkable

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse
from prometheus_client import Counter
from starlette.requests import ClientDisconnect

from castline.gateway.web.access import MAX_BODY_BYTES, Writer
from castline.gateway.web.problems import error_of
from castline.messages import Shot, Submission, numbered_lines, parse_shots
from castline.messages.api import Problem, Receipt, RefusedLine

MAX_LINES = 50_000

_LINES = Counter("castline_gateway_lines", "Lines posted to /v1/shots.", ["result"])
_BODY = {
    "required": True,
    "description": f"One shot a line, of any content type; at most {MAX_BODY_BYTES >> 20} MiB and {MAX_LINES} lines.",
    "content": {kind: {"schema": {"type": "string"}} for kind in ("application/x-ndjson", "text/plain")},
}


class Intake(Protocol):
    """Where the gateway hands over what it is sent."""

    async def submit(self, messages: Sequence[Submission]) -> Sequence[str | None]:
        """Return, once the messages are durable, None for each or the reason that it was refused.

        Raise `CastlineError` if they cannot be stored.
        """


@runtime_checkable
class Erasing(Protocol):
    """An intake whose store may finish an erasure some time after it has committed it."""

    def is_erasing(self) -> bool: ...


class Rejection(Receipt, Problem):
    """No line was accepted."""


def intake_routes(intake: Intake) -> APIRouter:
    router = APIRouter(tags=["shots"])

    @router.post(
        "/shots", response_model=Receipt, responses={422: {"model": Rejection}}, openapi_extra={"requestBody": _BODY}
    )
    async def send_shots(request: Request, caller: Writer) -> Receipt | JSONResponse:
        """Store shots. The good lines count, whatever is wrong with the others."""
        shots, reasons = await asyncio.to_thread(_parse, io.BytesIO(await body_of(request)))
        for line in [line for line, shot in shots.items() if not caller.may_read(shot.cast_name)]:
            reasons[line] = f"this token is not for cast {shots.pop(line).cast_name!r}; use another token"
        verdicts = await intake.submit(list(shots.values())) if shots else []
        reasons |= {line: reason for line, reason in zip(shots, verdicts, strict=True) if reason is not None}
        refused = [RefusedLine(line=line, reason=reasons[line]) for line in sorted(reasons)]
        accepted = len(shots.keys() - reasons.keys())
        _LINES.labels("accepted").inc(accepted)
        _LINES.labels("refused").inc(len(refused))
        if accepted:
            return Receipt(accepted=accepted, refused=refused)
        cause = f"line {refused[0].line}: {refused[0].reason}" if refused else "the body is empty; send one shot a line"
        return JSONResponse(Rejection(error=error_of(422, cause), accepted=0, refused=refused).model_dump(), 422)

    return router


async def body_of(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short; send it again") from None


def _parse(body: io.BytesIO) -> tuple[dict[int, Shot], dict[int, str]]:
    """The shots, and the reasons for which other lines are none, each by line number."""
    lines = list(islice(numbered_lines(body), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise HTTPException(413, f"the body has over {MAX_LINES:,} lines; send it in several requests")
    return parse_shots(lines)
