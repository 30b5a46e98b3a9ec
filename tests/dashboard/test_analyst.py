"""An analyst's work, from the page through the real engine and back."""

import pytest
from playwright.async_api import expect

from castline.gateway import Tokens
from castline.gateway.tokens import Caller
from tests.cast.studio import Studio
from tests.gateway.service import broadcast, service

pytestmark = pytest.mark.asyncio(loop_scope="module")


def scene():
    """p1 and p2 share the screen. p3 has only close-ups."""
    studio = Studio()
    return [studio.shot("ada", "bo"), *(studio.shot(name) for name in ["ada", "ada", "bo", "cy"] * 2)]


def press(page, name):
    return page.get_by_role("button", name=name, exact=True).first.click()


def heading(page):
    return expect(page.get_by_role("heading", level=1))


async def test_a_name_is_given_by_keyboard_stays_text_and_is_undone_from_the_trail(page):
    name = "<b>=1+1</b>"
    async with service(scene()) as running:
        await page.goto(running.url)
        await press(page, "Your name")
        await page.keyboard.type("ann\n")
        await page.locator(".card a").first.press("Enter")
        await heading(page).to_have_text("Person 1")
        await expect(page.locator(".chips .chip")).to_have_text(["Person 20:02 together"])
        await page.keyboard.press("Tab")
        await page.keyboard.type(f"{name}\n")
        await heading(page).to_have_text(name)
        await page.get_by_role("link", name="Corrections").click()
        await expect(page.locator(".deed")).to_have_text([f"ann gave Person 1 the name {name}"])
        await expect(page.locator("b")).to_have_count(0)
        await page.locator(".trail").get_by_role("button", name="Undo").click()
        await expect(page.locator(".trail")).to_contain_text("Undone")
        assert running.archive.person("cast", "p1").name is None


async def test_merging_people_who_shared_the_screen_asks_first(page):
    async with service(scene()) as running:
        await page.goto(f"{running.url}/#/cast/people/p2")
        for answer in "Cancel", "Merge anyway":
            assert running.archive.cast("cast").people == 3
            await press(page, "Merge into…")
            await expect(page.get_by_role("dialog").get_by_role("button", name="Person 1")).to_be_visible()
            await page.keyboard.press("Enter")  # It chooses nobody yet.
            await expect(page.get_by_role("dialog").get_by_role("button", name="Person 1")).to_be_focused()
            await page.keyboard.press("Enter")
            await expect(page.get_by_role("dialog")).to_contain_text("were on screen together")
            await press(page, answer)
        await heading(page).to_have_text("Person 1")
        await expect(page.locator(".appearance")).to_have_count(8)
        await page.keyboard.press("Control+z")
        await expect(page.locator(".appearance")).to_have_count(5)


async def test_chosen_appearances_are_split_off_and_a_person_is_hidden_and_erased(page):
    async with service(scene()) as running:
        await page.goto(f"{running.url}/#/cast/people/p1")
        for at in 0, 1:
            await page.get_by_label("Choose the appearance").nth(at).check()
        await press(page, "Not this person…")
        await page.get_by_role("button", name="Someone new").click()
        await expect(page.locator(".appearance")).to_have_count(3)
        assert running.archive.person("cast", "p4").appearances == 2
        await press(page, "Hide")
        await page.get_by_role("link", name="People").click()
        await expect(page.locator(".card")).to_have_count(3)
        await page.get_by_label("Show", exact=True).select_option("Hidden and junk")
        await expect(page.locator(".card .name")).to_have_text(["Person 1"])
        await page.locator(".card").click()
        await press(page, "Erase…")
        await press(page, "Erase for good")
        await heading(page).to_have_text("cast")
        await page.goto(f"{running.url}/#/cast/people/p1")
        await expect(page.get_by_text("Nobody by that id")).to_be_visible()


async def test_a_suggested_name_is_accepted_in_one_click(page):
    async with service(broadcast(captions=0.8)) as running:
        await page.goto(f"{running.url}/#/news/review")
        name = await page.locator(".suggestion strong").first.text_content()
        await expect(page.locator(".proof img").first).to_be_visible()
        await press(page, "Accept")
        await expect(page.locator(".toast")).to_contain_text(f"Named {name}")
        assert name in [person.name for person in running.archive.people("news").people]


async def test_someone_who_is_watched_raises_an_alert(page):
    shots = scene()
    async with service(shots[:-1]) as running:
        await page.goto(f"{running.url}/#/cast/people/p3")
        await press(page, "Watch")
        await expect(page.get_by_role("button", name="Stop watching")).to_be_focused()
        await running.send(shots[-1:])
        await expect(page.get_by_label("Unread alerts")).to_contain_text("one in cast")
        await page.get_by_role("link", name="Search").click()
        photo = {"name": "face.png", "mimeType": "image/png", "buffer": b"no image"}
        await page.get_by_label("A photo of one person").set_input_files(photo)
        await expect(page.locator("main .fault")).to_contain_text("has no face models")


async def test_a_token_signs_in_and_a_reader_is_offered_no_correction(page):
    tokens = Tokens({"r" * 16: Caller("wall", "read")})
    async with service(broadcast(10), tokens=tokens) as running:
        await page.goto(running.url)
        await page.get_by_label("Token").fill("wrong")
        await page.keyboard.press("Enter")
        await expect(page.locator(".sign-in")).to_contain_text("does not know that token")
        await page.get_by_label("Token").fill("r" * 16)
        await page.keyboard.press("Enter")
        await expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 192)
        await page.locator(".card").first.click()
        await expect(page.locator(".appearance").first).to_be_visible()
        await expect(page.locator("main :is(button, input):not(.opener):visible")).to_have_count(1)  # Only doubtful
        await press(page, "Sign out wall")
        await heading(page).to_have_text("Sign in")
