"""The one shape in which every route reports an error."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from castline.errors import CastlineError, InvalidError, NotFoundError
from castline.gateway.web.parameters import query_parameters
from castline.messages.api import Error, Problem
from castline.messages.faults import Fault

_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    416: "bad_range",
    422: "invalid",
    429: "busy",
    500: "internal",
    503: "unavailable",
}
_ROUTING_FAULTS = {
    404: "there is no such route; see /openapi.json, and write a slash in a name as %2F",
    405: "this route does not take that method; see /openapi.json",
}


# Given a model, FastAPI would document an error in the media type of its route's success.
_AS_JSON = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {"default": {"description": "An error", "content": _AS_JSON}}


def error_of(status: int, message: str, code: str = "") -> Error:
    return Error(code=code or _CODES.get(status, "bad_request"), message=message)


def problem(status: int, message: str, headers: Mapping[str, str] | None = None, *, code: str = "") -> JSONResponse:
    return JSONResponse(Problem(error=error_of(status, message, code)).model_dump(), status, headers)


def _explained(request: Request, error: RequestValidationError | ValidationError) -> str:
    first = error.errors()[0]
    if isinstance(first.get("input"), bytes) and first["loc"] == ("body",):
        return "the body is not marked as JSON; send it with `Content-Type: application/json`"
    if isinstance(error, RequestValidationError) and first["type"] == "json_invalid":
        return f"the body is not JSON, from character {first['loc'][-1]}; correct it there"
    fault, whole = Fault.of(first), "the request"
    match fault.path:
        case ("query", name, *_) if first["type"] == "extra_forbidden":
            fault = Fault((name,), "there is no such parameter", f"choose from {', '.join(query_parameters(request))}")
        case ("query" | "path" | "header", *path):
            fault = fault._replace(path=tuple(path[:1]))  # What follows is a place among its repeats.
        case ("body", *path):
            fault, whole = fault._replace(path=tuple(_as_sent(path, getattr(error, "body", None)))), "the body"
    sentence = f"{fault.place or whole}: {fault.cause}; {fault.remedy or 'correct that and ask again'}"
    return sentence.encode(errors="replace").decode()


def _as_sent(path: list[int | str], body: object) -> list[int | str]:
    """The validator puts a correction's action before its field, though the body has no such level."""
    return path[1:] if isinstance(body, dict) and path[:1] == [body.get("action")] else path


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, ValueError | RecursionError):  # FastAPI could not read the body.
            return problem(400, "the body is not UTF-8, is nested too deeply or has a huge number; send plain JSON")
        return problem(error.status_code, _ROUTING_FAULTS.get(error.status_code, error.detail), error.headers)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(ValidationError)
    async def invalid(request: Request, error: RequestValidationError | ValidationError) -> JSONResponse:
        return problem(422, _explained(request, error))

    @app.exception_handler(InvalidError)
    async def unmet(_: Request, error: InvalidError) -> JSONResponse:
        return problem(422, str(error))

    @app.exception_handler(NotFoundError)
    async def not_found(_: Request, error: NotFoundError) -> JSONResponse:
        return problem(404, str(error))

    @app.exception_handler(CastlineError)
    async def unavailable(_: Request, error: CastlineError) -> JSONResponse:
        return problem(503, str(error))

    @app.exception_handler(Exception)
    async def failed(_: Request, __: Exception) -> JSONResponse:
        return problem(500, "Castline failed to answer; see its log")
