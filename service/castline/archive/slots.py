"""Keeps bytes that may have to be erased, and that come and go in any order.

SQLite may leave a copy behind when it moves a row, which it does as neighbours are deleted or grow. So there a slot is
never deleted or resized: it is filled with zeros, and used again. PostgreSQL's vacuum needs no such care.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from castline.archive.database import Session

_HEAD = 4
"""The content's length comes first."""


def put(session: Session, contents: Sequence[bytes]) -> list[int]:
    framed = [len(content).to_bytes(_HEAD) + content for content in contents]
    keys: dict[int, int] = {}
    if session.is_sqlite:
        framed = [content.ljust(_size_for(len(content)), b"\0") for content in framed]
        keys = _reused(session, framed)
        rows = ({"key": key, "content": framed[index]} for index, key in keys.items())
        session.run_each("UPDATE slots SET content = :content WHERE key = :key", rows)
    if fresh := [index for index in range(len(framed)) if index not in keys]:
        keys |= zip(fresh, session.new_keys("slots", len(fresh)), strict=True)
        session.put("slots", ({"key": keys[index], "content": framed[index]} for index in fresh))
    return [keys[index] for index in range(len(framed))]


def content_of(slot: bytes) -> bytes:
    """From the column `slots.content`."""
    return bytes(slot[_HEAD : _HEAD + int.from_bytes(slot[:_HEAD])])


def free(session: Session, keys: Collection[int | None]) -> None:
    if not (held := [key for key in keys if key]):
        return
    if session.is_sqlite:
        session.run("UPDATE slots SET content = zeroblob(length(content)) WHERE key IN :keys", keys=held)
        session.run("INSERT INTO free_slots SELECT length(content), key FROM slots WHERE key IN :keys", keys=held)
    else:
        session.run("DELETE FROM slots WHERE key IN :keys", keys=held)


def _reused(session: Session, contents: Sequence[bytes]) -> dict[int, int]:
    """Free slots for as many as there are, by the content's index."""
    by_size = defaultdict(list)
    keys: dict[int, int] = {}
    for index, content in enumerate(contents):
        by_size[len(content)].append(index)
    for size, indexes in by_size.items():
        taken = session.column(
            """DELETE FROM free_slots WHERE size = :size
               AND slot IN (SELECT slot FROM free_slots WHERE size = :size LIMIT :count) RETURNING slot""",
            size=size,
            count=len(indexes),
        )
        keys.update(zip(indexes, taken, strict=False))
    return keys


def _size_for(length: int) -> int:
    """There are two sizes to each doubling, so that few kinds of slot are needed and under a third is wasted."""
    step = max(64, 1 << (length.bit_length() - 2))
    return -(-length // step) * step
