"""Corrections that never surprise: stale views, repeated presses, warnings, moves and the trail."""

import re
import time

import pytest
from playwright.async_api import expect

from tests.cast.studio import Studio
from tests.dashboard.network import network, photo
from tests.dashboard.test_analyst import heading, press
from tests.dashboard.test_identities import tab, two_channels
from tests.names.newsroom import captioned

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def three_people(site):
    """Ada, Bo and Cy are p1, p2 and p3 of the cast news, and never share the screen."""
    await site.air("news", *["ada", "bo", "cy"] * 4)


def colleague(site, action, person, **fields):
    return site.post("casts/news/corrections", action=action, person=person, by="colleague", **fields)


async def actions_in(site, route="casts/news/corrections"):
    trail = (await site.get(route))["corrections"]
    return [entry["action"] for entry in reversed(trail) if not entry["refused"]]


def dialog(page):
    return page.get_by_role("dialog")


def pick(page, name):
    return dialog(page).get_by_role("button", name=name).click()


async def test_erasing_someone_who_was_merged_meanwhile_erases_nobody_and_asks_again(page):
    async with network() as site:
        await three_people(site)
        await colleague(site, "name", "p1", name="The Presenter")
        await page.goto(f"{site.url}/#/news/people/p3")
        await press(page, "Erase…")
        await colleague(site, "merge", "p3", into="p1")
        await expect(page.locator("h1")).to_have_text("The Presenter")  # The page behind the dialog has caught up.
        await press(page, "Erase for good")
        await expect(dialog(page)).to_contain_text("has been merged into The Presenter")
        await expect(dialog(page).locator("figcaption")).to_contain_text(["Person 3", "The Presenter"])
        await press(dialog(page), "Erase…")
        await expect(dialog(page).get_by_role("heading")).to_have_text("Erase The Presenter?")
        await press(page, "Cancel")
        assert await actions_in(site) == ["name", "merge"]


async def test_a_name_that_is_typed_while_a_colleague_names_them_needs_a_second_yes(page):
    async with network() as site:
        await three_people(site)
        await page.goto(f"{site.url}/#/news/people/p1")
        await page.get_by_label("Name", exact=True).fill("Mine")
        await colleague(site, "name", "p1", name="Theirs")
        await heading(page).to_have_text("Theirs")
        await page.keyboard.press("Enter")
        await expect(dialog(page)).to_contain_text("Give Theirs the name Mine?")
        assert await actions_in(site) == ["name"]
        await press(dialog(page), "Save name")
        await heading(page).to_have_text("Mine")

        await colleague(site, "name", "p1", name="Later")
        await press(page, "Undo")
        await expect(page.locator(".toast.fault")).to_contain_text("first undo the later naming of Person 1.")
        await heading(page).to_have_text("Later")


async def test_an_identity_that_was_linked_meanwhile_is_not_erased(page):
    async with network() as site:
        ada, bo = await site.enrol("Ada", "ada"), await site.enrol("Bo", "bo")
        await page.goto(f"{site.url}/#everyone/{bo}")
        await press(page, "Erase…")
        await site.post("corrections", action="link", identity=ada, other=bo, force=True)
        await press(page, "Erase for good")
        await expect(dialog(page)).to_contain_text("Erase Ada for good?")
        await page.keyboard.press("Escape")
        await heading(page).to_have_text("Ada")
        assert "erase" not in await actions_in(site, "corrections")


async def test_a_person_who_was_merged_since_they_were_offered_is_not_linked(page):
    async with network() as site:
        await three_people(site)
        await page.goto(f"{site.url}/#everyone/{await site.enrol('Di', 'di')}")
        await press(page, "Link someone…")
        await page.get_by_label("Look among").select_option("People of news")
        await expect(dialog(page).get_by_role("button", name="Person 3")).to_be_visible()
        await colleague(site, "merge", "p3", into="p1")
        await pick(page, "Person 3")
        await expect(dialog(page)).to_contain_text("Link Person 1 to Di?")
        assert await actions_in(site, "corrections") == ["enrol"]


