"""Stills are told from people who are there, and doubtful appearances can be picked out."""

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from tests.dashboard.test_page import card, expect_cards, opened
from tests.gateway.test_stills import bulletin

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_photograph_ranks_last_and_does_not_look_on_air(page):
    script = bulletin(archive := Archive())
    async with opened(page, archive):
        await expect_cards(page, 1, 2)
        await expect(card(page, "p1")).to_contain_text("0:16 in person")
        await expect(card(page, "p1")).to_contain_text("+ 0:04 as a still")
        await expect(card(page, "p2")).to_contain_text("Only a still Person 2 0:30 as a still")
        await expect(page.locator(".now .chip .seen")).to_have_text(["Shown as a still"])
        await expect(page.locator(".on-air")).to_have_count(0)

        script.show("p1", 50, 52, still=True).play(archive)
        await expect(card(page, "p1").locator(".tally")).to_have_text("On as a still")
        script.show("p2", 52, 72).play(archive)
        await expect_cards(page, 2, 1)
        await expect(card(page, "p2")).to_contain_text("On air Person 2 0:20 in person")


async def test_on_air_now_puts_stills_last_unless_another_stream_has_them_in_person(page):
    script = bulletin(archive := Archive()).assign("beside", "p1", 45, 50).play(archive)
    async with opened(page, archive, "/#/news"):
        await expect(page.locator(".now .chip .seen")).to_have_text(["Since 0:45", "Shown as a still"])
        script.assign("elsewhere", "p2", 40, 50, stream="a").watch(40, 50, "a").play(archive)
        await expect(page.locator(".now .chip.on-air")).to_have_count(2)
        await expect(page.locator(".now .chip")).to_have_count(2)


async def test_a_persons_page_marks_stills_and_picks_out_the_doubtful(page):
    script = bulletin(archive := Archive())
    async with opened(page, archive, "/#/news/people/p1"):
        await expect(page.locator(".about")).to_contain_text("0:16 in person · 0:04 as a still · 4 appearances")
        await expect(page.locator(".strip .still")).to_have_count(1)
        await expect(page.locator(".appearance .tally")).to_have_text(["Still", "", "", ""])
        await expect(page.locator(".confidence")).to_have_text(["90% sure", "", "40% sure", "98% sure"])
        await expect(page.locator(".doubtful .confidence")).to_have_text(["40% sure"])
        await page.get_by_label("Only doubtful").check()
        await expect(page.locator(".confidence")).to_have_text(["40% sure"])
        script.assign("p1@10", "p1", 10, 14, confidence=0.897).play(archive)
        await expect(page.locator(".confidence")).to_have_text(["89% sure"])
        script.assign("p1@10", "p1", 10, 14, confidence=0.93).play(archive)
        await expect(page.get_by_text("None of their appearances is doubtful")).to_be_visible()
        await page.get_by_label("Only doubtful").uncheck()
        await expect(page.locator(".confidence")).to_have_text(["90% sure", "", "93% sure", "98% sure"])
