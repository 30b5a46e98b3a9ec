"""Follows one source's captions through time, and names a face once for each showing of its caption."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castline.messages.name_forms import folded
from castline.messages.shots import NameCaption
from castline.vision.faces.sightings import Run, Sighting
from castline.vision.pictures.pieces import Piece
from castline.vision.text.captions import Caption, captions_among
from castline.vision.text.edges import Look
from castline.vision.text.models import TextModels
from castline.vision.text.owners import owners
from castline.vision.text.rectangles import Rectangle
from castline.vision.text.screen import Screen

LOOK_SECONDS = 0.35
"""The least time between two looks. Text has settled when both show it."""
LOWER_PART = 0.55
"""Text is sought under the highest chin, and from this share of the height down, beside a close-up."""
GONE_LOOKS = 3
"""A name that so many looks in a row lack is a new caption when it returns."""
RIVAL_SECONDS = 1.5
"""A face that the detector has lost for less than this may still be the caption's."""


@dataclass
class _Showing:
    is_open: bool
    """Whether it may still be tied to a face."""
    missed: int = 0
    awaiting_role: Sighting | None = None
    """Where the named face was last seen, while a role line may still slide in."""


class NameReader:
    """It takes the pieces of one source in order."""

    def __init__(self, models: TextModels) -> None:
        self._screen = Screen(models)
        self._showings: dict[str, _Showing] = {}
        self._latest: Look | None = None
        self._with_faces: Look | None = None
        self._looks: deque[Look] = deque(maxlen=GONE_LOOKS)
        """The latest few in this shot."""
        self._before_cut: list[Look] = []
        """The last frame before the latest cut, and the last one before it that had a face."""
        self._recent: list[tuple[float, Rectangle]] = []

    def captions(self, piece: Piece, runs: Sequence[Run]) -> dict[Run, NameCaption]:
        if piece.follows_cut:
            self._cut()
        found: dict[Run, NameCaption] = {}
        for sample in piece.samples:
            look = self._latest = Look(sample)
            faces = {_box(face, look): run for run in runs for face in run.sightings if face.sample is sample}
            self._with_faces = look if faces else self._with_faces
            before = self._looks[-1] if self._looks else None
            if before and before.size == look.size and 0 <= look.time - before.time < LOOK_SECONDS:
                continue
            if faces and before and before.size == look.size:
                others = [_box(run.best, look) for run in runs if run not in faces.values()]
                found.update(self._named(look, before, faces, others))
            self._looks.append(look)
        for showing in self._showings.values():
            run = next((run for run in runs if _continues(run, showing.awaiting_role)), None)
            showing.awaiting_role = run.sightings[-1] if run else None
        return found

    def _cut(self) -> None:
        self._before_cut = [self._latest, self._with_faces] if self._latest and self._with_faces else []
        self._looks.clear()
        self._recent = []
        if self._latest and self._with_faces and self._latest.time - self._with_faces.time > RIVAL_SECONDS:
            self._showings.clear()  # Nothing has been looked for meanwhile.
        for showing in self._showings.values():
            showing.is_open = False

    def _named(
        self, look: Look, before: Look, faces: dict[Rectangle, Run], others: list[Rectangle]
    ) -> Iterator[tuple[Run, NameCaption]]:
        chin = min(face.bottom for face in faces)
        lines = self._screen.lines(look, before, top=max(0, min(chin, round(LOWER_PART * look.size[1]))))
        captions = list(captions_among(lines, self._screen))
        self._note(captions)
        rivals = self._rivals(look, list(faces), others)
        due = [(caption, self._showings[folded(caption.name)]) for caption in captions]
        due = [(caption, showing) for caption, showing in due if showing.is_open or _adds_a_role(caption, showing)]
        ties = owners([caption.line.box for caption in captions], rivals, look.grey) if due else {}
        for caption, showing in due:
            tie = ties.get(caption.line.box)
            if tie and (run := faces.get(tie.face)) and (showing.is_open or _continues(run, showing.awaiting_role)):
                showing.is_open, showing.awaiting_role = False, None if caption.role else run.sightings[-1]
                confidence = round(caption.chance * tie.chance, 3)
                yield run, NameCaption(name=caption.name, role=caption.role, confidence=confidence, time=look.time)
            elif any(face.y < caption.line.box.y for face in faces) and not tie:
                showing.is_open = False  # Or it would go to whoever stays when the other leaves.

    def _note(self, captions: list[Caption]) -> None:
        for showing in self._showings.values():
            showing.missed += 1
        for caption in captions:
            if (key := folded(caption.name)) not in self._showings:
                self._showings[key] = _Showing(is_open=not self._came_over_the_cut(caption))
            self._showings[key].missed = 0
        self._showings = {key: showing for key, showing in self._showings.items() if showing.missed < GONE_LOOKS}

    def _came_over_the_cut(self, caption: Caption) -> bool:
        looks = [*self._before_cut, self._looks[0]]
        return bool(self._before_cut) and all(map(caption.line.imprint.may_show_in, looks))

    def _rivals(self, look: Look, faces: list[Rectangle], others: list[Rectangle]) -> list[Rectangle]:
        """The faces in this look, and those that were or will be elsewhere in the picture at about this time."""
        self._recent = [(time, box) for time, box in self._recent if 0 <= look.time - time < RIVAL_SECONDS]
        rivals = list(faces)
        for box in [*others, *(box for _, box in self._recent)]:
            if all(max(box.gap_across(rival), box.gap_down(rival)) > 0 for rival in rivals):
                rivals.append(box)
        self._recent += [(look.time, box) for box in faces]
        return rivals


def _adds_a_role(caption: Caption, showing: _Showing) -> bool:
    return bool(caption.role and showing.awaiting_role)


def _continues(run: Run, face: Sighting | None) -> bool:
    return face is not None and face in (run.after, run.sightings[-1])


def _box(face: Sighting, look: Look) -> Rectangle:
    near, size = face.box[:2] * look.size, face.box[2:] * look.size
    return Rectangle(*np.concatenate([near, near + size]).round().astype(int).tolist())
