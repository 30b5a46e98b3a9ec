"""Works out the instructions for what is sent to the gallery. What cannot be used is answered at once."""

import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from castline.archive import Archive
from castline.archive.queries import identities, models
from castline.archive.queries.network import Network
from castline.errors import InvalidError
from castline.gateway.attribute_table import Row
from castline.gateway.web.embedder import Embedder, GivenFace
from castline.messages import Photo, plain_name
from castline.messages.corrections import MAX_PHOTOS, PersonName
from castline.messages.directory import Attributes, DirectoryCorrection, EnrolIdentity, SetAttributes, WatchIdentity
from castline.messages.identities import DirectoryEntry, Enrolment, label_of_identity
from castline.messages.shots import Name

_WATCHED = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0"], False)


class GalleryEntry(BaseModel, extra="forbid"):
    name: PersonName
    faces: list[GivenFace] = Field(default=[], max_length=MAX_PHOTOS)
    model: Name | None = Field(default=None, description="Of the embeddings. Needed unless all casts have the same.")
    attributes: Attributes = Field(default={})
    watch: bool = Field(default=False, description="Begin to watch them. False does not end a watch.")
    identity: Name | None = Field(default=None, description="The faces show this identity, which keeps its name.")
    force: bool = Field(default=False, description="Go by the name, whatever the faces and their model say.")


class Plan(NamedTuple):
    """What is to be done for one entry. With no instructions it is refused, for the `reason`."""

    name: str
    instructions: Sequence[DirectoryCorrection] = ()
    reason: str | None = None
    bad_faces: dict[int, str] | None = None

    def outcome(self, answers: dict[str, DirectoryEntry | str]) -> Enrolment:
        own = [answers.get(each.id) for each in self.instructions]
        entries = [each for each in own if isinstance(each, DirectoryEntry)]
        fields: dict[str, Any] = {"name": self.name, "bad_faces": self.bad_faces or {}}
        if reason := self.reason or next((each for each in own if isinstance(each, str)), None):
            return Enrolment(result="refused", reason=reason, **fields)
        if refusal := next((each for each in entries if each.refused), None):
            fields |= {"identity": refusal.other or refusal.identity, "reason": refusal.reason}
            return Enrolment(result="confirm" if refusal.refused == "confirm" else "refused", **fields)
        if len(entries) < len(own):
            return Enrolment(result="pending", **fields)
        changed = next((each.id for each in entries if each.changed), None)
        fields |= {"identity": entries[0].identity, "correction": changed}
        return Enrolment(result="changed" if changed else "unchanged", **fields)


def _signed(by: str) -> dict[str, Any]:
    return {"id": uuid.uuid4().hex, "by": by, "at": time.time()}


def enrolment(entry: GalleryEntry, by: str, embedder: Embedder, in_use: models.Models) -> Plan:
    photos: list[Photo] = []
    model, bad_faces = entry.model, {}
    for place, face in enumerate(entry.faces):
        try:
            photo, its_model = embedder.embed(face, model, alone=True, to_keep=True)
            in_use.check(its_model := in_use.chosen(its_model), len(photo.embedding), may_be_new=entry.force)
            if photos and len(photo.embedding) != len(photos[0].embedding):
                raise InvalidError("the embedding is not as long as the entry's first; embed all with one model")
        except InvalidError as error:
            bad_faces[place] = str(error)
        else:
            photos.append(photo)
            model = its_model
    if entry.faces and not photos:
        return Plan(entry.name, reason="none of the faces could be used", bad_faces=bad_faces)
    asked = entry.model_dump(exclude={"faces", "model"})
    return Plan(entry.name, [EnrolIdentity(model=model, photos=photos, **asked, **_signed(by))], bad_faces=bad_faces)


def of_table(network: Network, rows: Sequence[Row], by: str) -> Iterator[Plan]:
    """A row's `identity` counts if this site has it. Otherwise its name does."""
    namesakes = defaultdict(list)
    for identity, name in identities.names(network).items():
        namesakes[plain_name(name)].append(identity)
    for row in rows:
        known = row.identity and network.find(row.identity)
        found = [known] if known else namesakes[plain_name(row.name)]
        try:
            yield Plan(row.name or row.identity, _changes(row, found, by))
        except InvalidError as error:
            yield Plan(row.name or row.identity, reason=f"line {row.line}: {error}")


def _changes(row: Row, found: list[str], by: str) -> list[DirectoryCorrection]:
    watched = _WATCHED.get(row.watched.lower())
    if row.fault:
        raise InvalidError(row.fault)
    if not found:
        raise InvalidError("nobody in the gallery has this name; enrol them first, or correct it")
    if len(found) > 1:
        raise InvalidError("several identities have this name; give the id of one in a column `identity`")
    if row.watched and watched is None:
        raise InvalidError("`watched` is neither yes nor no; write one of them, or leave it empty")
    try:
        described = SetAttributes(identity=found[0], attributes=dict(row.attributes), **_signed(by))
    except ValidationError:
        raise InvalidError("a title takes one line of up to 100 characters, and a value 1,000; shorten it") from None
    return [described, *([] if watched is None else [WatchIdentity(identity=found[0], watched=watched, **_signed(by))])]


def reembedding(archive: Archive, identity: str, name: str | None, by: str, embedder: Embedder) -> Plan:
    """Each picture keeps its id, so that doing it again changes nothing."""
    if name is None:
        return Plan(label_of_identity(identity), reason="they are watched and have no name; name them, and try again")
    with archive.network() as network:
        pictures = identities.pictures(network, identity)
    photos, model = [], embedder.model
    for picture in pictures:
        if jpeg := archive.gallery_picture(picture):
            with suppress(InvalidError):
                face = embedder.faces_in(jpeg)[0]
                photos.append(Photo(id=picture, embedding=face.embedding, quality=face.quality))
    if not photos:
        cause = "the model finds no face in their pictures" if pictures else "no picture of them is kept"
        return Plan(name, reason=f"{cause}; enrol a photo of them, or an embedding from the new model")
    parts = [photos[first : first + MAX_PHOTOS] for first in range(0, len(photos), MAX_PHOTOS)]
    return Plan(
        name, [EnrolIdentity(name=name, identity=identity, model=model, photos=part, **_signed(by)) for part in parts]
    )
