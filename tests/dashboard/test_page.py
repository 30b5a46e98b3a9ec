import base64
from contextlib import asynccontextmanager
from itertools import islice
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from castline.gateway import create_app, serving
from castline.simulator import Broadcast
from castline.simulator.avatars import avatar
from tests.gateway.parts import Clock, MemoryIntake, Script

pytestmark = pytest.mark.asyncio(loop_scope="module")

JPEG = base64.b64decode(avatar(1, 1.0))


def server(archive, port=0, **options):
    return serving(create_app(archive, MemoryIntake(), **options), "127.0.0.1", port)


@asynccontextmanager
async def opened(page, archive, path="/", **options):
    async with server(archive, **options) as url:
        await page.goto(url + path)
        yield url


def card(page, person):
    return page.locator(f'.card[data-person="{person}"]')


async def expect_cards(page, *numbers):
    await expect(page.locator(".card .name")).to_have_text([f"Person {number}" for number in numbers])


async def test_people_appear_while_video_arrives(page):
    archive = Archive(clock := Clock())
    async with opened(page, archive):
        await expect(page.get_by_text("Waiting for video")).to_be_visible()
        script = Script().watch(0, 2).play(archive)
        await expect(page.get_by_text("No faces yet")).to_be_visible()

        script.show("p1", 2, 65, jpeg=JPEG).show("p2", 65, 67).show("p1", 67, 69).play(archive)
        await expect_cards(page, 1, 2)
        await expect(card(page, "p1")).to_contain_text("On air Person 1 1:05 on screen 2 appearances Since 1:07")
        await expect(card(page, "p1").locator("img")).to_have_js_property("naturalWidth", 192)
        await expect(card(page, "p2")).to_contain_text("0:02 on screen 1 appearance Last seen 1:07")
        await expect(card(page, "p2").locator("img")).to_be_hidden()
        await expect(page.locator(".tally:visible")).to_have_count(1)
        await expect(page.locator(".chip .name")).to_have_text(["Person 1"])
        await expect(page.get_by_text("Simulated")).to_be_hidden()

        clock.now += 60
        await expect(page.get_by_text("No video since")).to_be_visible()
        await expect(page.locator(".tally:visible")).to_have_count(0)
        script.expire("p1").expire("p2").play(archive)
        await expect(page.get_by_text("No faces found")).to_be_visible()


async def test_an_update_is_pushed_and_changes_the_card_in_place(page):
    archive = Archive()
    script = Script().show("p1", 0, 2, jpeg=JPEG).play(archive)
    # Without its long timer the page cannot poll, so only the live feed can bring the change.
    await page.add_init_script("{ const set = setTimeout; setTimeout = (call, ms) => ms !== 1000 && set(call, ms); }")
    async with opened(page, archive):
        await expect(card(page, "p1").locator("img")).to_be_visible()
        await card(page, "p1").evaluate("card => { card.old = true; }")
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        script.show("p1", 2, 9).play(archive)
        await expect(card(page, "p1")).to_contain_text("0:09")
        await expect(card(page, "p1")).to_have_js_property("old", True)
        assert not [url for url in requests if "thumbnail" in url]


async def test_cards_hold_still_under_the_pointer(page):
    archive = Archive()
    script = Script().show("p1", 0, 5).show("p2", 5, 8).show("p3", 8, 9).play(archive)
    async with opened(page, archive):
        await card(page, "p3").hover()
        place = await card(page, "p3").bounding_box()
        script.merge("p2", "p3").show("p3", 9, 20).show("p4", 20, 50).watch(50, 52).play(archive)
        await expect_cards(page, 1, 2, 3, 4)
        await expect(card(page, "p3")).to_contain_text("0:15")
        assert await card(page, "p3").bounding_box() == pytest.approx(place, abs=0.5)
        await page.mouse.move(0, 0)
        await expect_cards(page, 4, 3, 1)


async def test_the_page_survives_a_restart_and_a_reset(page):
    before, after = Archive(), Archive()
    Script().show("p1", 0, 2).show("p2", 2, 3).play(before)
    async with opened(page, before) as url:
        await expect_cards(page, 1, 2)
    await expect(page.get_by_role("alert")).to_contain_text("Connection lost")
    await expect_cards(page, 1, 2)
    Script(epoch="second").show("p7", 0, 2).play(after)
    async with server(after, urlsplit(url).port):
        await expect_cards(page, 7)
        await expect(page.get_by_role("alert")).to_be_hidden()
        await expect(page.get_by_role("status")).to_have_text("Live")


