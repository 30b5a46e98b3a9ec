"""What a transport hands its committed work to."""

from collections.abc import Callable, Sequence

from castline.messages import Face, Update

Sink = Callable[[Sequence[Update], Sequence[Face], Sequence[float]], None]
"""Takes updates, faces, and the Unix time of each update's commit."""
