"""Draws the pictures of the dashboard that the docs show: `python -m tests.dashboard.screenshots [FOLDER]`."""

import asyncio
import sys
import time
from pathlib import Path

from playwright.async_api import async_playwright

from castline_client import Client
from tests.dashboard.browser import launch
from tests.gateway.service import broadcast, service
from tests.shared import ROOT

CHANNELS = "Evening News", "Business", "Parliament", "Regional", "Sport", "Weather"


def name_the_leads(url, archive):
    with Client(url) as client:
        for channel in CHANNELS:
            for each in client.cast(channel).suggestions()[:4]:
                client.cast(channel).name(each.person.id, each.name)
    return archive.people(CHANNELS[0]).people[0].id


async def main(folder):
    starts = {name: time.time() - broadcast(321, name)[-1].end for name in CHANNELS}
    feeds = [broadcast(330, name, start=start, captions=0.4) for name, start in starts.items()]
    async with (
        async_playwright() as playwright,
        await launch(playwright) as browser,
        service([shot for feed in feeds for shot in feed[:-9]], simulated=True) as running,
    ):
        lead = await asyncio.to_thread(name_the_leads, running.url, running.archive)
        page = await browser.new_page(viewport={"width": 1440, "height": 900})
        await asyncio.sleep(15)  # So that the last channel stalls.
        routes = {"dashboard": "Evening News", "channels": "", "person": f"Evening News/people/{lead}"}
        for step, (name, route) in enumerate((routes | {"review": "Evening News/review"}).items()):
            await running.send([feed[step - 9] for feed in feeds[:-1]])
            await page.set_viewport_size({"width": 1440, "height": 990 if name in ("dashboard", "person") else 560})
            await page.goto(f"{running.url}/#/{route}")
            await page.wait_for_timeout(2500)
            await page.screenshot(path=folder / f"{name}.png")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "images"))
