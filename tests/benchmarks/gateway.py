"""One gateway: its answers with a million tracks stored, its live feed to many readers, and a page of many people."""

import argparse
import asyncio
import json
import random
import time
from urllib.parse import urlsplit

import httpx2
import numpy as np
from playwright.async_api import async_playwright

from castline.archive import Archive
from castline.gateway import create_app, serving
from castline.messages import Face
from tests.benchmarks import plots
from tests.cli.command import lines_of
from tests.cli.command import serving as serving_process
from tests.dashboard.browser import launch
from tests.gateway.parts import MemoryIntake, Script
from tests.gateway.service import broadcast

PEOPLE, LEADS = 5000, 10
FRAME_TIMES = """async () => {
    const times = [await new Promise(requestAnimationFrame)];
    while (times.at(-1) - times[0] < 8000) {
        scrollBy(0, 20);
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""


def filled(tracks):
    """Half of the tracks are ten leads', and each appearance comes in two pieces."""
    archive, script, chance = Archive(), Script(), random.Random(1)
    vectors = np.random.default_rng(1).standard_normal((PEOPLE, 128)).astype("<f2")
    for person in range(PEOPLE):
        script.listed(f"p{person}")
    for number in range(0, tracks, 2):
        person = chance.randrange(chance.choice([LEADS, PEOPLE]))
        for piece in number, number + 1:
            script.assign(f"t{piece}", f"p{person}", 2 * piece, 2 * piece + 2, appearance=f"t{number}")
            script.thumbnails.append(Face("news", f"t{piece}", vectors[person].tobytes()))
        if number % 2000 == 0:
            script.watch(2 * max(0, number - 2000), 2 * number + 4).play(archive)
    return archive, script.play(archive)


async def answers(tracks):
    started = time.process_time()
    archive, script = filled(tracks)
    yield f"folding {tracks:,} tracks of {PEOPLE:,} people", f"{time.process_time() - started:.0f} s"
    routes = {
        "a page of 60 people": "people?limit=60",
        "a page of 500": "people",
        "60 people within the last day": f"people?limit=60&start={2 * tracks - 86_400}",
        "a lead's appearances": "people/p1/appearances?limit=48",
        "a lead's companions": "people/p1/companions",
        "likely duplicates": "duplicates",
        "a report on all of it": "report.csv",
    }
    async with (
        serving(create_app(archive, MemoryIntake()), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=f"{url}/v1/casts/news/", timeout=60, trust_env=False) as client,
    ):
        for name, route in routes.items():
            times = [(await client.get(route)).raise_for_status().elapsed.total_seconds() for _ in range(9)]
            yield name, f"{1000 * np.median(times):.0f} ms"
        yield await scrolling(url, archive, script, 2 * tracks)


async def scrolling(url, archive, script, clock):
    async def go_on():
        for second in range(clock, clock + 3600):
            await asyncio.to_thread(script.show(f"p{LEADS + second % 99}", second, second + 1).play, archive)
            await asyncio.sleep(0.5)

    async with async_playwright() as playwright, await launch(playwright) as browser:
        page = await browser.new_page(viewport={"width": 1440, "height": 900})
        await page.goto(url)
        while (shown := await page.locator(".card").count()) < PEOPLE:
            if shown:
                await page.get_by_role("button", name="Show more").dispatch_event("click")
            await page.locator(".card").nth(shown).wait_for(state="attached")
        updates = asyncio.create_task(go_on())
        median, p95 = np.quantile(await page.evaluate(FRAME_TIMES), [0.5, 0.95])
        updates.cancel()
    return f"a frame while scrolling {PEOPLE:,} live cards, median / p95", f"{median:.0f} / {p95:.0f} ms"


async def live_readers(url, count):
    """Ten shots a second go to a real `serve`. One more reader connects and never reads."""
    shots, sent, delays = broadcast(301, avatars=False), {}, []

    async def connect():
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        writer.write(b"GET /v1/casts/news/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        await reader.readuntil(b"retry")
        return reader, writer

    async def follow(reader):
        end = None
        while end != shots[-1].end:
            if b'"type":"watched"' in (line := await reader.readline()):
                delays.append(time.monotonic() - sent[end := json.loads(line.removeprefix(b"data: "))["end"]])

    async with httpx2.AsyncClient(base_url=url, trust_env=False) as client:
        await client.post("/v1/shots", content=lines_of(shots[:1]))
        connections = [await connect() for _ in range(count + 1)]
        following = asyncio.gather(*(follow(reader) for reader, _ in connections[1:]))
        for shot in shots[1:]:
            sent[shot.end] = time.monotonic()
            await asyncio.gather(client.post("/v1/shots", content=lines_of([shot])), asyncio.sleep(0.1))
        await following
        namings = [{"action": "name", "person": "p1", "name": f"Name {number}"} for number in range(9)]
        times = [
            (await client.post("/v1/casts/news/corrections", json=each)).elapsed.total_seconds() for each in namings
        ]
    for _, writer in connections:
        writer.close()
    median, p99 = 1000 * np.quantile(delays, [0.5, 0.99])
    yield f"from a posted shot to each of {count} readers, median / p99", f"{median:.0f} / {p99:.0f} ms"
    yield "a correction, until it shows", f"{1000 * np.median(times):.0f} ms"


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=1_000_000)
    parser.add_argument("--readers", type=int, default=200)
    options = parser.parse_args()
    with serving_process("serve") as process:
        rows = [row async for row in live_readers(process.url, options.readers)]
    plots.table(["one gateway", "measured"], rows + [row async for row in answers(options.tracks)])


if __name__ == "__main__":
    asyncio.run(main())
