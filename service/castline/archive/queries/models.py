"""Tells which face models the casts use, since faces of another could match nobody."""

from typing import NamedTuple

from castline.archive.queries.network import Network
from castline.errors import InvalidError


class Models(NamedTuple):
    dimensions: dict[str, set[int]]
    """Of the embeddings that have come, by model."""

    def chosen(self, model: str | None) -> str:
        if model is None and len(self.dimensions) != 1:
            raise InvalidError("say which `model` the embeddings come from, as the shots name it")
        return model or next(iter(self.dimensions))

    def check(self, model: str, dimension: int, *, may_be_new: bool = False) -> None:
        if self.dimensions and model not in self.dimensions and not may_be_new:
            raise InvalidError(
                f"the face comes from model {model!r}, and the casts' from {' and '.join(map(repr, self.dimensions))}, "
                "so it could match nobody; use the same --models as the workers"
            )
        if (known := self.dimensions.get(model)) and dimension not in known:
            raise InvalidError(f"model {model!r} gives embeddings of dimension {min(known)}, not {dimension}; check it")


def in_use(network: Network) -> Models:
    dimensions: dict[str, set[int]] = {}
    for reading in network.casts.values():
        if reading.model:
            dimensions.setdefault(reading.model, set()).update(filter(None, [reading.dimension]))
    return Models(dimensions)
