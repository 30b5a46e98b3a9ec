"""Finds a model pack's files and checks them against their hashes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from castline.errors import CastlineError
from castline.vision.models import hub
from castline.vision.models.manifest import Manifest, ModelFile, read_manifest


@dataclass(frozen=True)
class Model:
    """An ONNX file whose hash was checked. It is held in memory, so what runs is what was checked."""

    path: Path
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Pack:
    """A face detector and an embedder of aligned faces, from `load_pack`."""

    manifest: Manifest
    detector: Model
    embedder: Model

    @property
    def name(self) -> str:
        return self.manifest.name


def load_pack(folder: Path | None = None) -> Pack:
    """Load the pack in `folder`, or with None the default pack from Hugging Face."""
    if folder is None:
        return _load(hub.SFACE, hub.fetch)
    return _load(_manifest_of(folder), folder.joinpath)


def fetch_pack(folder: Path) -> Pack:
    """Put the default pack in `folder`, and check it there. Files that are right already are kept."""
    if (folder / "pack.toml").exists():
        raise CastlineError(f"{folder}: holds another pack, with a pack.toml; fetch into another folder")
    for spec in hub.SFACE.detector, hub.SFACE.embedder:
        try:
            _checked(folder / spec.file, spec)
        except CastlineError:
            _write(folder / spec.file, _checked(hub.fetch(spec.file), spec).content)
    return load_pack(folder)


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; name a folder that can be written") from error


def _manifest_of(folder: Path) -> Manifest:
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise CastlineError(f"{folder}: {error.strerror}; give the folder that holds a model pack") from error
    if "pack.toml" in names:
        return read_manifest(folder / "pack.toml")
    if missing := sorted(hub.REPOSITORIES.keys() - names):
        raise CastlineError(
            f"{folder}: has no pack.toml, and lacks the default pack's {' and '.join(missing)}. "
            f"Add a pack.toml, or put these two files in the folder:\n{hub.addresses()}"
        )
    return hub.SFACE


def _load(manifest: Manifest, locate: Callable[[str], Path]) -> Pack:
    detector, embedder = (_checked(locate(spec.file), spec) for spec in (manifest.detector, manifest.embedder))
    return Pack(manifest, detector, embedder)


def _checked(path: Path, spec: ModelFile) -> Model:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; the pack needs this model, so put it there") from error
    if (found := hashlib.sha256(content).hexdigest()) != spec.sha256:
        raise CastlineError(
            f"{path}: its SHA-256 is {found}, but the pack wants {spec.sha256}. "
            f"The file is damaged or is another model; delete {path.resolve()} and fetch it again"
        )
    return Model(path, content)
