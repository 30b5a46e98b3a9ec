"""The address holds a page's range and filters, Back returns to the same spot, and no input takes the page away."""

import re
from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from tests.dashboard.network import network
from tests.dashboard.test_identities import tab
from tests.dashboard.test_page import card, expect_cards, opened
from tests.dashboard.test_ranges import range_fields, three_people
from tests.gateway.parts import Script

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_the_range_and_filters_outlast_a_persons_page_and_a_reload(page):
    async with opened(page, three_people()):
        start, _ = await range_fields(page)
        await card(page, "p1").hover()  # A list that keeps still under the pointer still answers a new filter.
        await start.fill("1:30")
        await page.get_by_label("Search by name").fill("person 2")
        await page.get_by_label("Show", exact=True).select_option("With passers-by")
        await expect_cards(page, 2)
        await card(page, "p2").click()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 2")
        await page.reload()
        await expect(start).to_have_value("1:30")
        await tab(page, "People")
        await expect(page.locator(".card .time")).to_have_text(["0:30"])
        await expect(page.get_by_label("Search by name")).to_have_value("person 2")
        await expect(page.get_by_label("Show", exact=True)).to_have_value("unlisted")
        await expect(page.get_by_label("Former people")).to_be_checked()


async def test_the_pages_about_all_casts_keep_theirs_and_a_report_hands_on_its_range(page):
    async with network() as site:
        for hour in 12, 15:
            await site.air("news", *["ada"] * 3, at=datetime(2026, 7, 1, hour, tzinfo=UTC).timestamp())
        for route, label in ("everyone", "Only watched"), ("gallery", "Only watched"), ("alerts", "Only unread"):
            await page.goto(f"{site.url}/#{route}")
            await expect(page.get_by_role("heading", level=1)).to_have_text(route.title())
            await page.get_by_label(label).check()
            await page.reload()
            await expect(page.get_by_label(label)).to_be_checked()

        await page.goto(f"{site.url}/#reports?start=2026-07-01T13:30&end=2026-07-01T14:30&zone=Europe/Paris")
        await page.locator(".figures-table a").press("Enter")
        await expect(page.locator(".appearance")).to_have_count(3)
        await expect(page.get_by_label("From", exact=True)).to_have_value("2026-07-01T11:30")


async def test_back_restores_the_list_its_scroll_and_its_focus(page):
    archive, script = Archive(), Script()
    for number in range(100):
        script.show(f"p{number}", 200 * number, 200 * number + 101 - number)
    script.play(archive)
    async with opened(page, archive):
        await page.get_by_role("button", name="Show more").click()
        opener = card(page, "p80").locator("a")
        await opener.hover()
        place = await opener.bounding_box()
        await opener.press("Enter")
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 80")
        assert await page.evaluate("scrollY") == 0
        await page.go_back()
        await expect(opener).to_be_focused()
        assert await opener.bounding_box() == pytest.approx(place, abs=2)

        opener = card(page, "p30").locator("a")
        await opener.hover()
        place = await opener.bounding_box()
        await opener.press("Enter")
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 30")
        await page.reload()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 30")
        for come_back in page.go_back, page.reload:
            await come_back()
            await expect(opener).to_be_in_viewport()
            assert await opener.bounding_box() == pytest.approx(place, abs=2)


async def test_no_input_or_address_takes_the_page_away(page):
    async with opened(page, three_people()) as url:
        start, _ = await range_fields(page)
        await start.fill("9" * 400)
        await start.press("Enter")
        await expect(page.get_by_text("No video is that long")).to_be_visible()
        search = page.get_by_label("Search by name")
        await search.evaluate("field => field.removeAttribute('maxlength')")
        await search.fill("x" * 201)
        await expect(page.get_by_role("alert")).to_contain_text("Change the filters")
        await search.fill("person 3")
        await expect_cards(page, 3)
        await expect(page.get_by_role("alert")).to_be_hidden()

        everyone = "/news/people?start=1e999&end=%ff&range=constructor&show=x&stream=gone&former=2"
        shown = {everyone: "Person 1", "/%": "Channels", "/news/constructor": "Person 1", "/.": "No cast named"}
        shown |= {f"/{'x' * 500}": "No cast named", "/news?q=" + "x" * 500: "Nobody matches"}
        shown |= {f"/news/people/{'p' * 500}": "Nobody by that id", "reports?by=&zone=Mars": "cannot be made"}
        for address, text in shown.items():
            await page.goto(f"{url}/#{address}")
            await expect(page.locator("main").get_by_text(text).first).to_be_visible()
            await expect(page.get_by_role("alert")).to_be_hidden()


async def test_a_proxys_refusal_is_told_in_plain_words(page):
    async with opened(page, three_people()):
        await expect_cards(page, 1, 2, 3)
        for status, words in (414, "refused as too large"), (502, "Connection lost"):
            await page.route(re.compile("/people"), lambda route, _, status=status: route.fulfill(status=status))
            await expect(page.get_by_role("alert")).to_contain_text(words)
            await expect_cards(page, 1, 2, 3)
