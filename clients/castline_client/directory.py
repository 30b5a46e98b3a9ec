"""A gateway's identities, gallery and alerts, which are about all its casts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from castline.messages.api import MAX_PAGE
from castline.messages.identities import (
    MAX_ENTRIES,
    Acknowledged,
    Alert,
    Alerts,
    CastAppearance,
    CastAppearances,
    DirectoryEntry,
    DirectoryTrail,
    Doubt,
    Doubts,
    Enrolment,
    Enrolments,
    Identities,
    Identity,
    IdentitySelection,
    Reembedded,
    SearchedFace,
    SearchedFaces,
)
from castline_client.expecting import Seen, expecting
from castline_client.faces import Face, given
from castline_client.http import Http

M = TypeVar("M", bound=BaseModel)

PHOTOS_AT_ONCE, PHOTO_CHARACTERS_AT_ONCE = 25, 8 * 2**20
"""A request is sent once it holds so many photos, or so much of them."""


class DirectoryClient:
    """A `query` is the route's own parameters, such as `start`, `end`, `cast`, `unread`, `offset` or `limit`."""

    def __init__(self, http: Http, by: str | None) -> None:
        self._http, self._by = http, by

    def identities(self, **query: Any) -> list[Identity]:
        """All pages in one."""
        if unknown := query.keys() - (filters := IdentitySelection.model_fields).keys():
            raise TypeError(f"there is no filter {min(unknown)!r}; choose from {', '.join(filters)}")
        found: dict[str, Identity] = {}
        offset: int | None = 0
        while offset is not None:
            page = self._get(Identities, "identities", limit=MAX_PAGE, offset=offset, **query)
            found |= {identity.id: identity for identity in page.identities}
            offset = page.next_offset
        return list(found.values())

    def identity(self, identity: str) -> Identity:
        return self._get(Identity, _route(identity))

    def appearances(self, identity: str, **query: Any) -> list[CastAppearance]:
        return self._get(CastAppearances, f"{_route(identity)}/appearances", **query).appearances

    def doubts(self, identity: str) -> list[Doubt]:
        return self._get(Doubts, f"{_route(identity)}/doubts").doubts

    def trail(self, **query: Any) -> list[DirectoryEntry]:
        return self._get(DirectoryTrail, "corrections", **query).corrections

    def search(self, face: Face, model: str | None = None, *, near_misses: bool = False) -> list[SearchedFace]:
        """A result for each face in the photo."""
        return self._post(SearchedFaces, "search", model=model, near_misses=near_misses, **given(face)).faces

    def alerts(self, **query: Any) -> list[Alert]:
        return self._get(Alerts, "alerts", **query).alerts

    def acknowledge(self, alerts: Sequence[str]) -> int:
        """Returns how many of them were unread."""
        return self._post(Acknowledged, "alerts/acknowledge", alerts=alerts, by=self._by).acknowledged if alerts else 0

    def name(self, identity: str, name: str | None, *, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="name", identity=identity, name=name)

    def watch(self, identity: str, *, watched: bool = True, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="watch", identity=identity, watched=watched)

    def set_attributes(
        self, identity: str, attributes: Mapping[str, str | None], *, expect: Seen = ()
    ) -> DirectoryEntry:
        return self._correct(expect, action="attributes", identity=identity, attributes=dict(attributes))

    def link(self, identity: str, cast: str, person: str, *, force: bool = False, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="link", identity=identity, cast=cast, person=person, force=force)

    def merge(self, identity: str, into: str, *, force: bool = False, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="link", identity=into, other=identity, force=force)

    def unlink(self, identity: str, cast: str, person: str, *, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="unlink", identity=identity, cast=cast, person=person)

    def remove_photo(self, identity: str, photo: str, *, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="remove_photo", identity=identity, photo=photo)

    def erase(self, identity: str, *, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="erase", identity=identity)

    def undo(self, correction: str, *, expect: Seen = ()) -> DirectoryEntry:
        return self._correct(expect, action="undo", correction=correction)

    def enrol(self, name: str, faces: Sequence[Face] = (), **options: Any) -> Enrolment:
        """Look at its `result`. The options are `model`, `attributes`, `watch`, `identity` and `force`."""
        [outcome] = self.enrol_all([{"name": name, "faces": faces} | options])
        return outcome

    def enrol_all(self, entries: Iterable[Mapping[str, Any]]) -> Iterator[Enrolment]:
        """Each entry has the arguments of `enrol`. They are sent as the results are asked for."""
        batch, sizes = [], list[int]()
        for entry in entries:
            batch.append({**entry, "faces": (faces := list(map(given, entry.get("faces", ()))))})
            sizes += (len(face["photo"]) for face in faces if "photo" in face)
            if len(batch) == MAX_ENTRIES or len(sizes) >= PHOTOS_AT_ONCE or sum(sizes) >= PHOTO_CHARACTERS_AT_ONCE:
                yield from self._post(Enrolments, "gallery", entries=batch, by=self._by).entries
                batch, sizes = [], []
        if batch:
            yield from self._post(Enrolments, "gallery", entries=batch, by=self._by).entries

    def import_attributes(self, table: bytes) -> list[Enrolment]:
        """From the bytes of a CSV file. Each row gets a result."""
        signed = {"by": self._by} if self._by else {}
        response = self._http.request("POST", "/v1/gallery/attributes", content=table, params=signed)
        return Enrolments.model_validate_json(response.content).entries

    def export(self) -> Iterator[bytes]:
        """The gallery's ZIP file, in parts."""
        return self._http.chunks("/v1/gallery.zip")

    def reembed(self) -> Iterator[Reembedded]:
        """Embed the kept pictures with the gateway's model, a page at a time."""
        yield (page := self._post(Reembedded, "gallery/reembed", by=self._by))
        while page.next_after:
            yield (page := self._post(Reembedded, "gallery/reembed", by=self._by, after=page.next_after))

    def _get(self, answer: type[M], route: str, **query: Any) -> M:
        return answer.model_validate_json(self._http.get(f"/v1/{route}", **query).content)

    def _post(self, answer: type[M], route: str, **request: Any) -> M:
        return answer.model_validate_json(self._http.request("POST", f"/v1/{route}", json=request).content)

    def _correct(self, seen: Seen, **request: Any) -> DirectoryEntry:
        request |= {"by": self._by} | expecting(seen)
        return DirectoryEntry.model_validate_json(self._http.correct("/v1/corrections", request))


def _route(identity: str) -> str:
    return f"identities/{quote(identity, safe='')}"
