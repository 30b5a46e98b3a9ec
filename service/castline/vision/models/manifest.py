"""`pack.toml`: the files of a model pack, and the input that its embedder wants."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from castline.errors import CastlineError
from castline.messages.faults import Fault
from castline.messages.shots import Name

Positive = Annotated[float, Field(gt=0)]


class _Table(BaseModel):
    # A misspelt key must not pass for a default: the embeddings would be poor, and nothing would say why.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelFile(_Table):
    file: Name
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]


class DetectorSpec(ModelFile):
    kind: Literal["yunet"]


class EmbedderSpec(ModelFile):
    channels: Literal["rgb", "bgr"] = "rgb"
    mean: tuple[float, float, float] = (0, 0, 0)
    std: tuple[Positive, Positive, Positive] = (1, 1, 1)

    @field_validator("mean", "std", mode="before")
    @classmethod
    def _one_for_all_channels(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value] * 3


class Manifest(_Table):
    v: Literal[1] = 1
    name: Name
    detector: DetectorSpec
    embedder: EmbedderSpec


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; make it a readable file") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CastlineError(f"{path}: not valid TOML in UTF-8 ({error}); correct the file") from error
    except ValidationError as error:
        fault = Fault.of(error.errors()[0])
        raise CastlineError(f"{path}: {fault.place}: {fault.cause}; {fault.remedy or 'correct that entry'}") from error
