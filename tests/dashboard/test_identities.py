"""One human across channels, from the page through the real directory and back."""

import re
import time

import pytest
from playwright.async_api import expect

from castline.gateway import Tokens
from castline.gateway.tokens import Caller
from tests.dashboard.network import network, photo
from tests.dashboard.test_analyst import heading, press

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def two_channels(site):
    """Ada is on both channels, and is p1 of each. Bo is on news, and Cy on sport."""
    await site.air("news", ("ada", "bo"), *["ada", "ada", "bo"] * 3)
    await site.air("sport", ("ada", "cy"), *["ada", "cy"] * 3)


def tab(page, name):
    return page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


async def open_ada(page, site):
    await page.goto(f"{site.url}/#everyone")
    await page.locator(".card", has_text="2 channels").locator("a").press("Enter")
    await expect(page.locator(".members li")).to_have_count(2)


async def test_an_identity_has_a_row_for_each_channel_and_its_name_shows_on_all(page):
    name = "<b>Ada</b>"
    async with network() as site:
        await two_channels(site)
        await open_ada(page, site)
        await expect(page.locator(".timeline li")).to_have_text(["news 0:14", "sport 0:08"])
        await expect(page.locator(".appearance")).to_have_count(11)
        await page.get_by_label("Channel", exact=True).select_option("sport")
        await expect(page.locator(".appearance")).to_have_count(4)
        await page.get_by_label("Name", exact=True).fill(name)
        await page.keyboard.press("Enter")
        await heading(page).to_have_text(name)

        await press(page, "Attributes…")
        await page.keyboard.type("Party")
        await page.keyboard.press("Tab")
        await page.keyboard.type("<i>Green</i>\n")
        await expect(page.locator(".attributes")).to_have_text("Party<i>Green</i>")
        await expect(page.locator("b, i")).to_have_count(0)
        await page.locator(".toast", has_text="Attributes saved").get_by_role("button", name="Undo").click()
        await expect(page.locator(".attributes")).to_be_hidden()

        await page.locator(".members li", has_text="sport").get_by_role("link").click()
        await expect(page.locator(".identity-note")).to_contain_text(
            "The name is shared from their identity. Also on 1"
        )
        await heading(page).to_have_text(name)
        await page.get_by_role("link", name="Open their identity").click()
        await expect(page.locator(".members li")).to_have_count(2)
        await tab(page, "Everyone")
        await page.get_by_label("Search by name").fill("ada")
        await expect(page.locator(".card .name")).to_have_text([name])


async def test_people_are_unlinked_and_linked_and_the_trail_undoes_it(page):
    async with network() as site:
        await two_channels(site)
        await open_ada(page, site)
        members = page.locator(".members li:not(.gone) .cast")
        await page.locator(".members li", has_text="sport").get_by_role("button", name="Unlink").click()
        await expect(members).to_have_text(["news"])
        await page.keyboard.press("Control+z")
        await expect(members).to_have_text(["news", "sport"])

        await press(page, "Link someone…")
        await page.get_by_label("Look among").select_option("People of news")
        await page.get_by_role("dialog").get_by_role("button", name="Person 2").click()
        await press(page, "Link anyway")  # The two shared the screen.
        await expect(members).to_have_count(3)
        identity = page.url
        await tab(page, "Everyone")
        await page.get_by_role("link", name="Corrections").click()
        await page.locator(".trail").get_by_role("button", name="Undo").first.click()
        await expect(page.locator(".trail").get_by_text("Undone")).to_have_count(2)
        await expect(page.locator(".trail")).not_to_contain_text("asked to link")
        await page.goto(identity)
        await expect(members).to_have_text(["news", "sport"])


async def test_doubtful_links_are_confirmed_or_rejected(page):
    async with network() as site:
        await two_channels(site)
        ada = await site.enrol("Ada", "ada")
        await site.air("late", *["ada"] * 4)
        await page.goto(f"{site.url}/#everyone/{ada}")
        # Which faces are doubtful depends on the tuning, so the question is made up. The answers are real.
        people = [{"cast": cast, "person": await site.get(f"casts/{cast}/people/p2")} for cast in ("news", "sport")]
        doubts = {"doubts": [each | {"linked": False, "confidence": 0.4} for each in people]}
        await page.route("**/doubts", lambda route: route.fulfill(json=doubts))
        await page.reload()
        await expect(page.locator(".doubts li")).to_contain_text(["news Not linked, 40% sure", "sport"])
        doubts["doubts"].pop(0)
        await press(page, "Someone else")
        await expect(page.locator(".toast")).to_contain_text("Kept apart")
        await page.mouse.move(0, 0)
        await expect(page.locator(".doubts li")).to_have_count(1)
        await press(page, "Same person")
        await press(page, "Link anyway")
        await expect(page.locator(".members li")).to_have_count(4)
        await expect(page.locator(".members li", has_text="Confirmed")).to_have_count(1)


