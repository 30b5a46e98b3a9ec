"""Draws the pictures of the dashboard that the docs show: `python -m tests.dashboard.screenshots [FOLDER]`."""

import asyncio
import io
import sys
import time
from pathlib import Path

import httpx2
from PIL import Image
from playwright.async_api import async_playwright

from castline_client import Client
from tests.cli.command import serving
from tests.dashboard.browser import launch
from tests.dashboard.election import election, schedule
from tests.dashboard.network import network
from tests.gateway.service import broadcast, service
from tests.shared import ROOT, SHARED

CHANNELS = "Evening News", "Business", "Parliament", "Regional", "Sport", "Weather"
LEADS = {"Maren Okafor": "Minister", "Tomas Reyes": "Anchor", "Ines Varga": "Mayor", "Jun Halloran": "Economist"}


def name_the_leads(url, archive):
    with Client(url) as client:
        for channel in CHANNELS:
            for each in client.cast(channel).suggestions()[:4]:
                client.cast(channel).name(each.person.id, each.name)
    return archive.people(CHANNELS[0]).people[0].id


async def draw(page, path):
    """With a palette, which takes a third of the room."""
    await page.wait_for_timeout(2500)
    picture = Image.open(io.BytesIO(await page.screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)


async def of_one_cast(page, folder):
    starts = {name: time.time() - broadcast(321, name)[-1].end for name in CHANNELS}
    feeds = [broadcast(330, name, start=start, captions=0.4) for name, start in starts.items()]
    async with service([shot for feed in feeds for shot in feed[:-9]], simulated=True) as running:
        lead = await asyncio.to_thread(name_the_leads, running.url, running.archive)
        await asyncio.sleep(15)  # So that the last channel stalls.
        routes = {"dashboard": "Evening News", "channels": "", "person": f"Evening News/people/{lead}"}
        heights = {"dashboard": 1040, "channels": 560, "person": 1040, "review": 600}
        for step, (name, route) in enumerate((routes | {"review": "Evening News/review"}).items()):
            await running.send([feed[step - 9] for feed in feeds[:-1]])
            await page.set_viewport_size({"width": 1440, "height": heights[name]})
            await page.goto(f"{running.url}/#/{route}")
            await draw(page, folder / f"{name}.png")


def programme(channel, count, end):
    """Every channel's programmes have the same people."""
    start = end - broadcast(count, channel, cast="network")[-1].end
    shots = broadcast(count, channel, cast="network", start=start, captions=0.4)
    return [shot.model_copy(update={"cast": channel}) for shot in shots]


async def across_casts(page, folder):
    channels, now = CHANNELS[:4], time.time()
    earlier = [shot for at, name in enumerate(channels) for shot in programme(name, 150, now - 600 * (4 - at))]
    async with (
        service(earlier, simulated=True) as running,
        httpx2.AsyncClient(base_url=f"{running.url}/v1", trust_env=False, timeout=30) as api,
    ):
        await asyncio.to_thread(running.director.catch_up)
        leads = (await api.get("/identities", params={"limit": len(LEADS)})).json()["identities"]
        for lead, (name, role) in zip(leads, LEADS.items(), strict=True):
            changes = {"name": {"name": name}, "attributes": {"attributes": {"Role": role}}, "watch": {}}
            for action, fields in changes.items():
                await api.post("/corrections", json={"action": action, "identity": lead["id"], **fields})
        await asyncio.sleep(15)  # So that the earlier programmes are no longer on air.
        await page.set_viewport_size({"width": 1440, "height": 990})
        await page.goto(f"{running.url}/#everyone/{leads[0]['id']}")
        await draw(page, folder / "identity.png")
        await running.send(programme(channels[0], 20, time.time()))
        await page.set_viewport_size({"width": 1440, "height": 660})
        await page.goto(f"{running.url}/#everyone")
        await page.locator(".alert-bar .alert").first.wait_for()
        await page.get_by_role("status").get_by_text("Live").wait_for()
        await draw(page, folder / "everyone.png")


async def of_a_report(page, folder):
    start = (time.time() // 86_400 - 1) * 86_400 + 6 * 3600
    async with network(simulated=True) as site:
        await election(site, start)
        (await site.api.post("/v1/schedule", content=schedule(start))).raise_for_status()
        await page.set_viewport_size({"width": 1440, "height": 1060})
        await page.goto(f"{site.url}/#reports?zone=UTC&by=programme&by=attribute:Party&without=stills")
        await draw(page, folder / "reports.png")


async def of_the_player(page, folder):
    """Tears of Steel is the only footage that may be shown, and the page that shows it gives its credit."""
    with serving("watch", f"Tears of Steel={SHARED}/videos/battle.webm", "--models", SHARED / "models") as watch:
        await asyncio.to_thread(watch.stdout.readline)  # The cast is printed at the end.
        await page.set_viewport_size({"width": 1600, "height": 930})
        await page.goto(watch.url)
        await page.get_by_role("status").get_by_text("Finished").wait_for()
        await page.locator(".card").first.click()
        await page.locator(".opener", has_text="0:36").click()
        await page.wait_for_function("() => document.querySelector('video').currentTime > 2")
        await page.locator("video").evaluate("(video) => video.pause()")
        await page.screenshot(path=folder / "player.jpg", quality=80)


async def main(folder):
    async with async_playwright() as playwright, await launch(playwright) as browser:
        for scene in of_one_cast, across_casts, of_a_report, of_the_player:
            async with await browser.new_page() as page:
                await scene(page, folder)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "images"))
