"""A face as the API takes it."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Face = bytes | str | Path | Sequence[float]
"""A photo's bytes or path, or an embedding."""


def given(face: Face) -> dict[str, Any]:
    if isinstance(face, str | Path):
        face = Path(face).read_bytes()
    return (
        {"photo": base64.b64encode(face).decode()} if isinstance(face, bytes) else {"embedding": list(map(float, face))}
    )