async def test_a_search_answers_for_each_face_and_forgets_whoever_is_erased(page):
    async with network() as site:
        await two_channels(site)
        await site.enrol("Ada", "ada")
        await page.goto(f"{site.url}/#search")
        await page.get_by_label("A photo of one person").set_input_files(photo("ada", "stranger", "bo"))
        results = page.locator(".results > li")
        await expect(results).to_contain_text(["Ada", "No match", "Unnamed"])
        colours = "all => all.map(each => [...each.getContext('2d').getImageData(128, 128, 1, 1).data].slice(0, 3))"
        assert await page.locator(".results canvas").evaluate_all(colours) == [[200, 0, 0], [0, 200, 200], [0, 200, 0]]
        await expect(page.locator(".results .chip")).to_have_count(2)
        await page.get_by_label("Show near misses").check()
        await expect(results.nth(1).locator(".near-misses .chip").first).to_be_visible()
        await expect(results.nth(1)).to_contain_text("No match")

        await page.locator(".matches .chip", has_text="Ada").click()
        await press(page, "Erase…")
        await press(page, "Erase for good")
        await heading(page).to_have_text("Everyone")
        await expect(page.locator(".card")).to_have_count(2)
        await tab(page, "Search")
        await expect(results).to_contain_text(["No match", "No match", "Unnamed"])
        await expect(page.locator(".results")).not_to_contain_text("Ada")
        await page.get_by_label("A photo of one person").set_input_files(photo() | {"buffer": b"no image"})
        await expect(page.locator("main .fault")).to_contain_text("no JPEG")


@pytest.mark.parametrize("whom", ["person", "identity"])
async def test_unlisted_parts_are_erased_with_someone(page, whom):
    async with network() as site:
        await two_channels(site)
        await site.air("news", "ada", seconds=0.6, at=time.time() - 60)
        [latest] = (await site.get("casts/news/people/p1/appearances", limit=1))["appearances"]
        await site.post("casts/news/corrections", action="not_this_person", person="p1", appearances=[latest["id"]])
        await (open_ada(page, site) if whom == "identity" else page.goto(f"{site.url}/#/news/people/p1"))
        await press(page, "Erase…")
        await expect(page.get_by_role("dialog").get_by_label(re.compile("Person 3 Match · unlisted"))).to_be_checked()
        await press(page, "Erase for good")
        await heading(page).to_have_text("Everyone" if whom == "identity" else "news")
        left = await site.get("casts/news/people", unlisted=True)
        assert [person["id"] for person in left["people"]] == ["p2"]


async def test_a_second_entry_of_the_gallery_is_erased_with_someone(page):
    async with network() as site:
        ada = await site.enrol("Ada", "ada")
        await site.enrol("Someone Else", "ada", force=True)
        await page.goto(f"{site.url}/#everyone/{ada}")
        await press(page, "Watch")
        await press(page, "Stop watching")
        await expect(page.get_by_text("No longer watched.")).to_be_visible()
        await page.goto(f"{site.url}/#corrections")
        await expect(page.locator(".deed")).to_contain_text(["stopped watching Ada", "began watching Ada"])
        await page.go_back()
        await press(page, "Erase…")
        await page.get_by_role("dialog").get_by_label("Someone Else In the gallery").check()
        await press(page, "Erase for good")
        await heading(page).to_have_text("Everyone")
        assert (await site.get("identities", gallery=True))["identities"] == []


async def test_a_cast_may_have_the_name_of_a_page(page):
    async with network() as site:
        await site.air("gallery", *["ada"] * 4)
        await page.goto(f"{site.url}/#/gallery/people/p1")
        await heading(page).to_have_text("Person 1")
        await page.goto(f"{site.url}/#/gallery/watchlist")
        await heading(page).to_have_text("Gallery")
        await page.goto(f"{site.url}/#everyone/nobody")
        await expect(page.get_by_text("Nobody by that id")).to_be_visible()


TOKENS = {"w" * 16: Caller("desk", "write"), "r" * 16: Caller("wall", "read")}
TOKENS["s" * 16] = Caller("sport desk", "write", frozenset({"sport"}))


async def sign_in(page, site, secret):
    await page.goto(site.url)
    await page.get_by_label("Token").fill(secret)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Sign out")).to_be_visible()


async def test_a_token_is_offered_only_what_it_may_do(page):
    async with network("w" * 16, tokens=Tokens(TOKENS)) as site:
        await two_channels(site)
        ada = await site.enrol("Ada", "ada")
        for secret, channels, enrolling in ("r", ["news", "sport"], []), ("s", ["sport"], ["Enrol and watch"]):
            await sign_in(page, site, secret * 16)
            await page.goto(f"{site.url}/#everyone/{ada}")
            await expect(page.locator(".members .cast")).to_have_text(channels)
            await expect(page.locator("main :is(button, input):not(.opener):visible")).to_have_count(0)
            await tab(page, "Gallery")
            await expect(page.locator(".card .name")).to_have_text(["Ada"])
            await expect(page.locator("main button:visible")).to_have_text(enrolling)
            await expect(page.get_by_role("link", name="Export")).to_have_count(int(secret == "r"))
            await page.get_by_role("button", name="Sign out").click()
            await heading(page).to_have_text("Sign in")
