"""What the archive outlasts: former people, resets, and a database that is away."""

import csv
from contextlib import closing

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from castline.messages import Corrected
from tests.archive.servers import Postgres
from tests.dashboard.test_analyst import heading, press, scene
from tests.dashboard.test_page import JPEG, card, expect_cards, opened
from tests.gateway.parts import Script
from tests.gateway.service import service

pytestmark = pytest.mark.asyncio(loop_scope="module")


def hide(script, person, correction):
    unused = dict.fromkeys(["undoes", "restores", "refused", "reason"])
    fields = {"correction": correction, "action": "hide", "by": "ann", "at": 0, "others": [], "on": False}
    return script._add(Corrected, person=person, **fields, **unused)


def two_lives():
    """p1~1 is from before the reset, p2 has expired, and p1 is in the cast. Both corrections have the same `seq`."""
    archive = Archive()
    hide(Script().show("p1", 0, 60, jpeg=JPEG), "p1", "old").play(archive)
    script = hide(Script(epoch="second").show("p1", 60, 70, jpeg=JPEG), "p1", "new")
    script.show("p2", 70, 100).watch(100, 20_000).expire("p2").play(archive)
    return archive


async def reported(page):
    async with page.expect_download() as download:
        await page.get_by_role("link", name="CSV").click()
    rows = csv.reader((await (await download.value).path()).read_text().splitlines())
    return [row[1] for row in rows if row[0] == "person"]


async def test_the_cards_and_the_report_agree_about_former_people(page):
    async with opened(page, two_lives()):
        await expect_cards(page, 1)
        assert await reported(page) == ["p1"]
        await page.get_by_label("Time range").select_option("From … to")
        await page.get_by_label("From", exact=True).fill("0:55")
        await expect_cards(page, 2, 1, "1~1")
        await expect(page.locator(".card .tally")).to_have_text(["Former", "", "Former"])
        assert await reported(page) == ["p2", "p1", "p1~1"]
        await page.get_by_label("Former people").uncheck()
        await expect_cards(page, 1)
        assert await reported(page) == ["p1"]


async def test_former_people_are_found_without_a_range_and_show_their_record(page):
    async with opened(page, two_lives()):
        await page.get_by_label("Search by name").fill("person 2")
        await expect(page.get_by_text("or add former people")).to_be_visible()
        await page.get_by_label("Former people").check()
        await expect_cards(page, 2)
        await page.get_by_label("Search by name").fill("")
        for person, fate in ("p2", "They expired"), ("p1~1", "before a reset"):
            await card(page, person).locator("a").press("Enter")
            await expect(page.locator(".about")).to_contain_text(fate)
            await expect(page.locator(".title .tally")).to_have_text("Former")
            await expect(page.locator(".appearance")).to_have_count(1)
            await expect(page.locator(".strip .span")).to_have_count(1)
            await expect(page.locator("main button:not(.opener):visible")).to_have_text(["Erase…"])
            await expect(page.locator("main input:visible")).to_have_count(0)
            await page.go_back()


async def test_someone_from_before_a_reset_is_erased(page):
    async with service() as running:
        Script("cast", epoch="earlier").show("p1", 0, 1, stream="other").play(running.archive)
        await running.send(scene())
        await page.goto(f"{running.url}/#/cast/people/p1~1")
        await heading(page).to_have_text("Person 1~1")
        await press(page, "Erase…")
        await press(page, "Erase for good")
        await heading(page).to_have_text("cast")
        await page.goto(f"{running.url}/#/cast/people/p1~1")
        await expect(page.get_by_text("Nobody by that id")).to_be_visible()


async def test_the_trail_offers_no_undo_from_before_a_reset(page):
    async with opened(page, two_lives(), "/#/news/corrections"):
        rows = page.locator(".trail li")
        await expect(page.locator(".deed")).to_have_text(["ann showed Person 1 again", "ann showed Person 1~1 again"])
        await expect(rows.first.get_by_role("button")).to_have_text(["Undo"])
        await expect(rows.last.get_by_role("button")).to_have_count(0)
        await expect(rows.last).to_contain_text("Before a reset")


async def test_the_page_says_that_the_database_is_away_and_recovers(page):
    with Postgres() as server, closing(Archive(database=server.new_database())) as archive:
        archive.upgrade()
        script = Script().show("p1", 0, 5).play(archive)
        async with opened(page, archive):
            await expect_cards(page, 1)
            server.stop()
            await expect(page.get_by_role("alert")).to_contain_text("database is away")
            await expect(page.get_by_role("status")).to_have_text("Archive away")
            await expect_cards(page, 1)
            await page.reload()
            await expect(page.get_by_role("alert")).to_contain_text("database is away")
            server.start()
            script.show("p2", 5, 7).play(archive)
            await expect_cards(page, 1, 2)
            await expect(page.get_by_role("alert")).to_be_hidden()