async def test_any_number_of_presses_make_one_correction(page):
    async def ten_times(name):
        await page.get_by_role("button", name=name).evaluate("it => { for (let n = 0; n < 10; n++) it.click() }")

    async with network() as site:
        await three_people(site)
        await page.goto(f"{site.url}/#/news/people/p1")
        await page.get_by_label("Name", exact=True).fill("Ada")
        await ten_times("Save name")
        await ten_times("Watch")  # The page has yet to show the name, and that is no reason to ask again.
        await expect(page.get_by_role("button", name="Stop watching")).to_be_visible()
        await press(page, "Save name")
        await press(page, "Hide")
        await expect(page.get_by_role("button", name="Show again")).to_be_visible()
        await page.mouse.down(click_count=2)  # The second half of a double click finds the opposite button.
        await page.mouse.up(click_count=2)
        await ten_times("Merge into…")
        await dialog(page).get_by_role("button", name="Person 2").dblclick()
        await dialog(page).get_by_role("button", name="Merge anyway").dblclick()
        await expect(page).to_have_url(re.compile("p2$"))
        assert await actions_in(site) == ["name", "watch", "hide", "merge"]


async def test_a_merge_shows_both_faces_and_what_is_lost_and_the_trail_has_the_names_of_the_time(page):
    async with network() as site:
        await three_people(site)
        await colleague(site, "name", "p3", name="Tom Müller")
        await colleague(site, "name", "p2", name="Bo")
        await colleague(site, "hide", "p2")
        await page.goto(f"{site.url}/#/news/people/p3")
        await press(page, "Merge into…")
        await pick(page, "Bo Hidden")
        await expect(dialog(page).locator("figure img[src]")).to_have_count(2)
        await expect(dialog(page).locator(".caution")).to_contain_text(
            ["The name Tom Müller is lost", "Bo is hidden, so the appearances of Tom Müller will leave"]
        )
        await press(page, "Merge anyway")
        await heading(page).to_have_text("Bo")
        await tab(page, "Corrections")
        await expect(page.locator(".deed")).to_contain_text(
            ["merged Tom Müller into Bo", "hid Bo", "gave Person 2", "gave Person 3 the name Tom Müller"]
        )
        await expect(page.locator(".deed").first.locator("img[src]")).to_have_count(2)
        await expect(page.locator(".trail li").first.locator(".mark")).to_have_text("Hidden now")


async def test_a_merge_into_junk_asks_first_and_junk_is_made_a_face_again(page):
    async with network() as site:
        await three_people(site)
        await colleague(site, "distinct", "p1", other="p2")
        await colleague(site, "not_a_face", "p2")
        await page.goto(f"{site.url}/#/news/people/p1")
        await press(page, "Merge into…")
        await pick(page, "Person 2 Not a face")
        await expect(dialog(page)).to_contain_text("will leave the list and all reports")
        await press(page, "Merge anyway")
        await expect(dialog(page)).to_contain_text(re.compile("One more doubt.*apart"))
        await expect(dialog(page)).not_to_contain_text("all reports")
        await press(page, "Cancel")
        await page.goto(f"{site.url}/#/news/people/p2")
        await press(page, "This is a face")
        await expect(page.get_by_role("button", name="Hide")).to_be_visible()
        await tab(page, "Corrections")
        await expect(page.locator(".deed")).to_contain_text(["made Person 2 a face again", "marked Person 2"])
        assert len((await site.get("casts/news/people"))["people"]) == 3


async def test_ticks_outlast_a_page_of_new_appearances_and_go_to_whoever_is_chosen(page):
    async with network() as site:
        await three_people(site)
        await colleague(site, "name", "p2", name="Bo")
        await page.goto(f"{site.url}/#/news/people/p1")
        for at in 2, 3:
            await page.get_by_label("Choose the appearance").nth(at).check()
        await page.mouse.move(0, 0)
        await site.air("news", *["ada", "cy"] * 50)
        await expect(page.locator(".appearance")).to_have_count(48 + 2)
        await expect(page.locator(".appearance :checked")).to_have_count(2)
        await page.get_by_label("Choose the appearance").nth(3).evaluate("box => box.scrollIntoView()")
        bar, box = [await each.bounding_box() for each in (page.locator(".selection"), page.locator(".choice").nth(3))]
        assert box["y"] >= bar["y"] + bar["height"]  # The bar that sticks must not cover what the keyboard reaches.
        await press(page, "Not this person…")
        await page.keyboard.type("bo")
        await expect(dialog(page).locator(".face")).to_have_count(1)
        await pick(page, "Bo")
        await expect(page.locator(".toast")).to_contain_text("Moved 2 appearances to Bo.")
        await expect(page.locator(".appearance :checked")).to_have_count(0)
        await page.locator(".toast").get_by_role("link", name="Bo").click()
        await expect(page.locator(".appearance")).to_have_count(6)
        for choice, receiver in ("Let Castline decide", "Person 1"), ("Someone new", "Person 4"):
            await page.get_by_label("Choose the appearance").last.check()
            await press(page, "Not this person…")
            await pick(page, choice)
            await expect(page.locator(".toast").last.get_by_role("link")).to_have_text(receiver)
            await expect(page.locator(".appearance :checked")).to_have_count(0)


