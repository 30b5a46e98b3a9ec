"""Puts the routes, the page and their guards together."""

from importlib.metadata import version
from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from castline.gateway.view import View
from castline.gateway.web.casts import cast_routes
from castline.gateway.web.feed import Feed, feed_routes
from castline.gateway.web.guard import Guard
from castline.gateway.web.intake import Intake, intake_routes
from castline.gateway.web.names import RouteBeforeDecoding
from castline.gateway.web.problems import DOCUMENTED, handle_errors


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def create_app(view: View, intake: Intake, *, simulated: bool = False) -> FastAPI:
    """The HTTP API and the page. `simulated` marks the people as made up."""
    app = FastAPI(
        title="Castline",
        summary="Who is on air, since when and for how long.",
        version=version("castline"),
        docs_url=None,  # FastAPI's documentation pages load their scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        responses=DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.feed = feed = Feed(view)
    for routes in (intake_routes(intake), cast_routes(view, simulated=simulated), feed_routes(view, feed)):
        app.include_router(routes, prefix="/v1")
    app.include_router(_operations(intake))
    _add_page(app)
    handle_errors(app)
    app.add_middleware(RouteBeforeDecoding)
    app.add_middleware(Guard)
    return app


def _operations(intake: Intake) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/healthz")
    async def liveness() -> Health:
        if not intake.alive():
            raise HTTPException(503, "Castline has stopped handling shots; see its log, then restart it")
        return Health()

    @router.get("/readyz")
    async def readiness() -> Health:
        if not intake.ready():
            raise HTTPException(503, "Castline is starting or stopping; try again shortly")
        return Health()

    @router.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return router


def _add_page(app: FastAPI) -> None:
    folder = str(files("castline_dashboard") / "static")
    app.mount("/static", StaticFiles(directory=folder))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(f"{folder}/index.html")