async def test_the_overview_shows_who_is_on_air_and_marks_a_stalled_feed(page):
    archive = Archive(clock := Clock())
    Script("a").show("p1", 0, 2).play(archive)
    Script("b").show("p2", 2e9, 2e9 + 2).play(archive)
    clock.now += 60
    Script("c").show("p3", 2e9, 2e9 + 2).play(archive)
    async with opened(page, archive):
        await expect(page.locator(".channel .state")).to_have_text(["Stopped", "Stalled", "Live"])
        await expect(page.locator(".channel .chip .name")).to_have_text(["Person 3"])
        await page.get_by_role("link", name="Person 3").click()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 3")


async def test_casts_are_opened_by_keyboard_and_their_names_stay_text(page):
    archive, name = Archive(), "z/<b>ü</b>  #1?%"
    Script().show("p1", 0, 2).play(archive)
    Script(name).assign("<i>/?&", "p2", 1e9, 1e9 + 2, jpeg=JPEG).listed("p2").watch(1e9, 1e9 + 4, name).play(archive)
    async with opened(page, archive):
        await page.get_by_role("link", name="z/<b>").press("Enter")
        await expect_cards(page, 2)
        await page.reload()
        await expect(page.get_by_role("heading", level=1)).to_have_text(name)
        await expect(card(page, "p2").locator("img")).to_be_visible()
        await expect(card(page, "p2")).to_contain_text("01:46")
        await expect(page.locator("b, i")).to_have_count(0)


async def test_a_range_and_a_search_narrow_the_cards_and_the_report(page):
    archive = Archive()
    Script().show("p1", 0, 60).show("p2", 60, 100).show("p3", 200, 210).play(archive)
    async with opened(page, archive):
        await expect(card(page, "p1").locator(".strip .span")).to_have_count(1)
        await expect(card(page, "p1").locator(".strip .gap")).to_have_count(1)
        await page.get_by_label("Time range").select_option("From … to")
        await page.get_by_label("From", exact=True).fill("0:55")
        await card(page, "p2").locator("a").press("Enter")
        await expect(page.get_by_role("heading", level=1)).to_have_text("Person 2")
        await page.go_back()
        await expect(page.locator(".card .time")).to_have_text(["0:40", "0:10", "0:05"])
        await page.get_by_label("Search by name").fill("person 1")
        await expect_cards(page, 1)
        async with page.expect_download() as download:
            await page.get_by_role("link", name="CSV").click()
        rows = (await (await download.value).path()).read_text().splitlines()
        assert rows[1:] == ["person,p1,,,5.0,1,55.0,60.0", "gap,,,one,100.0,,100.0,200.0"]
        await page.get_by_label("Search by name").fill("nobody")
        await expect(page.get_by_text("Nobody matches")).to_be_visible()


async def test_an_address_may_name_a_cast_that_has_not_begun(page):
    archive = Archive()
    Script().show("p1", 0, 2).play(archive)
    async with opened(page, archive, "/#/sport"):
        await expect(page.get_by_text("No cast named “sport”")).to_be_visible()
        Script("sport").show("p5", 0, 2).play(archive)
        await expect_cards(page, 5)


async def test_a_large_cast_is_shown_a_page_at_a_time(page):
    archive, script = Archive(), Script()
    for number in range(100):
        script.show(f"p{number}", number, number + 1)
    script.play(archive)
    async with opened(page, archive):
        await expect(page.get_by_text("Showing 60 of 100")).to_be_visible()
        await expect(page.locator(".chip .name")).to_have_text(["Person 99"])
        await page.get_by_role("button", name="Show more").press("Enter")
        await expect(page.locator(".card")).to_have_count(100)


async def test_the_demo_is_marked_and_fits_a_phone(page):
    archive, script = Archive(), Script("a very long name " * 10)
    for shot in islice(Broadcast(script.cast, seed=1), 60):
        script.simulate(shot)
    script.play(archive)
    await page.set_viewport_size({"width": 360, "height": 740})
    async with opened(page, archive, simulated=True):
        await expect(page.get_by_text("Simulated")).to_be_in_viewport()
        await expect(page.locator(".card img[src]")).to_have_count(archive.cast(script.cast).people)
        first, second = [await page.locator(".card").nth(at).bounding_box() for at in (0, 1)]
        assert first["y"] == second["y"]
        for name in "People", "Person 1", "Review", "Corrections", "Channels":
            await page.get_by_role("link", name=name).first.click()
            await page.wait_for_timeout(400)
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, name
