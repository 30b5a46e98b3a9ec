"""Plays a simulated network into the service, as workers, an operator and a programme guide would."""

import asyncio
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import groupby

from castline.archive.media import Media
from castline.gateway import Intake
from castline.messages import Shot
from castline.messages.media import HOUR, Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.health import Report
from castline.simulator.network import Network
from castline.simulator.studio import picture_of
from castline.vision.worker import Seen

HEAD_START = 2700
"""Seconds of broadcast, over all channels, that play at once, so that the page opens on something to report."""
CATCH_UP_SECONDS = 20
"""So much of the head start goes in one batch."""


async def play(intake: Intake, media: Media, report: Report, *, seed: int, channels: int, speed: float) -> None:
    """For ever. At a `speed` of 1 the channels keep to the wall clock."""
    now, began, scheduled_until = asyncio.get_running_loop().time, time.time(), 0.0
    network, on_air_at = Network(seed, channels, start=round(began - HEAD_START / channels)), now()
    await intake.submit(await asyncio.to_thread(list, network.gallery()))
    with closing(_illustrated(network, media, report)) as shots, ThreadPoolExecutor(1, "castline-demo") as thread:
        batches = (list(each) for _, each in groupby(shots, lambda shot: _batch_of(shot, began)))
        while batch := await asyncio.wrap_future(thread.submit(next, batches)):
            if (end := batch[-1].end) > scheduled_until:
                scheduled_until = end + HOUR
                await intake.submit(network.schedule(batch[0].start, scheduled_until + HOUR).pieces(f"guide-{end}"))
            await asyncio.sleep(on_air_at + (end - began) / speed - now())
            await intake.submit(batch)


def _batch_of(shot: Shot, began: float) -> float:
    return shot.end if shot.end > began else shot.end // CATCH_UP_SECONDS


def _illustrated(network: Network, media: Media, report: Report) -> Generator[Shot, None, None]:
    """The first shot of each take keeps its frame."""
    with ExitStack() as stack:
        keepers = {
            name: stack.enter_context(closing(Evidence(media, name, name, report, Whereabouts())))
            for name in network.names
        }
        for shot in network.shots():
            picture = picture_of(shot)
            frames = {shot.start: picture} if shot.tracks and not shot.must_link else {}
            yield keepers[shot.stream].illustrated(Seen(shot, frames, picture))
