"""Puts the routes, the page and their guards together."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.resources import files

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from castline.archive import Archive
from castline.archive.directory.replica import Replica
from castline.gateway.footage import Cut
from castline.gateway.tokens import Tokens
from castline.gateway.web.access import Gate, reader
from castline.gateway.web.airtime import airtime_routes
from castline.gateway.web.alerts import alert_routes
from castline.gateway.web.casts import cast_routes
from castline.gateway.web.clips import clip_routes
from castline.gateway.web.corrections import correction_routes
from castline.gateway.web.desk import CatchUp, Desk
from castline.gateway.web.directory_desk import DirectoryDesk
from castline.gateway.web.downloads import download_routes
from castline.gateway.web.embedder import Embedder, PhotoReader
from castline.gateway.web.evidence import evidence_routes
from castline.gateway.web.feed import Feed, feed_routes
from castline.gateway.web.gallery import enrolling_routes, gallery_routes
from castline.gateway.web.guard import Guard
from castline.gateway.web.identities import identity_routes
from castline.gateway.web.intake import Intake, intake_routes
from castline.gateway.web.names import RouteBeforeDecoding
from castline.gateway.web.operations import Probed, StreamAges, operation_routes
from castline.gateway.web.photos import photo_routes
from castline.gateway.web.problems import DOCUMENTED, handle_errors
from castline.gateway.web.reports import report_routes
from castline.gateway.web.schedule import schedule_routes
from castline.gateway.web.search import search_routes
from castline.gateway.web.session import session_routes
from castline.gateway.web.sign_outs import IsWhole, SignOuts


def create_app(
    archive: Archive,
    intake: Intake,
    *,
    probed: Sequence[Probed] = (),
    simulated: bool = False,
    tokens: Tokens | None = None,
    photos: Callable[[], PhotoReader] | None = None,
    clips: Cut | None = None,
    catch_up: CatchUp | None = None,
    is_whole: IsWhole | None = None,
) -> FastAPI:
    """The HTTP API and the page. The probes ask all that is `probed`, and `simulated` marks the people as made up.

    Without `tokens`, whoever reaches the app may read and write. Without `photos`, faces come only as embeddings.
    Without `clips`, no video is served. An archive that may lag behind the intake needs `catch_up` and `is_whole`.
    """
    feed, desk = Feed(archive), Desk(archive, intake, catch_up)
    sign_outs = SignOuts(desk, feed.wake_all, is_whole)
    app = FastAPI(
        title="Castline",
        summary="Who is on air, since when and for how long.",
        version=version("castline"),
        docs_url=None,  # FastAPI's documentation pages load their scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        responses=DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
        lifespan=(lambda _: sign_outs.following()) if tokens else None,
    )
    directory_desk, embedder, replica = DirectoryDesk(desk), Embedder(photos), Replica(archive)
    app.state.hang_up = feed.hang_up
    for routes in (
        intake_routes(intake),
        cast_routes(archive, simulated=simulated),
        evidence_routes(archive),
        clip_routes(archive, clips),
        feed_routes(archive, feed),
        correction_routes(archive, desk),
        photo_routes(archive, desk, embedder),
        report_routes(archive),
        airtime_routes(archive),
        download_routes(archive),
        schedule_routes(archive, desk),
        identity_routes(archive, directory_desk, replica),
        enrolling_routes(archive, directory_desk, embedder),
        gallery_routes(archive, replica),
        search_routes(archive, embedder, replica),
        alert_routes(archive, desk),
    ):
        app.include_router(routes, prefix="/v1", dependencies=[Depends(reader)])
    app.include_router(session_routes(tokens, sign_outs), prefix="/v1")
    app.include_router(operation_routes(probed, StreamAges(archive)))
    _add_page(app)
    handle_errors(app)
    app.add_middleware(Gate, tokens=tokens, watch=sign_outs.watch)
    app.add_middleware(RouteBeforeDecoding)
    app.add_middleware(Guard, any_host=tokens is not None)
    return app


def _add_page(app: FastAPI) -> None:
    folder = str(files("castline_dashboard") / "static")
    app.mount("/static", StaticFiles(directory=folder))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(f"{folder}/index.html")
