"""Which faces the full frames show. A frame goes with its last face, and any other that goes is painted over."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from io import BytesIO
from typing import NamedTuple

from castline.archive.database import Session
from castline.archive.media import Media
from castline.messages import Box
from castline.messages.faces import packed_boxes, unpacked_boxes
from castline.messages.media import Names

FRAMES_AT_ONCE = 50
HEAD = 0.35
"""So much of a face's size is painted over on each side of it too, for the hair and the ears."""
JPEG_QUALITY = 85
OUTLINE = "#ffd400"


class State(IntEnum):
    KEPT = 0
    AGED = 1
    ERASED = 2


class Shown(NamedTuple):
    face: str
    frame: str
    box: Box


def add(session: Session, shown: Iterable[Shown], state: State = State.KEPT) -> None:
    rows = ({"face": face, "name": name, "box": packed_boxes([box]), "state": int(state)} for face, name, box in shown)
    session.put("frames", rows, replacing="face, name")


def mark_gone(session: Session, of_faces: str, *, urgent: bool = False, **values: object) -> None:
    """Leave the faces that meet the condition to `scrub`."""
    state = int(State.ERASED if urgent else State.AGED)
    theirs = f"face IN (SELECT key FROM faces WHERE {of_faces})"
    session.run(f"UPDATE frames SET state = :state WHERE {theirs}", state=state, **values)


def mark_spare(session: Session, faces: list[str]) -> None:
    """Leave to `scrub` the frames of these faces in which nobody has a thumbnail any more."""
    session.run(
        """UPDATE frames SET state = :aged WHERE state = 0 AND name IN (SELECT name FROM frames WHERE face IN :faces)
           AND NOT EXISTS (SELECT 1 FROM frames AS other JOIN faces ON faces.key = other.face
                           WHERE other.name = frames.name AND pack IS NOT NULL)""",
        aged=int(State.AGED),
        faces=faces,
    )


def scrub(session: Session, media: Media) -> bool:
    """Returns whether it found anything to do."""
    due = "SELECT name FROM frames WHERE state > 0 ORDER BY state DESC LIMIT :most"
    if not (names := set(session.column(due, most=FRAMES_AT_ONCE))):
        return False
    # First, since it locks them.
    rows = session.rows("DELETE FROM frames WHERE name IN :names AND state > 0 RETURNING name, box, state", names=names)
    gone: defaultdict[str, list[Box]] = defaultdict(list)
    for name, box, _ in rows:
        gone[name] += unpacked_boxes(box)
    shared = set(session.column("SELECT name FROM frames WHERE name IN :names", names=names)) & gone.keys()
    for name in sorted(shared):
        if (jpeg := media.get(name)) and (painted := _painted_over(jpeg, gone[name])):
            media.put(name, painted)
        else:
            shared.remove(name)
    # A feed that is down would keep showing an erased face.
    latest = {Names.of_frame(name).latest for name, _, state in rows if state == State.ERASED}
    media.delete(*gone.keys() - shared, *latest)
    return True


def outlined(jpeg: bytes, box: Box) -> bytes | None:
    """None, like the other, if the frame is damaged."""
    return _drawn(jpeg, [box], margin=0.08, fill=None)


def _painted_over(jpeg: bytes, boxes: list[Box]) -> bytes | None:
    return _drawn(jpeg, boxes, margin=HEAD, fill="grey")


def _drawn(jpeg: bytes, boxes: list[Box], margin: float, fill: str | None) -> bytes | None:
    from PIL import Image, ImageDraw

    try:
        image = Image.open(BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
    except OSError:
        return None
    for _, left, top, width, height in boxes:
        near = (left - margin * width) * image.width, (top - margin * height) * image.height
        far = (left + (1 + margin) * width) * image.width, (top + (1 + margin) * height) * image.height
        ImageDraw.Draw(image).rectangle([near, far], fill, fill or OUTLINE, width=max(2, image.width // 400))
    image.save(result := BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return result.getvalue()
