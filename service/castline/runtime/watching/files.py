"""Watches one file, or each video in a folder, from where it was left."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Collection, Generator
from contextlib import closing, nullcontext
from enum import Enum
from pathlib import Path

from castline.captions import Captions
from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.running import together
from castline.runtime.watching.catalogue import Holding, fingerprint_of, stamp_of
from castline.runtime.watching.folders import Walk, is_video, may_be_video
from castline.runtime.watching.rig import FILES_AT_ONCE, Rig, forward
from castline.runtime.watching.shares import Share
from castline.runtime.watching.sources import Named
from castline.runtime.watching.watch import Watch
from castline.vision import Video

NOTE_SECONDS = 5
"""A worker that is killed sends the shots of at most so much work again."""


class Outcome(Enum):
    WATCHED = "watched"
    INDEXED = "indexed already"
    COPY = "skipped as a copy"
    FAILED = "failed"
    NOT_VIDEO = "not video"


class FileWatch(Watch):
    async def run(self) -> bool:
        return await self._watch(self.source) is not Outcome.FAILED

    async def _watch(self, file: Named) -> Outcome:
        rig, stream = self._rig, file.location if file.is_found else file.name  # A found name may be another's.
        try:
            async with rig.in_order:
                if not (video := await asyncio.to_thread(self._identified, file)):
                    return Outcome.NOT_VIDEO
                if not (holding := await asyncio.to_thread(rig.streams.place, file, video)):
                    return Outcome.COPY
                rig.streams.claim(holding)
                self._until_released.callback(rig.streams.release, holding)
                # A folder asks for no cast, so it tells every stream of the file where that is now.
                is_skipped = holding.is_whole and not rig.options.repeated
                tells_all = is_skipped and file.is_found
                holders = await asyncio.to_thread(rig.streams.holdings, video) if tells_all else [holding]
            stream, video = holding.stream, self._video(file, holding.aired, holding.fingerprint)
            if is_skipped:
                for each in holders:
                    await asyncio.to_thread(self._note_whereabouts, self._video(file, each.aired), each)
                return Outcome.INDEXED
            async with nullcontext() if rig.options.realtime else rig.turns:  # What is live cannot queue.
                await self._read(file, video, holding)
        except CastlineError as error:
            self._health(stream).failed(str(error))
            return Outcome.FAILED
        return Outcome.WATCHED

    def _video(self, file: Named, aired: float = 0, fingerprint: str | None = None) -> Video:
        rig = self._rig
        video = Video(
            file.location,
            realtime=rig.options.realtime,
            programme=file.programme,
            aired=aired,
            checked=False,
            subtitles=not rig.options.captions,
            report=lambda text: rig.report(f"{file.location}: {text}"),
        )
        if fingerprint:
            video.fingerprint = fingerprint
        return video

    def _identified(self, file: Named) -> Video | None:
        """A file that was seen before is neither opened as video nor read whole. None for what is passed over."""
        catalogue, stamp = self._rig.catalogue, stamp_of(file)
        if fingerprint := stamp and catalogue.fingerprint(stamp):
            return self._video(file, fingerprint=fingerprint)
        if file.is_found and not is_video(Path(file.location)):
            return None
        (video := self._video(file)).check()
        video.fingerprint = fingerprint_of(video, file)
        if stamp and stamp == stamp_of(file):  # Else it is still being written.
            catalogue.note_fingerprint(stamp, video.fingerprint)
        return video

    def _evidence(self, video: Video, holding: Holding) -> Evidence | None:
        return self._rig.evidence(holding.cast, holding.stream, Whereabouts(file=video.as_file()))

    def _note_whereabouts(self, video: Video, holding: Holding) -> None:
        """The file may have moved."""
        if evidence := self._evidence(video, holding):
            evidence.close()

    async def _read(self, file: Named, video: Video, holding: Holding) -> None:
        rig, noted_at = self._rig, -math.inf
        new_from = -math.inf if holding.until is None else holding.until
        if holding.until is not None and not rig.options.repeated:
            video.since, new_from = holding.until, -math.inf
        duration, note = await asyncio.to_thread(lambda: (video.duration, video.note))
        unheard = rig.options.captions.unheard(duration) if rig.options.captions and duration else None
        for text in filter(None, [note, unheard]):
            rig.report(f"{file.location}: {text}")

        async def send(shot: Shot) -> None:
            nonlocal noted_at
            if rig.options.repeated and shot.start < new_from:  # The engine knows a repeat only within its horizon.
                rig.options.repeated(shot)
            else:
                await rig.send(shot)
                holding.until = shot.end
            if time.monotonic() - noted_at > NOTE_SECONDS:
                noted_at = time.monotonic()
                self._note(holding)
            rig.progress.update(bar, completed=shot.end - holding.aired)

        self._begin(holding.cast, holding.stream).up()
        bar = rig.progress.add_task(holding.stream, total=duration)
        try:
            await forward(video, self._shots(file, video, holding, new_from), send)
            holding.is_whole = True
        finally:
            rig.progress.remove_task(bar)
            self._note(holding)
        self._end(holding.stream)

    def _shots(self, file: Named, video: Video, holding: Holding, new_from: float) -> Generator[Shot, None, None]:
        captions, evidence = _shifted(self._rig.options.captions, holding.aired), self._evidence(video, holding)
        seen = self._rig.worker.seen(video, stream=holding.stream, cast=file.cast)
        with closing(evidence) if evidence else nullcontext(), closing(seen):
            for each in seen:
                shot = evidence.illustrated(each) if evidence and each.shot.start >= new_from else each.shot
                yield captions.tagged(shot) if captions else shot

    def _note(self, holding: Holding) -> None:
        if holding.until is not None:
            self._rig.clerk.submit(self._rig.catalogue.note, holding.model_copy())


class FolderWatch(FileWatch):
    """`listed` are the files and folders that are sources by themselves, with settings of their own."""

    def __init__(self, source: Named, rig: Rig, share: Share, listed: Collection[Path]) -> None:
        super().__init__(source, rig)
        self._share, self._listed = share, listed

    async def run(self) -> bool:
        rig, folder = self._rig, self.source.location
        walk = await asyncio.to_thread(Walk, self.source, [*rig.options.spare, *self._listed])
        for problem in walk.problems:
            rig.report(problem)
        own = list(filter(self._share.has_found, walk.files))
        likely = [file for file in own if may_be_video(Path(file.location))]
        outcomes, waiting = Counter({Outcome.NOT_VIDEO: len(own) - len(likely)}), iter(likely)

        async def take_turns() -> None:
            for file in waiting:
                outcomes.update([await self._watch(file)])

        await together(*(take_turns() for _ in range(FILES_AT_ONCE)))
        if outcomes[Outcome.NOT_VIDEO] == len(walk.files) and self._share.replicas == 1 and not self._listed:
            rig.report(f"{folder}: holds no video; give a folder with files such as MP4, WebM or MPEG-TS")
            return False
        if counts := [f"{outcomes[outcome]:,} {outcome.value}" for outcome in Outcome if outcomes[outcome]]:
            rig.report(f"{folder}: {', '.join(counts)}")
        return not (walk.problems or outcomes[Outcome.FAILED])


def _shifted(captions: Captions | None, seconds: float) -> Captions | None:
    """Their times are the file's own."""
    return captions and Captions(
        each._replace(start=each.start + seconds, end=each.end + seconds) for each in captions.speeches
    )
