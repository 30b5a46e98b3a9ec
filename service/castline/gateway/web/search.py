"""The route that searches all casts and the gallery for the faces in a photo."""

from fastapi import APIRouter
from pydantic import Field

from castline.archive import Archive
from castline.archive.directory.replica import Replica
from castline.archive.queries import identities, models
from castline.directory import Member
from castline.gateway.web.access import Reader
from castline.gateway.web.embedder import Embedder, GivenFace
from castline.likeness.evidence import of_face, of_track
from castline.messages.identities import IdentityMatch, SearchedFace, SearchedFaces
from castline.messages.shots import Name
from castline.tuning import Tuning

MAX_FACES = 50
"""Of a crowd, the largest so many are looked for."""
CLEAR = Tuning().quality.good


class NetworkSearchRequest(GivenFace):
    model: Name | None = Field(default=None, description="Of the embedding. Needed unless all casts have the same.")
    limit: int = Field(default=6, ge=1, le=20, description="For each face.")
    near_misses: bool = False


def search_routes(archive: Archive, embedder: Embedder, replica: Replica) -> APIRouter:
    router = APIRouter(tags=["find and watch"])

    @router.post("/search")
    def search_everywhere(request: NetworkSearchRequest, caller: Reader) -> SearchedFaces:
        """Each face in a photo gets a result. Nothing of the request is stored."""
        with archive.network(caller.casts) as network:
            in_use = models.in_use(network)
        boxes: list[tuple[float, float, float, float] | None]
        if request.embedding:
            model, rows, boxes = in_use.chosen(request.model), [of_face(request.embedding, CLEAR)], [None]
            in_use.check(model, len(request.embedding))
        else:
            faces, model = embedder.faces_in(request.photo or b"", request.model)[:MAX_FACES], embedder.model
            rows, boxes = list(map(of_track, faces)), [face.boxes[0][1:] for face in faces]
            in_use.check(model, len(faces[0].embedding))

        def is_visible(member: Member) -> bool:
            return caller.may_read(member.cast)

        with replica.current() as directory:
            visible = None if caller.casts is None else is_visible
            found = [directory.search(model, row[None], request.limit, visible) for row in rows]
        found = [[each for each in candidates if each.is_match or request.near_misses] for candidates in found]
        with archive.network(caller.casts) as network:
            known = identities.described(network, [each.identity for candidates in found for each in candidates])
        results = []
        for box, candidates in zip(boxes, found, strict=True):
            kinds: dict[bool, list[IdentityMatch]] = {True: [], False: []}
            for each in candidates:
                if identity := known.get(each.identity):
                    kinds[each.is_match].append(IdentityMatch(identity=identity, confidence=round(each.chance, 3)))
            results.append(SearchedFace(box=box, matches=kinds[True], near_misses=kinds[False]))
        return SearchedFaces(faces=results)

    return router
