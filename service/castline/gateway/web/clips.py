"""The route that gives a stretch of a stream as an MP4."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from castline.archive import Archive
from castline.gateway.footage import Cut, find_footage
from castline.gateway.web.exports import Exports
from castline.gateway.web.names import PathName
from castline.gateway.web.ranges import asks_for_more, ranged
from castline.messages.api import Stretch


class Mp4(Response):
    media_type = "video/mp4"


class ClipQuery(Stretch, frozen=True):
    download: bool = Field(default=False, description="Have a browser save it as a file.")


def clip_routes(archive: Archive, cut: Cut | None) -> APIRouter:
    router, exports = APIRouter(prefix="/casts", tags=["evidence"]), Exports()

    @router.get("/{cast}/clip", response_class=Mp4, responses={206: {"description": "The range that was asked for"}})
    async def get_clip(cast: PathName, query: Annotated[ClipQuery, Query()], request: Request) -> Response:
        """H.264 and AAC, whose time 0 is `start`."""
        footage = await asyncio.to_thread(find_footage, archive, cast, query, cut)
        stretch = cast, query.stream, query.start, query.end
        # A recording may have grown since a player got the first bytes, and the rest must fit those.
        clip = exports.kept(stretch) if asks_for_more(request) else None
        clip = clip or await exports.made(stretch, footage, request)
        saved = {"Content-Disposition": f'attachment; filename="{_file_name(query)}"'} if query.download else {}
        return ranged(request, clip.content, clip.tag, {"Content-Type": Mp4.media_type, **saved})

    return router


def _file_name(stretch: Stretch) -> str:
    stream = re.sub(r"[^A-Za-z0-9]+", "-", stretch.stream)[:80].strip("-") or "clip"
    return f"{stream}_{stretch.start:.0f}-{stretch.end:.0f}.mp4"
