"""The range control, as someone types in it and downloads from it."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from tests.dashboard.test_page import card, expect_cards, opened
from tests.gateway.parts import Script

pytestmark = pytest.mark.asyncio(loop_scope="module")


def three_people(start=0):
    archive, script = Archive(), Script()
    for number in range(3):
        script.show(f"p{number + 1}", start + 60 * number, start + 60 * (number + 1))
    script.play(archive)
    return archive


async def range_fields(page):
    await page.get_by_label("Time range").select_option("From … to")
    return page.get_by_label("From", exact=True), page.get_by_label("To", exact=True)


async def downloaded(link):
    async with link.page.expect_download() as download:
        await link.click()
    file = await download.value
    return file.suggested_filename, await file.path()


async def test_a_download_has_the_range_in_the_fields_before_the_page_has_caught_up(page):
    async with opened(page, three_people()):
        await expect_cards(page, 1, 2, 3)
        start, end = await range_fields(page)
        await page.route("**/people?*", lambda _: None)  # From now on, no refresh ever ends.
        await start.fill("1:10")
        await end.fill("1:40")
        name, path = await downloaded(page.get_by_role("link", name="JSON"))
        assert name == "news 1m10s to 1m40s.json"
        assert [(each["id"], each["screen_time"]) for each in json.loads(path.read_text())["people"]] == [("p2", 30)]
        await end.fill("1:4x")
        await page.get_by_role("link", name="CSV").click()
        await expect(page.locator(".toast")).to_contain_text("Nothing was downloaded")


async def test_a_field_is_faulted_only_once_it_is_done_and_the_page_stays(page):
    async with opened(page, three_people()):
        await expect_cards(page, 1, 2, 3)
        start, end = await range_fields(page)
        fault = page.locator(".range-fault")
        await start.fill("1:10")
        await expect_cards(page, 3, 2)
        await page.clock.install()
        for text, done, words in [
            ("1:", "Tab", "To: That is not a time"),
            ("9" * 30, "Enter", "No video is that long"),
            ("0:05", "Enter", "ends before it starts"),
        ]:
            await end.fill(text)
            await page.clock.run_for(2000)
            assert await fault.text_content() == ""
            await end.press(done)
            await expect(fault).to_contain_text(words)
            await expect(page.get_by_role("link", name="CSV")).to_be_visible()
            await expect_cards(page, 3, 2)

        await card(page, "p2").locator("a").press("Enter")
        await expect(page.locator(".appearance")).to_have_count(1)
        start, end = await range_fields(page)
        await start.fill("")
        await end.fill("0:30")
        await expect(page.get_by_text("They were not on in this range.")).to_be_visible()


async def test_a_date_is_typed_key_by_key_without_complaint(page):
    async with opened(page, three_people(datetime.fromisoformat("2026-03-01T18:00Z").timestamp())):
        await expect_cards(page, 1, 2, 3)
        start, _ = await range_fields(page)
        await start.focus()
        for key in [*"03012026060130", "P"]:
            await page.keyboard.press(key)
            assert await page.locator(".range-fault").text_content() == ""
        name, _ = await downloaded(page.get_by_role("link", name="CSV"))
        assert name == "news from 2026-03-01T180130 UTC.csv"
        await expect_cards(page, 3, 2)
        await start.fill("9999-01-01T00:00")
        await start.press("Enter")
        await expect(page.locator(".range-fault")).to_have_text("From: Give a year from 1970 to 2199.")


async def test_the_pages_clock_changes_are_those_of_zoneinfo(page):
    changes = {
        "Europe/Paris": ["2026-03-29", "2026-10-25"],
        "America/Santiago": ["2026-04-05", "2026-09-06"],
        "Australia/Lord_Howe": ["2026-04-05", "2026-10-04"],
        "Asia/Kathmandu": ["2026-01-01"],
    }
    walls = [
        (datetime.fromisoformat(day) + timedelta(minutes=15 * step), zone)
        for zone, days in changes.items()
        for day in days
        for step in range(-8, 20)
    ]
    async with opened(page, Archive()):
        convert = "async (all) => { const { secondsAt } = await import('/static/range/zones.js');"
        convert += " return all.map(([wall, zone]) => secondsAt(wall, zone)); }"
        found = await page.evaluate(convert, [[wall.isoformat(), zone] for wall, zone in walls])
    assert found == [wall.replace(tzinfo=ZoneInfo(zone)).timestamp() for wall, zone in walls]
