"""The one shape in which every route reports an error."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from castline.errors import CastlineError
from castline.gateway.models import NotFoundError

_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    422: "invalid",
    500: "internal",
    503: "unavailable",
}
_ROUTING_FAULTS = {
    404: "there is no such route; see /openapi.json, and write a slash in a name as %2F",
    405: "this route does not take that method; see /openapi.json",
}


class Error(BaseModel):
    code: str = Field(description="For programs: a word that stays the same in later releases.")
    message: str = Field(description="For people: the cause and the remedy.")

    @classmethod
    def of(cls, status: int, message: str) -> "Error":
        return cls(code=_CODES.get(status, "bad_request"), message=message)


class Problem(BaseModel):
    error: Error


DOCUMENTED: dict[int | str, dict[str, Any]] = {"default": {"model": Problem, "description": "An error"}}


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse(Problem(error=Error.of(status, message)).model_dump(), status, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, _ROUTING_FAULTS.get(error.status_code, error.detail), error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return problem(422, f"{fault['loc'][-1]}: {fault['msg']}; correct that parameter")

    @app.exception_handler(NotFoundError)
    async def not_found(_: Request, error: NotFoundError) -> JSONResponse:
        return problem(404, str(error))

    @app.exception_handler(CastlineError)
    async def unavailable(_: Request, error: CastlineError) -> JSONResponse:
        return problem(503, str(error))

    @app.exception_handler(Exception)
    async def failed(_: Request, __: Exception) -> JSONResponse:
        return problem(500, "Castline failed to answer; see its log")
