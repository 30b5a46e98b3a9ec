"""Joins the calls of several threads into one batch."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Whoever gets the device next serves all who are waiting. A lone caller never waits for company."""

    def __init__(self, run: Callable[[Sequence[Item]], list[Result]], device: threading.Lock) -> None:
        self._run = run
        self._device = device
        self.waiting: list[tuple[Sequence[Item], Future[list[Result]]]] = []

    def __call__(self, items: Sequence[Item]) -> list[Result]:
        if not items:
            return []
        own: Future[list[Result]] = Future()
        self.waiting.append((items, own))
        with self._device:
            if not own.done():
                self._serve([self.waiting.pop() for _ in range(len(self.waiting))])
        return own.result()

    def _serve(self, calls: list[tuple[Sequence[Item], Future[list[Result]]]]) -> None:
        try:
            results = iter(self._run([item for items, _ in calls for item in items]))
        except Exception as error:  # Each caller raises it.
            for _, future in calls:
                future.set_exception(error)
        else:
            for items, future in calls:
                future.set_result(list(islice(results, len(items))))
