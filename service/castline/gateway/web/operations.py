"""The probes and the metrics, which every role serves."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, Protocol

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel

from castline.archive import Archive
from castline.errors import AwayError
from castline.gateway.web.problems import handle_errors
from castline.messages.api import Problem
from castline.messages.media import Names

MAX_STREAM_SERIES, STREAM_SERIES_SECONDS = 2000, 86_400


class Probed(Protocol):
    def alive(self) -> bool:
        """False when only a restart will help."""

    def ready(self) -> bool:
        """False until the stored state is restored. A part may say why in an attribute `obstacle`."""


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class StreamAges(Collector):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def collect(self) -> Iterator[Metric]:
        ages = GaugeMetricFamily(
            "castline_stream_last_shot_age_seconds", "Time since a stream's latest shot.", labels=["cast", "stream"]
        )
        with suppress(AwayError):  # The other metrics say that the database is away.
            for cast, stream, age in self._archive.silences(STREAM_SERIES_SECONDS, MAX_STREAM_SERIES):
                if not self._archive.endings.ended_at(Names.of(cast, stream), self._archive.clock() - age):
                    ages.add_metric([cast, stream], age)
        yield ages


def probe_app(probed: Sequence[Probed]) -> FastAPI:
    """The app of a role that has no gateway."""
    app = FastAPI(openapi_url=None)
    app.state.hang_up = lambda: None
    app.include_router(operation_routes(probed))
    handle_errors(app)
    return app


def operation_routes(probed: Sequence[Probed], *collectors: Collector) -> APIRouter:
    router, registry = APIRouter(tags=["operations"]), CollectorRegistry()
    for collector in REGISTRY, *collectors:
        registry.register(collector)

    @router.get("/healthz", responses={503: {"model": Problem}})
    async def liveness() -> Health:
        if not all(part.alive() for part in probed):
            raise HTTPException(503, "Castline has stopped handling shots; see its log, then restart it")
        return Health()

    @router.get("/readyz", responses={503: {"model": Problem}})
    async def readiness() -> Health:
        if unready := [part for part in probed if not part.ready()]:
            # Anyone may ask, so the answer names no host or cast.
            cause = getattr(unready[0], "obstacle", "Castline is starting, stopping, or cannot restore a cast")
            raise HTTPException(503, f"{cause}; see its log")
        return Health()

    @router.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router
