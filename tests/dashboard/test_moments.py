"""Finding and stepping through moments, and the latest pictures, on made-up people."""

import io
import re
import time

import pytest
from PIL import Image
from playwright.async_api import expect

from castline.archive import Archive
from castline.messages.media import Names, VideoFile, Whereabouts
from tests.dashboard.network import network
from tests.dashboard.test_identities import two_channels
from tests.dashboard.test_page import JPEG, opened
from tests.gateway.parts import Clock, Script
from tests.vision.clips import scenery, write

pytestmark = pytest.mark.asyncio(loop_scope="module")

NAMES = Names.of("news", "one")


def facts(page):
    return page.locator(".player header p")


async def step(page, which):
    button = page.get_by_role("button", name=f"{which} appearance")
    await expect(button).to_be_enabled()
    await button.press("Enter")


async def test_stepping_goes_beyond_the_page_and_keeps_to_its_filter(page):
    script, archive = Script(), Archive()
    for number in range(60):
        script.show("p1", 10 * number, 10 * number + 2, jpeg=JPEG, confidence=0.5 if number % 25 == 0 else 0.99)
    script.play(archive)
    async with opened(page, archive, "/#/news/people/p1"):
        await page.get_by_label("Choose the appearance at 2:00").check()
        await expect(page.get_by_role("dialog")).to_be_hidden()
        await page.locator(".opener").last.click()
        await expect(facts(page)).to_have_text("one in news · 2:00 · 2.0 s · 99% sure")
        await expect(page.locator(".note")).to_have_text(re.compile(r"No video is kept.*No frame is kept"))
        await expect(page.locator(".stage .face img")).to_have_js_property("naturalWidth", 192)
        await step(page, "Previous")
        await expect(facts(page)).to_contain_text("1:50")
        await expect(page.get_by_text("1 chosen")).to_be_visible()

        await page.get_by_label("Only doubtful").check()
        await expect(page.locator(".opener")).to_have_count(3 + 1)  # No filter hides one that is ticked.
        await page.get_by_role("button", name="Untick all").click()
        await expect(page.locator(".opener")).to_have_count(3)
        await page.locator(".opener").last.click()
        for then in "4:10", "8:20":
            await step(page, "Next")
            await expect(page.locator(".opener[aria-current=true]")).to_contain_text(then)
        await expect(page.get_by_role("button", name="Previous appearance")).to_be_enabled()
        await expect(page.get_by_role("button", name="Next appearance")).to_be_disabled()

        script.erase("p1", [f"p1@{10 * number}" for number in range(60)]).expire("p1").play(archive)
        await expect(page.get_by_role("dialog")).to_be_hidden()


async def test_a_long_appearance_plays_on_and_closing_ends_the_request(page, tmp_path):
    Script().show("p1", 10, 50).play(archive := Archive())
    archive.media.put(NAMES.whereabouts, Whereabouts(file=VideoFile(path=b"/tape", size=1)).model_dump_json().encode())
    clip = write(tmp_path / "clip.webm", scenery(2), [0, 30], codec="libvpx")
    refusal = {"error": {"code": "busy", "message": "too many clips are being made; try again"}}
    await page.route("**/clip?*start=8.5&end=38.5", lambda route: route.fulfill(status=429, json=refusal))
    await page.route("**/clip?*start=38.5&end=51", lambda _: None)
    async with opened(page, archive, "/#/news/people/p1"):
        await page.locator(".opener").click()
        await expect(page.locator(".note")).to_contain_text("Too many clips are being made; try again.")
        await page.route("**/clip?*start=8.5&end=38.5", lambda route: route.fulfill(path=clip))
        await page.get_by_role("button", name="Try again").click()
        await page.get_by_role("button", name="Play on").click()
        await expect(page.get_by_text("Making the clip")).to_be_visible()
        async with page.expect_event("requestfailed", lambda request: "start=38.5&end=51" in request.url):
            await page.get_by_role("button", name="Close").click()
        await expect(page.locator(".opener")).to_be_focused()


async def test_an_identity_and_an_alert_show_their_moments(page):
    async with network(simulated=True) as site:
        await two_channels(site)
        ada = await site.enrol("Ada", "ada", watch=True)
        await page.goto(f"{site.url}/#everyone/{ada}")
        await expect(page).to_have_title("Ada · Castline")
        await page.locator(".timeline li", has_text="sport").locator(".strip").click()
        await expect(facts(page)).to_contain_text("sport · ")
        await expect(page.locator(".timeline li:has(.playing) .name")).to_have_text(["sport"])
        await expect(page.locator(".note")).to_contain_text("made up")
        await page.locator(".appearance", has_text="news").first.get_by_role("button").click()
        await expect(page.locator(".timeline li:has(.playing) .name")).to_have_text(["news"])

        await page.locator(".appearance").get_by_role("link", name="sport").first.click()
        await expect(page.locator(".identity-note")).to_contain_text("Watched on every channel")
        await expect(page.locator(".about > .actions button").nth(1)).to_have_text("Hide")  # Not Watch.

        await site.air("late", *["ada"] * 3, at=time.time() - 6)
        await page.get_by_role("button", name="Show Ada on late").click()
        await expect(page.locator(".player header")).to_contain_text("Adalate · ")


async def test_a_feeds_picture_is_renewed_while_in_sight_and_marked_when_old(page):
    script, archive, asked = Script().watch(0, 2), Archive(clock := Clock()), []
    for number in range(30):
        script.watch(0, 2, f"a{number}")
    script.play(archive)

    def put_picture(width):
        Image.new("RGB", (width, 90)).save(file := io.BytesIO(), "JPEG")
        archive.media.put(NAMES.latest, file.getvalue())

    put_picture(160)
    page.on("request", lambda request: "/picture" in request.url and asked.append(request.url))
    await page.clock.install()
    async with opened(page, archive, "/#/"):
        await expect(page.locator(".latest:visible")).to_have_count(1)
        assert not asked
        await page.locator(".latest:visible").scroll_into_view_if_needed()
        picture = page.locator(".latest:visible img")
        await expect(picture).to_have_js_property("naturalWidth", 160)
        await expect(page.get_by_text("Old picture")).to_have_count(0)
        put_picture(120)
        await page.clock.fast_forward(5000)
        await expect(picture).to_have_js_property("naturalWidth", 120)
        clock.now += 60
        await expect(page.locator(".latest:visible")).to_contain_text("Old picture")
