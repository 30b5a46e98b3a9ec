"""Watches one feed."""

import asyncio
import time
from collections.abc import Generator
from contextlib import closing

from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.health import Health
from castline.runtime.watching.rig import forward
from castline.runtime.watching.watch import Watch
from castline.vision import Feed

LIVE_SECONDS = 300
"""A feed whose last shot is this recent was live, and not a recording."""


class FeedWatch(Watch):
    _feed: Feed | None = None
    _reached = 0.0

    @property
    def has_been_up(self) -> bool:
        return self._feed is not None and self._feed.has_been_up

    async def run(self) -> bool:
        source, rig = self.source, self._rig
        health = self._begin(cast := source.cast or source.name, source.name)
        if source.record_days and not rig.media:
            rig.report(
                f"{source.name}: is watched but not recorded, since record_days needs a media store; "
                "give this worker the archive's --media or --database"
            )
        evidence = rig.evidence(cast, source.name, Whereabouts(record_days=source.record_days))
        try:
            self._feed = self._opened(health, evidence)
            await forward(self._feed, self._shots(self._feed, evidence), rig.send)
        except CastlineError as error:
            health.failed(f"{source.name}: {error}")
            return False
        finally:
            if evidence:  # Only now has the feed handed over its last segment.
                await asyncio.to_thread(evidence.close)
        if source.location != "-" and time.time() - self._reached < LIVE_SECONDS:  # Nobody took it off the list.
            health.failed(f"{source.name}: its sender has ended the live feed; to watch it again, list it anew")
        else:
            self._end(source.name)
        return True

    def _opened(self, health: Health, evidence: Evidence | None) -> Feed:
        return Feed(
            self.source.location,
            monitor=health,
            silence_seconds=self._rig.options.silence_seconds,
            headers=dict(self.source.headers),
            programme=self.source.programme,
            record=evidence.record if evidence and self.source.record_days else None,
        )

    def _shots(self, feed: Feed, evidence: Evidence | None) -> Generator[Shot, None, None]:
        with closing(self._rig.worker.seen(feed, stream=self.source.name, cast=self.source.cast)) as seen:
            for each in seen:
                self._reached = each.shot.end
                yield evidence.illustrated(each) if evidence else each.shot