async def air_captioned(site, take, face="ada", name="Mira Okafor"):
    shot = Studio(seed=take).shot(face, at=time.time() - 300 + 200 * take, stream="news")
    track = shot.tracks[0].model_copy(update={"id": f"captioned {take}"})
    shot = shot.model_copy(update={"cast": "news", "id": track.id, "tracks": [track]})
    await site.send([captioned(shot, name)])


async def test_review_refreshes_its_figures_and_a_rejected_name_stays_away(page):
    async with network() as site:
        await three_people(site)
        await air_captioned(site, 0)
        await page.goto(f"{site.url}/#/news/review")
        await expect(page.locator(".suggested .chip")).to_contain_text("0:10 on screen")
        await site.air("news", "ada", at=time.time() - 200)
        await page.evaluate("dispatchEvent(new Event('visibilitychange'))")  # Or it takes seconds to look again.
        await expect(page.locator(".suggested .chip")).to_contain_text("0:12 on screen")
        await press(page, "Reject")
        await expect(page.get_by_text("Nothing to review")).to_be_visible()
        await air_captioned(site, 1)
        assert (await site.get("casts/news/suggestions"))["suggestions"] == []
        await press(page, "Undo")
        await expect(page.locator(".suggestion strong")).to_have_text("Mira Okafor")


async def test_the_focus_goes_from_an_answered_row_to_the_next_and_at_last_to_the_page(page):
    async with network() as site:
        await three_people(site)
        await air_captioned(site, 0)
        await air_captioned(site, 1, "bo", "Leo Marsh")
        await page.goto(f"{site.url}/#/news/review")
        rows = page.locator(".suggested > li")
        await expect(rows).to_have_count(2)
        await rows.first.get_by_role("button", name="Reject").press("Enter")
        await expect(rows).to_have_count(1)
        await expect(rows).to_be_focused()
        await rows.get_by_role("button", name="Accept").press("Enter")
        await expect(page.get_by_text("Nothing to review")).to_be_visible()
        await expect(page.locator("main")).to_be_focused()
        await page.locator(".toast").last.get_by_role("button", name="Undo").press("Enter")
        await expect(rows).to_have_count(1)
        await expect(page.locator("main")).to_be_focused()


async def test_new_rows_come_in_at_the_top_and_leave_a_button_under_the_pointer(page):
    async with network() as site:
        await three_people(site)
        await colleague(site, "watch", "p1")
        await page.goto(f"{site.url}/#/news/corrections")
        await page.locator(".deed").hover()
        await colleague(site, "watch", "p2")
        await expect(page.locator(".deed")).to_contain_text(["Person 2", "Person 1"])
        await page.get_by_role("button", name="Undo").first.hover()
        await colleague(site, "watch", "p3")
        await expect(page.locator(".deed")).to_contain_text(["Person 3", "Person 2", "Person 1"])
        await expect(page.locator(".deed").first).to_be_in_viewport()
        await page.mouse.down()
        await page.mouse.up()
        await expect(page.locator(".trail li", has_text="Undone")).to_contain_text("began watching Person 2")
        await expect(page.locator(".trail button")).to_have_count(2)


async def test_a_refused_correction_is_listed_with_its_reason_and_no_undo(page):
    async with network() as site:
        ada = await site.enrol("Ada", "ada")
        await site.api.post("/v1/corrections", json={"action": "name", "identity": ada, "name": None})
        await site.post("corrections", action="name", identity=ada, name="Ada Example")
        await page.goto(f"{site.url}/#corrections")
        deeds = ["gave Ada the name Ada Example", "asked to change the name of Ada", "enrolled Ada"]
        await expect(page.locator(".deed")).to_contain_text(deeds)
        refused = page.locator(".trail li").nth(1)
        await expect(refused).to_contain_text("Refused: an entry of the gallery needs a name")
        await expect(refused.get_by_role("button")).to_have_count(0)


