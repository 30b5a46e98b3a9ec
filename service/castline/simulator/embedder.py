"""Makes vectors whose similarities resemble those of a real face embedder."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from castline.simulator.director import Face
from castline.simulator.seeds import seed_of

Vectors = NDArray[np.float64]

# Shares of a perfect face's variance. Lower quality turns identity and scene into pose.
COMMON, IDENTITY, SCENE, FLICKER = 0.05, 0.66, 0.13, 0.08
# Variance decays along the axes, so strangers' cosines spread by about 0.1 however long the vector is.
DECAY = 55


class Embedder:
    """A person's identity follows from `world` and their name, so streams agree on it without sharing state."""

    def __init__(self, world: int, seed: int, dimension: int) -> None:
        variance = np.exp(-np.arange(dimension) / DECAY)
        self._spread = np.sqrt(variance / variance.sum())
        self._world = world
        self._random = np.random.default_rng(seed)
        self._common = self._identity("everybody")

    def embed_scene(self, faces: list[Face], pieces: list[int]) -> Vectors:
        """Return unit vectors, `pieces[i]` in a row for `faces[i]`: alike in a take, and less so in the scene."""
        people = list(dict.fromkeys(face.person for face in faces))
        identities = np.array([self._identity(person) for person in people])
        in_scene = IDENTITY**0.5 * identities + SCENE**0.5 * self._noise(len(people))

        quality = np.array([[face.quality] for face in faces])
        pose = 1 - COMMON - FLICKER - (IDENTITY + SCENE) * quality
        in_take = np.sqrt(quality) * in_scene[[people.index(face.person) for face in faces]]
        in_take += np.sqrt(pose) * self._noise(len(faces)) + COMMON**0.5 * self._common

        vectors = np.repeat(in_take, pieces, axis=0) + FLICKER**0.5 * self._noise(sum(pieces))
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit.round(4)

    def _identity(self, person: str) -> Vectors:
        direction: Vectors = _normal(seed_of(self._world, person), len(self._spread)) * self._spread
        return direction / float(np.linalg.norm(direction))

    def _noise(self, rows: int) -> Vectors:
        noise: Vectors = self._random.standard_normal((rows, len(self._spread))) * self._spread
        return noise


@lru_cache(maxsize=4096)
def _normal(seed: int, dimension: int) -> Vectors:
    return np.random.default_rng(seed).standard_normal(dimension)
