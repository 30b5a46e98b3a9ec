"""A report, from the page through the real engine, directory and archive, and back."""

import re
from datetime import datetime

import pandas as pd
import pytest
from playwright.async_api import expect

from castline.archive import Archive
from castline.gateway import Tokens
from tests.dashboard.network import network
from tests.dashboard.test_identities import TOKENS, sign_in, tab
from tests.dashboard.test_page import expect_cards, opened
from tests.dashboard.test_ranges import downloaded, range_fields
from tests.gateway.parts import Script

pytestmark = pytest.mark.asyncio(loop_scope="module")

CLOCKS_GO_BACK = datetime.fromisoformat("2026-10-25T01:00Z").timestamp()
SCHEDULE = "channel,start,end,title\nnews,2026-10-25T00:00Z,2026-10-25T01:00Z,<b>Late</b>\nnews,soon,,Lost\n"


async def around_the_clock_change(site):
    """On news, Ada has 4 s before it and 8 s after, and Bo 4 s and 2 s. On sport, Ada has 6 s after it."""
    await site.air("news", *["ada", "bo"] * 3, *["ada"] * 3, at=CLOCKS_GO_BACK - 8)
    await site.air("sport", *["ada"] * 3, at=CLOCKS_GO_BACK + 60)
    await site.enrol("Ada", "ada", attributes={"Party": "Green"})
    await site.enrol("Bo", "bo")


async def expect_rows(page, *rows):
    """Each is the text of its cells, up to the airtime."""
    starts = [re.compile("^" + re.escape("".join(row))) for row in rows]
    await expect(page.locator(".figures-table :is(tbody, tfoot) tr")).to_have_text(starts)


def group_by(page, name):
    return page.get_by_role("group", name="Group by").get_by_role("button", name=name).click()


async def test_the_address_keeps_the_question_and_a_figure_opens_its_appearances(page):
    async with network() as site:
        await around_the_clock_change(site)
        await page.goto(f"{site.url}/#reports")
        await expect_rows(page, ("Ada", "18.0 s"), ("Bo", "6.0 s"), ("Total", "24.0 s"))
        await page.locator("summary", has_text="Channels").first.click()
        await page.get_by_label("Search channels").fill("NE")
        await expect(page.locator(".offers label:visible")).to_have_text(["news"])
        await page.get_by_label("news", exact=True).check()
        await page.keyboard.press("Escape")
        await page.get_by_label("Time zone").select_option("Europe/Paris")
        for name in "Hour", "Party", "Person":
            await group_by(page, name)
        await page.reload()
        first, second = "Sun 25 Oct 2026, 02:00 (+02:00)", "Sun 25 Oct 2026, 02:00 (+01:00)"
        later = (second, "Green", "8.0 s"), (second, "No party", "2.0 s"), ("Total", "18.0 s")
        await expect_rows(page, (first,), (first,), *later)
        await expect(page.locator(".series li")).to_have_text(["Green", "No party"])
        await expect(page.locator(".statement")).to_contain_text("Europe/Paris")
        await expect(page.locator(".watched dd")).to_have_text("100%")

        await page.locator(".plot button").first.focus()
        for key in "ArrowRight", "ArrowUp", "Enter":
            await page.keyboard.press(key)
        await expect(page.locator(".behind header p")).to_have_text("2.0 s in 1 appearance")
        await expect(page.locator(".behind .appearance img")).to_have_js_property("naturalWidth", 192)
        await page.locator(".behind .opener").press("Enter")
        await expect(page.locator(".player h2")).to_have_text("Bo")
        await expect(page.locator(".player header p")).to_contain_text("02:00")
        await page.locator("tfoot button").click()
        await expect(page.locator(".behind .appearance")).to_have_count(9)

        await page.go_back()
        await expect(page.locator(".figures-table thead")).to_contain_text("PersonHourParty")
        await page.set_viewport_size({"width": 360, "height": 740})
        await page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


async def test_with_a_token_a_schedule_is_uploaded_and_the_files_download(page):
    async with network("w" * 16, tokens=Tokens(TOKENS)) as site:
        await around_the_clock_change(site)
        await sign_in(page, site, "w" * 16)
        await tab(page, "Reports")
        for name in "Programme", "Person":
            await group_by(page, name)
        await expect_rows(page, ("No programme", "24.0 s"), ("Total",))
        for content, words in ("nothing useful", "tv.csv: "), (SCHEDULE, "Took 1 programme and 0 breaks"):
            file = {"name": "tv.csv", "mimeType": "text/csv", "buffer": content.encode()}
            await page.get_by_label("Schedule file").set_input_files(file)
            await page.get_by_role("button", name="Upload").click()
            await expect(page.locator(".receipt")).to_contain_text(words)
        await expect(page.get_by_label("Left out")).to_contain_text("Line 3")
        await expect_rows(page, ("No programme", "16.0 s"), ("<b>Late</b>", "8.0 s"), ("Total",))

        await group_by(page, "Party")
        await expect(page.locator(".series li")).to_have_count(2)
        await page.get_by_role("button", name="<b>Late</b>: 8.0 s", exact=True).click()
        await expect(page.locator(".behind header p")).to_have_text("8.0 s in 4 appearances")
        await page.get_by_label("Part of the figure").select_option(index=1)
        await expect(page.locator(".behind header p")).to_have_text("4.0 s in 2 appearances")

        _, end = await range_fields(page)
        await end.fill("2026-10-25T01:00")
        name, path = await downloaded(page.get_by_role("link", name="Parquet"))
        assert re.fullmatch(r".*2026-10-25T01.*\.parquet", name)
        assert pd.read_parquet(path)["seconds"].sum() == 8
        for label, suffix in ("XLSX", ".xlsx"), ("OTIO", ".otio"), ("CSV", ".csv"):
            for link in await page.get_by_role("link", name=label).all():
                assert (await downloaded(link))[0].endswith(suffix)

        await page.goto(f"{site.url}/#reports?zone=Mars/Olympus")
        await expect(page.locator(".notice")).to_contain_text(re.compile("cannot be made.*Mars/Olympus"))
        await page.get_by_role("link", name="XLSX").click()
        await expect(page.locator(".toast")).to_contain_text(re.compile("Nothing was downloaded.*Mars/Olympus"))


async def test_a_files_cast_leads_to_its_report_and_an_empty_one_says_why(page):
    archive = Archive()
    async with opened(page, archive, "/#reports") as url:
        await expect(page.get_by_text("Nothing has been watched yet", exact=True)).to_be_visible()
        Script().show("p1", 0, 60).show("p2", 3590, 3620).play(archive)
        await page.goto(f"{url}/#/news")
        await expect_cards(page, 1, 2)
        start, _ = await range_fields(page)
        await start.fill("0:50")
        await page.get_by_role("link", name="XLSX").click()
        await expect_rows(page, ("Person 2",), ("Person 1",), ("Total", "40.0 s"))
        await group_by(page, "Hour")
        await expect(page.locator(".tick")).to_have_text(["0:00:00", "1:00:00"])
        await start.fill("5:00:00")
        await start.press("Enter")
        await expect(page.get_by_text("Nothing was watched in this range", exact=True)).to_be_visible()
