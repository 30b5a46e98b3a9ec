"""Lets the worker's stages overlap."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Generator[Item, None, None], depth: int, name: str) -> Generator[Item, None, None]:
    """Make the items in a thread of their own, up to `depth` ahead of their use."""
    with closing(items), ThreadPoolExecutor(1, f"castline-{name}") as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(depth))
        try:
            while (item := coming.popleft().result()) is not None:
                coming.append(thread.submit(next, items, None))
                yield item
        finally:
            for future in coming:
                future.cancel()
