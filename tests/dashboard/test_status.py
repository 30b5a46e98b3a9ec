"""The page says what is so: who is on, whether video is arriving, whether the service answers, and who is signed in."""

import signal
import time

import pytest
from playwright.async_api import expect

from castline.archive import Archive
from castline.gateway import Tokens
from castline.messages.media import Names
from tests.cli.command import serving
from tests.dashboard.network import network
from tests.dashboard.test_alerts import HIDE_TAB, unread
from tests.dashboard.test_identities import TOKENS, sign_in
from tests.dashboard.test_page import expect_cards, opened
from tests.gateway.parts import Clock, Script

pytestmark = pytest.mark.asyncio(loop_scope="module")

CUT_NAMES = """names => names.filter((name) => {
  const [own, tile] = [name, name.closest(".channel")].map((each) => each.getBoundingClientRect());
  return name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight || own.right > tile.right;
}).map((name) => name.textContent)"""


def together(script, numbers, stream="one", listed=True):
    for number in numbers:
        script.assign(f"t{number}", f"p{number}", 0, 2, stream=stream).listed(f"p{number}", listed)
    return script.watch(0, 2, stream)


@pytest.mark.parametrize("width", [1280, 360])
async def test_a_tile_accounts_for_everyone_on_screen_and_opens_its_own_stream(page, width):
    archive, script = Archive(Clock()), Script()
    together(script, range(110, 124), "crowd")
    together(script, [7], "glimpse", listed=False)
    together(script, [13], "solo").play(archive)
    await page.set_viewport_size({"width": width, "height": 800})
    async with opened(page, archive, "/#/"):
        crowd, glimpse, solo = (page.locator(".channel", has_text=name) for name in ("crowd", "glimpse", "solo"))
        await expect(glimpse).to_contain_text("1 face on screen, not listed yet")
        fitting = 4 if width > 360 else 3
        await expect(crowd.locator(".chip")).to_have_count(fitting)
        await crowd.get_by_role("button", name=f"+{14 - fitting} more").click()
        await expect(crowd.locator(".chip")).to_have_count(12)
        await expect(crowd.get_by_text("+2 more")).to_be_visible()
        assert await page.locator(".chip .name").evaluate_all(CUT_NAMES) == []

        await solo.get_by_role("link", name="solo").click()
        await expect_cards(page, 13)
        await expect(page.get_by_label("On air now").locator(".name")).to_have_text(["Person 13"])


async def test_a_file_says_that_it_has_finished(page):
    archive = Archive(clock := Clock())
    clock.now = time.time() - 60
    Script().show("p1", 0, 2).play(archive)
    archive.endings.note(Names.of("news", "one"))
    clock.now += 60
    async with opened(page, archive):
        await expect(page.get_by_text("The video has finished")).to_be_visible()
        await expect(page.get_by_role("status")).to_have_text("Finished")
        await page.get_by_role("link", name="Channels").click()
        await expect(page.locator(".state")).to_have_text("Finished")
        muted = await page.locator(".live-count").evaluate("count => getComputedStyle(count).color")
        for word in page.locator(".state"), page.get_by_role("status"):
            await expect(word).to_have_css("color", muted)


async def test_a_frozen_service_is_not_called_live_and_the_page_recovers(page):
    with serving("demo", "--channels", 1) as demo:
        await page.goto(f"{demo.url}/#/")
        await expect(page.get_by_role("status")).to_have_text("Live")
        demo.send_signal(signal.SIGSTOP)
        try:
            await expect(page.get_by_role("status")).to_have_text("Not answering")
            await expect(page.locator(".state")).to_be_hidden()
        finally:
            demo.send_signal(signal.SIGCONT)
        await expect(page.get_by_role("status")).to_have_text("Live")
        await expect(page.get_by_role("alert")).to_be_hidden()


async def test_signing_out_says_if_it_fails_and_else_leaves_nothing_in_any_tab(page):
    async with network("w" * 16, tokens=Tokens(TOKENS)) as site:
        await site.enrol("Ada", "ada", watch=True)
        await site.air("news", *["ada"] * 3, at=time.time() - 6)
        await sign_in(page, site, "w" * 16)
        other = await page.context.new_page()
        await other.add_init_script(HIDE_TAB)
        await other.goto(site.url)
        await expect(other).to_have_title("(1) Castline")

        await page.context.set_offline(True)
        await page.get_by_role("button", name="Sign out").click()
        await expect(page.locator(".toast")).to_contain_text("you are still signed in. Castline did not answer.")
        await page.context.set_offline(False)
        await expect(unread(page)).to_have_count(1)

        await page.get_by_role("button", name="Sign out").click()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
        for each in page, other:
            await expect(each).to_have_title("Castline")
            assert "Ada" not in await each.content()

        await page.context.set_offline(True)
        await page.get_by_label("Token").fill("w" * 16)
        await page.keyboard.press("Enter")
        await expect(page.locator(".sign-in .fault")).to_have_text("Castline did not answer.")