async def test_filters_outlast_a_reload_and_old_appearances_keep_their_seconds(page):
    async with network() as site:
        await site.air("news", *["ada", "bo"] * 4, at=60 * (time.time() // 60) - 2 * 86_400 + 7)
        await two_channels(site)
        await page.goto(f"{site.url}/#/news/people/p1")
        await expect(page.locator(".appearance .name").last).to_have_text(re.compile(r"\w{3} .*\d\d:\d\d:07"))
        await page.get_by_label("Time range").select_option("Last hour")
        await page.get_by_label("Only doubtful").check()
        await page.reload()
        await expect(page.get_by_label("Only doubtful")).to_be_checked()
        await page.get_by_role("link", name="Open their identity").click()
        await page.get_by_label("Channel", exact=True).select_option("sport")
        await page.reload()
        await expect(page.get_by_label("Time range")).to_have_value("1h")
        await expect(page.locator(".appearance > a")).to_have_text(["sport"] * 4)


async def test_an_added_photo_of_another_face_is_questioned(page):
    async with network() as site:
        ada, _ = await site.enrol("Ada", "ada"), await site.enrol("Bo", "bo")
        await page.goto(f"{site.url}/#everyone/{ada}")
        await page.get_by_label("Add photos").set_input_files([photo("ada", take=1), photo("bo"), photo("stranger")])
        await expect(dialog(page)).to_contain_text(re.compile("does not match Ada.*already known as Bo"))
        await press(page, "Cancel")
        await expect(dialog(page)).to_contain_text("If it shows someone else")
        await press(page, "Add anyway")
        await expect(page.locator(".faults li")).to_have_count(1)
        await expect(page.locator(".photos li")).to_have_count(3)


async def test_what_would_change_other_channels_is_asked_first(page):
    async def ada():
        return await site.get(f"identities/{(await site.get('casts/sport/people/p1'))['identity']}")

    note = page.locator(".identity-note")
    async with network() as site:
        await two_channels(site)
        await colleague(site, "name", "p1", name="Ada")
        await colleague(site, "watch", "p1")
        await page.goto(f"{site.url}/#/news/people/p1")
        await expect(note).to_contain_text("Watched on every channel.")
        await press(page, "Hide")
        await expect(dialog(page)).to_contain_text("The name and the watch that they were given here will no longer")
        await press(page, "Cancel")
        await site.post("corrections", action="watch", identity=(await ada())["id"], watched=False)
        await expect(note).to_contain_text("they raise no alerts")

        await page.goto(f"{site.url}/#/sport/people/p1")
        await expect(note).to_contain_text("The name is shared")
        await page.route("**/v1/identities/*", lambda route: route.abort())
        await page.get_by_label("Name", exact=True).fill("Ad")
        await page.keyboard.press("Enter")
        await expect(page.locator(".toast.fault")).to_be_visible()
        await page.unroute("**/v1/identities/*")
        await page.get_by_label("Name", exact=True).fill("Adah")
        await page.keyboard.press("Enter")
        await press(dialog(page), "Rename everywhere")
        await heading(page).to_have_text("Adah")
        assert [each["person"]["name"] for each in (await ada())["people"]] == ["Adah", "Adah"]
        assert await actions_in(site) == ["name", "watch"]
        assert await actions_in(site, "casts/sport/corrections") == []
        await press(page, "Erase…")
        await expect(dialog(page)).to_be_visible()
        await page.go_back()
        await expect(dialog(page)).to_have_count(0)


async def test_a_link_says_which_attribute_is_lost(page):
    async with network() as site:
        ada, bo = await site.enrol("Ada", "ada"), await site.enrol("Bo", "bo")
        for identity, party in (ada, "Red"), (bo, "Blue"):
            await site.post("corrections", action="attributes", identity=identity, attributes={"party": party})
        await page.goto(f"{site.url}/#everyone/{ada}")
        await press(page, "Link someone…")
        await pick(page, "Bo")
        await expect(dialog(page)).to_contain_text("The party Blue is lost, and Red stays.")
