"""The routes that show what the worker saw: frames, boxes and each feed's latest picture."""

from typing import Annotated, TypeVar
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Response

from castline.archive import Archive, frames
from castline.archive.queries import evidence, printed
from castline.errors import NotFoundError
from castline.gateway.web.names import PathName
from castline.messages.api import MAX_CLIP_SECONDS, Appearance, Boxes, Cast, Stretch
from castline.messages.media import Names
from castline.messages.shots import MAX_SECONDS

A = TypeVar("A", bound=Appearance)

MIN_CLIP_SECONDS = 1


class Jpeg(Response):
    media_type = "image/jpeg"


def with_clip(archive: Archive, cast: str, appearance: A) -> A:
    clip = clip_url(archive, cast, appearance.stream, appearance.start, appearance.end)
    return appearance.model_copy(update={"clip": clip})


def clip_url(archive: Archive, cast: str, stream: str, start: float, end: float) -> str | None:
    """The media store knows where video is at hand, and the tables do not."""
    end = round(start + min(max(end - start, MIN_CLIP_SECONDS), MAX_CLIP_SECONDS), 3)
    if not archive.videos.may_have(Names.of(cast, stream), start, end):
        return None
    return _url(cast, "clip", stream=stream, start=start, end=end)


def with_pictures(archive: Archive, cast: Cast) -> Cast:
    streams = [
        stream.model_copy(update={"picture": _url(cast.name, "picture", stream=stream.name)})
        if archive.videos.has_latest(Names.of(cast.name, stream.name))
        else stream
        for stream in cast.streams
    ]
    return cast.model_copy(update={"streams": streams})


def _url(cast: str, route: str, **query: object) -> str:
    return f"/v1/casts/{quote(cast, safe='')}/{route}?{urlencode(query, quote_via=quote)}"


def evidence_routes(archive: Archive) -> APIRouter:
    router = APIRouter(prefix="/casts", tags=["evidence"])

    @router.get("/{cast}/frame", response_class=Jpeg)
    def get_frame(
        cast: PathName,
        track: str,
        box: Annotated[bool, Query(description="Draw the box.")] = True,
        time: Annotated[
            float | None, Query(ge=-MAX_SECONDS, le=MAX_SECONDS, description="Which of the track's frames.")
        ] = None,
    ) -> Jpeg:
        with archive.reading(cast) as reading:
            name, place = evidence.frame(reading, track) if time is None else printed.frame(reading, track, time)
        if (jpeg := archive.media.get(name)) and (shown := frames.outlined(jpeg, place) if box else jpeg):
            return Jpeg(shown)
        raise NotFoundError(
            f"the frame of track {track!r} is not in the media store, or is damaged; "
            "see that the workers and the gateways have the same --media"
        )

    @router.get("/{cast}/boxes")
    def list_boxes(cast: PathName, query: Annotated[Stretch, Query()]) -> Boxes:
        """Where each person was in the picture, for as long as their faces are kept."""
        with archive.reading(cast) as reading:
            return evidence.boxes(reading, query)

    @router.get("/{cast}/picture", response_class=Jpeg)
    def get_latest_picture(cast: PathName, stream: str) -> Jpeg:
        """A feed's, renewed every 5 s."""
        if jpeg := archive.media.get(Names.of(cast, stream).latest):
            return Jpeg(jpeg)
        raise NotFoundError(f"stream {stream!r} has no recent picture; only a live feed has one, so check its worker")

    return router
