"""Keeps one task running for each source of a list, as the list changes."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from castline.errors import CastlineError
from castline.runtime.health import Report
from castline.runtime.watching.feeds import FeedWatch
from castline.runtime.watching.files import FileWatch, FolderWatch
from castline.runtime.watching.listing import Listing
from castline.runtime.watching.rig import Rig
from castline.runtime.watching.shares import Share
from castline.runtime.watching.sources import Named
from castline.runtime.watching.watch import Watch
from castline.vision import Address, Video

LOOK_SECONDS = 0.25


class _Running(NamedTuple):
    watch: Watch
    task: asyncio.Task[bool]


class Lineup:
    """A source that fails is reported while the others go on. One that has ended is left alone until it changes."""

    def __init__(self, listing: Listing, share: Share, rig: Rig) -> None:
        self._listing, self._share, self._rig = listing, share, rig
        self._running: dict[str, _Running] = {}
        self._has_begun = False
        self._awaits_a_feed = False
        """A list whose feed was taken out is still a list of channels, however many files on it are done."""

    async def watch(self, *, forever: bool = False) -> None:
        """Return once every source has ended. A list that is empty, or has feeds on other replicas, is waited on."""
        with self._rig.progress:
            try:
                if not self._has_begun:
                    await self._follow()
                while forever or not self._is_done():
                    await asyncio.sleep(LOOK_SECONDS)
                    self._raise_crashes()
                    if await asyncio.to_thread(self._listing.look):
                        await self._follow()
                self._raise_crashes()
            finally:
                await _stop([each.task for each in self._running.values()])
                await asyncio.wrap_future(self._rig.clerk.submit(bool))  # The notes are written by then.

    @property
    def was_cut_short(self) -> bool:
        return any(task.cancelled() or not task.done() for _, task in self._running.values())

    @property
    def has_failed(self) -> bool:
        """Whether all ended by themselves, and not all of them well."""
        return not (self.was_cut_short or all(task.result() for _, task in self._running.values()))

    @property
    def feeds(self) -> list[FeedWatch]:
        return [watch for watch, _ in self._running.values() if isinstance(watch, FeedWatch)]

    def _is_done(self) -> bool:
        listed = self._listing.sources
        has_feeds_elsewhere = any(source.is_feed and source.name not in self._running for source in listed)
        if self._listing.is_followed and (not listed or has_feeds_elsewhere or self._awaits_a_feed):
            return False
        return all(task.done() for _, task in self._running.values())

    def _raise_crashes(self) -> None:
        for _, task in self._running.values():
            if task.done():
                task.result()

    async def _follow(self) -> None:
        listed = [replace(source, cast=source.cast or self._rig.options.cast) for source in self._listing.sources]
        own = {source.name: source for source in await asyncio.to_thread(self._share.of, listed)}
        leaving = {name: each for name, each in self._running.items() if own.get(name) != each.watch.source}
        had_feeds = bool(self.feeds)
        await _stop([each.task for each in leaving.values()])
        streams = {(source.cast, source.name) for source in listed if source.is_feed}
        for name in leaving:
            watch, _ = self._running.pop(name)
            watch.release(is_gone=(watch.source.cast, name) not in streams)
        self._rig.streams.reserved = {source.name for source in listed}
        new = [source for name, source in own.items() if name not in self._running]
        for source in new:
            watch = self._watch_of(source, listed)
            self._running[source.name] = _Running(watch, asyncio.create_task(watch.run()))
        self._awaits_a_feed = not self.feeds and (had_feeds or self._awaits_a_feed)
        if self._has_begun:
            self._report_changes(set(leaving), {source.name for source in new})
        elif not listed:
            self._rig.report("the list has no source yet; add a [[source]] table, and it is watched")
        self._has_begun = True

    def _watch_of(self, source: Named, listed: Sequence[Named]) -> Watch:
        if source.is_folder:
            others = [Path(other.location) for other in listed if not other.is_feed and other != source]
            return FolderWatch(source, self._rig, self._share, others)
        return (FeedWatch if source.is_feed else FileWatch)(source, self._rig)

    def _report_changes(self, stopped: set[str], started: set[str]) -> None:
        changes = {"removed": stopped - started, "changed": stopped & started, "added": started - stopped}
        for change, names in changes.items():
            for name in sorted(names):
                self._rig.report(f"{name}: was {change}")


async def _stop(tasks: Sequence[asyncio.Task[bool]]) -> None:
    for task in tasks:
        if not task.cancelling():
            task.cancel()
    if tasks:
        await asyncio.wait(tasks)


def check_that_one_opens(sources: Sequence[Named], report: Report) -> None:
    """If none does, say so before the models are loaded."""
    problems = []
    for source in sources:
        try:
            if source.is_feed:
                Address(source.location)
            elif not source.is_folder:
                Video(source.location, programme=source.programme)
        except CastlineError as error:
            problems.append(f"{source.name}: {error}" if source.is_feed else str(error))
        else:
            return
    for problem in problems[:-1]:
        report(problem)
    if problems:
        raise CastlineError(problems[-1])
