"""An alert stays in sight until someone acknowledges it."""

import re
import time

import pytest
from playwright.async_api import expect

from tests.dashboard.network import network, photo
from tests.dashboard.test_analyst import heading, press
from tests.dashboard.test_identities import tab, two_channels

pytestmark = pytest.mark.asyncio(loop_scope="module")

COUNT_TONES = "window.tones = 0; OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => window.tones++"
HIDE_TAB = "Object.defineProperty(document, 'hidden', { value: true })"


def unread(page):
    return page.get_by_label("Unread alerts").locator(".alert:not(.gone)")


async def test_four_alerts_reach_every_page_and_one_analyst_clears_them_for_all(page):
    async with network() as site:
        await two_channels(site)
        for name in "ada", "bo", "cy", "di":
            await site.enrol(f"<b>{name}</b>", name, watch=True)
        background = await page.context.new_page()
        await background.add_init_script(HIDE_TAB)
        await background.goto(site.url)
        await page.add_init_script(COUNT_TONES)
        await page.goto(f"{site.url}/#/")
        await tab(page, "Channels")

        await page.context.set_offline(True)
        await expect(page.get_by_role("status")).to_have_text("Offline")
        await site.air("news", *[("ada", "bo", "cy", "di")] * 2, at=time.time() - 4)
        await page.context.set_offline(False)
        await expect(unread(page)).to_have_count(4)
        await expect(unread(page).filter(has_text="<b>di</b>")).to_contain_text(re.compile(r"news [\d:]+ · \d+% sure"))
        await expect(unread(page).first.locator("img")).to_have_js_property("naturalWidth", 192)
        await expect(background).to_have_title("(4) Castline")
        assert await page.evaluate("tones") > 0

        await page.goto(f"{site.url}/#/sport/review")
        await expect(page).to_have_title("(4) sport · Castline")
        await heading(page).to_have_text("Review")  # It takes the focus when it is drawn, which is after the title.
        await unread(page).first.get_by_role("button", name="Acknowledge").press("Enter")
        await expect(background).to_have_title("(3) Castline")
        await expect(page.get_by_role("link", name="3 unread alerts")).to_be_focused()
        await page.keyboard.press("Enter")
        await heading(page).to_have_text("Alerts")
        await page.locator(".alert-list").get_by_role("button", name="Acknowledge").first.press("Enter")
        await expect(page.locator(".alert-list > li:focus")).to_contain_text("Acknowledged by")
        await press(page, "Acknowledge all")
        await expect(page.get_by_label("Unread alerts")).to_be_hidden()
        await expect(background).to_have_title("Castline")


async def test_late_alerts_are_marked_and_silent_and_all_45_can_be_reached(page):
    async with network() as site:
        await two_channels(site)
        await site.enrol("Di", "di", watch=True)
        await page.add_init_script(COUNT_TONES)
        await page.goto(site.url)
        await tab(page, "Alerts")
        yesterday = time.time() - 86_400
        for visit in range(45):
            await site.air("tape", "di", "di", at=yesterday + 1000 * visit, each={"still": visit == 44})
        rows = page.locator(".alert-list li")
        await expect(page).to_have_title("(45) Alerts · Castline")
        await expect(rows.first.locator(".mark")).to_have_text(["Late", "Still"])
        for place in "1\u201320", "21\u201340":
            await expect(page.get_by_text(f"{place} of 45")).to_be_visible()
            await press(page, "Next")
        await expect(rows).to_have_count(5)
        await expect(page.locator(".urgent")).to_have_count(0)
        assert await page.evaluate("tones") == 0
        await rows.last.get_by_role("button", name="Acknowledge").click()
        await expect(rows.last).to_contain_text("Acknowledged by anonymous")
        await press(page, "Acknowledge all")
        await expect(page).to_have_title("Alerts · Castline")


async def test_the_pages_about_all_casts_fit_a_phone(page):
    long_name = "Wolfeschlegelsteinhausenbergerdorff" * 3
    await page.set_viewport_size({"width": 360, "height": 740})
    async with network() as site:
        await two_channels(site)
        ada = await site.enrol(long_name, "ada", watch=True, attributes={long_name[:90]: long_name})
        await site.air(long_name, *["ada"] * 3, at=time.time() - 6)
        shown = {"everyone": ".card", f"everyone/{ada}": ".members", "gallery": ".gallery", "alerts": ".alert-list"}
        for route, part in (shown | {"corrections": ".deed", "search": ".results .chip"}).items():
            await page.goto(f"{site.url}/#{route}")
            if route == "search":
                await page.get_by_label("A photo of one person").set_input_files(photo("ada", "bo"))
            await expect(page.locator(part).first).to_be_visible()
            await expect(unread(page).first.get_by_role("button", name="Acknowledge")).to_be_in_viewport(ratio=0.9)
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, route
