"""The gallery as a ZIP file, which unpacks to a folder that `castline enrol` takes."""

import json
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from castline.archive import Archive
from castline.archive.directory.replica import Replica
from castline.archive.queries import identities
from castline.gateway import attribute_table
from castline.gateway.downloads.outbox import Outbox
from castline.likeness.evidence import QUALITY
from castline.messages.identities import EXPORTED_ATTRIBUTES, EXPORTED_EMBEDDINGS, Identity, IdentitySelection

IDENTITIES_AT_ONCE = 500

_NO_FILE_NAME = re.compile(r'[/\\:*?"<>|%\x7f]|^\.|[. ]$')


def exported(archive: Archive, replica: Replica) -> Iterator[bytes]:
    everyone = list(_gallery(archive))
    with zipfile.ZipFile(outbox := Outbox(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(EXPORTED_ATTRIBUTES, attribute_table.written(everyone))
        with file.open(EXPORTED_EMBEDDINGS, "w", force_zip64=True) as lines:
            for first in range(0, len(everyone), IDENTITIES_AT_ONCE):
                lines.write("".join(_lines(everyone[first : first + IDENTITIES_AT_ONCE], replica)).encode())
                yield outbox.taken()
        for identity in everyone:
            folder = _NO_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", identity.label)
            for photo in identity.photos:
                if jpeg := archive.gallery_picture(photo.id):
                    file.writestr(f"{folder}/{photo.id}.jpg", jpeg, zipfile.ZIP_STORED)
                    yield outbox.taken()
    yield outbox.taken()


def _gallery(archive: Archive) -> Iterator[Identity]:
    with archive.network() as network:
        ids = identities.ranked(network, IdentitySelection(gallery=True, order="name"))
    for first in range(0, len(ids), IDENTITIES_AT_ONCE):
        with archive.network() as network:
            found = identities.described(network, ids[first : first + IDENTITIES_AT_ONCE]).values()
        yield from (identity.model_copy(update={"people": []}) for identity in found)


def _lines(some: list[Identity], replica: Replica) -> Iterator[str]:
    """The faces that have no picture, and the names that have no face."""
    with replica.current() as directory:
        faces = {identity.id: directory.photos(identity.id) for identity in some}
    for identity in some:
        pictured = {photo.id for photo in identity.photos if photo.url}
        entries: list[dict[str, Any]] = [] if identity.photos else [{"embedding": None}]
        for face in faces[identity.id]:
            if face.photo not in pictured and face.evidence is not None:
                direction = face.evidence[0, :QUALITY].astype(float)
                unit = (direction / np.linalg.norm(direction)).round(6)
                entries.append({"model": face.model, "embedding": unit.tolist()})
        yield from (json.dumps({"name": identity.name} | entry, ensure_ascii=False) + "\n" for entry in entries)
