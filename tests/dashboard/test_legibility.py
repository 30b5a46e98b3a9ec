"""Names in any script and of any length can be read and found, and a finger can hit every control."""

import time

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from castline.messages.text import searchable
from tests.dashboard.network import network
from tests.dashboard.test_page import card, opened
from tests.gateway.parts import Script

pytestmark = pytest.mark.asyncio(loop_scope="module")

ARABIC, HEBREW = "قناة الأخبار", "חדשות"
LONG = "Maria del Carmen Fernández de la Cruz y Villanueva-Wolfeschlegelstein"

LEFT_EDGES = """(element, parts) => parts.map((part) => {
  const [range, at] = [new Range(), element.textContent.indexOf(part)];
  range.setStart(element.firstChild, at);
  range.setEnd(element.firstChild, at + part.length);
  return range.getBoundingClientRect().left;
})"""
SMALL_TARGETS = """targets => targets.filter((target) => {
  const { width, height } = (target.closest("label") ?? target).getBoundingClientRect();
  return target.checkVisibility() && Math.min(width, height) < 43.9;
}).map((target) => target.outerHTML)"""


async def test_a_name_from_right_to_left_leaves_the_words_round_it_in_order(page):
    archive = Archive()
    for cast in ARABIC, HEBREW:
        Script(cast).show("p1", 0, 75).play(archive)
    async with opened(page, archive):
        for cast in ARABIC, HEBREW:
            footer = page.locator(".channel > .seen", has_text=cast)
            edges = await footer.evaluate(LEFT_EDGES, ["1 person", cast, "·", "1:15"])
            assert edges == sorted(edges)
        await footer.click(force=True)
        await expect(page).to_have_title(f"\u2068{HEBREW}\u2069 · Castline")


async def test_a_long_name_is_read_in_full_by_pointer_keyboard_and_touch(page):
    archive = Archive()
    Script().show("p1", 0, 2).name("p1", LONG).play(archive)
    await page.set_viewport_size({"width": 360, "height": 740})
    async with opened(page, archive):
        name, whole = card(page, "p1").locator(".name"), page.locator(".whole-text:visible")
        await name.hover()
        await expect(name).to_have_attribute("title", LONG)
        await name.dispatch_event("pointerover", {"pointerType": "touch"})
        await expect(whole).to_have_text(LONG)
        await page.keyboard.press("Escape")
        await expect(whole).to_have_count(0)
        await card(page, "p1").locator("a").focus()
        await expect(whole).to_have_text(LONG)
        await expect(whole).to_be_in_viewport(ratio=1)
        await page.keyboard.press("Enter")
        heading = page.get_by_role("heading", level=1, name=LONG)
        assert await heading.evaluate("heading => heading.scrollWidth <= heading.clientWidth")


async def test_the_page_folds_a_name_as_the_service_does(page):
    latin = [chr(code) for code in [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)]]
    names = [*latin, "Đặng  Thị", "ΟΔΥΣΣΕΎΣ", "مُحَمَّد", "שָׁלוֹם", "कुमार", "สุดา", "ｶﾞｲ", "Йозеф", "김민준"]
    async with opened(page, Archive()):
        script = "async names => names.map((await import('/static/searchable.js')).searchable)"
        folded = dict(zip(names, await page.evaluate(script, names), strict=True))
    assert folded == {name: searchable(name) for name in names}
    assert folded["Đặng  Thị"] == "dang thi"


async def test_on_a_phone_every_target_is_44_pixels_and_everything_fits(page):
    await page.set_viewport_size({"width": 360, "height": 740})
    async with network(simulated=True) as site:
        await site.enrol("Ada", "ada", watch=True)
        await site.air("news", *["ada"] * 3, at=time.time() - 6)
        await site.air("sport", *map(str, [*range(12)] * 3))
        drawn = {"/": ".channel", "/news?range=custom": ".card", "everyone": "[data-identity]"}
        drawn |= {"reports": "td", "search": "[type=file]", "alerts": ".alert-list li"}
        for route, part in drawn.items():
            await page.goto(f"{site.url}/#{route}")
            await expect(page.locator(part).first).to_be_visible()
            targets = page.locator("a, button:not(.part), input, select, summary")
            assert await targets.evaluate_all(SMALL_TARGETS) == [], route
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, route
        assert (await page.get_by_role("banner").bounding_box())["height"] < 3 * 44

        await page.goto(f"{site.url}/#/sport/people/p1")
        await page.get_by_label("Choose the appearance").first.check()
        await page.get_by_role("button", name="Not this person…").click()
        await expect(page.locator(".choices .face")).to_have_count(11)
        await expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
        assert (await page.locator(".choices .chip").last.bounding_box())["height"] > 50  # Squashed, it is 44.
