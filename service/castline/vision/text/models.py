"""PaddleOCR's two networks, from the `rapidocr` wheel: one finds lines of text, the other reads a line.

They run on ONNX Runtime directly. Importing `rapidocr` and building its pipeline would cost more than a clip's reading.
"""

import math
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from castline.errors import CastlineError
from castline.messages.name_forms import folded
from castline.vision.arrays import Floats, Image
from castline.vision.models.onnx_networks import run, session
from castline.vision.text.rectangles import Rectangle

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
STRIDE = 32
IS_TEXT, IS_LINE, UNCLIP = 0.3, 0.6, 1.5
"""The detector marks the core of a line. Its pixels pass the first, their mean the second, and the third widens it."""
LINE_HEIGHT = 48
DOUBTFUL_ACCENT = 0.72
"""The certainty of a letter that is sure but for its accent: enough to suggest the name, but not to accept it."""
MAX_MODEL_BYTES = 500 * 2**20
_REMEDY = "give --text-model a PaddleOCR recogniser in ONNX that lists its characters, as those of RapidOCR do"


class Reading(NamedTuple):
    text: str
    certainty: float
    """That of the most doubtful character."""


class Recogniser:
    def __init__(self, path: Path) -> None:
        self._session = session(path.read_bytes())
        self._listed = self._session.get_modelmeta().custom_metadata_map.get("character", "")
        self._characters = ["", *self._listed.removesuffix("\n").split("\n"), " "]
        self._indices = {character: index for index, character in enumerate(self._characters)}
        height = self._session.get_inputs()[0].shape[2]
        self._height = height if isinstance(height, int) else LINE_HEIGHT

    @classmethod
    def checked(cls, path: Path) -> "Recogniser":
        """A user's own, after a trial."""
        try:
            if not path.is_file():
                raise CastlineError(f"{path}: there is no such file; {_REMEDY}")
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise CastlineError(f"{path}: it is larger than {MAX_MODEL_BYTES >> 20} MB; {_REMEDY}")
            recogniser = cls(path)
            shape = recogniser._chances(np.zeros((LINE_HEIGHT, 200, 3), np.uint8)).shape
        except CastlineError:
            raise
        except OSError as error:
            raise CastlineError(f"{path}: {error.strerror}; {_REMEDY}") from error
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise CastlineError(f"{path}: this is no ONNX model that takes a line of text; {_REMEDY}") from error
        if not recogniser._listed:
            raise CastlineError(f"{path}: the model's metadata has no `character` list; {_REMEDY}")
        if shape[1:] != (len(recogniser._characters),):
            raise CastlineError(f"{path}: the model's output does not match its `character` list; {_REMEDY}")
        return recogniser

    def read(self, line: Image, squeeze: float = 1) -> Reading:
        """Greedy CTC decoding: the likeliest character at each step, less repeats and blanks."""
        chances = self._chances(line, squeeze)
        best = chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        either_case = [chances[step, self._cases(index)].sum() for step, index in enumerate(best.tolist())]
        any_accent = [chances[step, self._accents(index)].sum() for step, index in enumerate(best.tolist())]
        peaks = np.maximum.reduceat(np.maximum(either_case, DOUBTFUL_ACCENT * np.array(any_accent)), starts)
        letters = [self._characters[index] for index in best[starts]]
        certainty = min((peak for letter, peak in zip(letters, peaks, strict=True) if letter.isalpha()), default=0)
        return Reading(" ".join("".join(filter(str.isprintable, letters)).split()), float(certainty))

    def _cases(self, index: int) -> list[int]:
        """Doubt between "S" and "s" is no doubt about the name."""
        return list({index, self._indices.get(self._characters[index].swapcase(), index)})

    def _accents(self, index: int) -> list[int]:
        """The same letter with each accent, if it has one. Whether it has one at all is a doubt about the name."""
        letter = self._characters[index]
        return [index] if letter.isascii() else self._accented.get(folded(letter), [index])

    @cached_property
    def _accented(self) -> dict[str, list[int]]:
        by_letter: dict[str, list[int]] = {}
        for character, index in self._indices.items():
            if "À" <= character <= "ž":
                by_letter.setdefault(folded(character), []).append(index)
        return by_letter

    def _chances(self, line: Image, squeeze: float = 1) -> Floats:
        width = max(self._height, 8 * round(squeeze * line.shape[1] * self._height / line.shape[0] / 8))
        scaled = cv2.resize(line, (width, self._height), interpolation=cv2.INTER_CUBIC)
        return np.asarray(run(self._session, _tensor(np.asarray(scaled, np.uint8)))[0][0])


class Detector:
    def __init__(self, path: Path) -> None:
        self._session = session(path.read_bytes())

    def lines(self, image: Image) -> list[Rectangle]:
        """Those that run level. They may reach over the image's edge."""
        height, width, _ = image.shape
        padded = np.pad(image, ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)), "edge")
        chances = run(self._session, _tensor(padded))[0][0, 0, :height, :width]
        _, labels, stats, _ = cv2.connectedComponentsWithStats((chances > IS_TEXT).astype(np.uint8))
        found = []
        for label, (left, top, across, down, area) in enumerate(stats.tolist()[1:], 1):
            core = Rectangle(left, top, left + across, top + down)
            is_level = across > down and area > 0.5 * across * down
            if is_level and chances[core.slices][labels[core.slices] == label].mean() > IS_LINE:
                thickness = area / across
                margin = UNCLIP * area / (2 * (across + thickness))
                found.append(core.grown(math.ceil(margin), round(margin - (down - thickness) / 2)))
        return found


class TextModels:
    """The bundled models load when text first shows. Threads may share them."""

    def __init__(self, recogniser: Path | None = None) -> None:
        package = find_spec("rapidocr")
        self._folder = Path(package.origin).with_name("models") if package and package.origin else Path("rapidocr")
        if not all((self._folder / name).is_file() for name in (DETECTOR, RECOGNISER)):
            raise CastlineError(
                "the models that read names are missing; install 'rapidocr>=3.10,<3.11', or pass --no-read-names"
            )
        self._brought = Recogniser.checked(recogniser) if recogniser else None

    @cached_property
    def detector(self) -> Detector:
        return Detector(self._folder / DETECTOR)

    @cached_property
    def recogniser(self) -> Recogniser:
        return self._brought or Recogniser(self._folder / RECOGNISER)


def _tensor(image: Image) -> Floats:
    return image.transpose(2, 0, 1)[None].astype(np.float32, "C") / np.float32(127.5) - np.float32(1)
