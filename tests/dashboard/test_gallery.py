"""Enrolling, importing and exporting."""

import io
import zipfile

import pytest
from playwright.async_api import expect

from castline.gateway import Tokens
from tests.dashboard.network import network, photo
from tests.dashboard.test_analyst import heading, press
from tests.dashboard.test_identities import TOKENS, sign_in, tab, two_channels

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def enrol(page, name, *photos):
    await page.get_by_label("Name", exact=True).fill(name)
    await page.get_by_label("Photos of them alone").set_input_files(photos)
    await page.get_by_label("Name", exact=True).press("Enter")


def names(page):
    return expect(page.locator(".card .name"))


async def test_someone_is_enrolled_before_any_video_and_stays_when_no_longer_watched(page):
    async with network() as site:
        await page.goto(site.url)
        await tab(page, "Gallery")
        await page.get_by_label("Watch: alert").check()
        await enrol(page, "Ada Example", photo("ada"), photo(file_name="wall.png"))
        await expect(page.locator(".faults li")).to_contain_text(["wall.png: no face"])
        await expect(page.locator(".card.watched img")).to_have_js_property("naturalWidth", 192)
        await page.get_by_role("link", name="Open Ada Example").click()
        await page.get_by_label("Add photos").set_input_files(photo("ada", take=1))
        await expect(page.locator(".photos li")).to_have_count(2)
        await press(page, "Remove photo 1")
        await press(page, "Remove")
        await expect(page.locator(".photos li")).to_have_count(1)
        await press(page, "Stop watching")
        await expect(page.get_by_role("button", name="Watch", exact=True)).to_be_focused()
        await tab(page, "Gallery")
        await expect(page.locator(".card:not(.watched)")).to_contain_text(["Not yet on air"])


@pytest.mark.parametrize("secret", ["w" * 16, "s" * 16], ids=["all casts", "one cast"])
async def test_enrolling_asks_when_the_face_and_the_name_disagree(page, secret):
    async with network("w" * 16, tokens=Tokens(TOKENS)) as site:
        await two_channels(site)
        await sign_in(page, site, secret)
        await tab(page, "Gallery")
        await enrol(page, "Diana Example", photo("di"))
        await names(page).to_have_text(["Diana Example"])
        await enrol(page, "Di", photo("di", take=1))
        await expect(page.get_by_role("dialog")).to_contain_text("Is Di the same person as Diana Example?")
        await press(page, "Same person")
        await expect(page.get_by_label("Name", exact=True)).to_have_value("")
        for answer in "Cancel", "Add anyway":
            await enrol(page, "diana example", photo("stranger"))
            await expect(page.get_by_role("dialog")).to_contain_text("This face does not match Diana Example")
            await press(page, answer)
        await expect(page.get_by_label("Name", exact=True)).to_have_value("")
        assert [each["name"].lower() for each in (await site.get("identities", gallery=True))["identities"]] == [
            "diana example"
        ]


async def test_someone_enrolled_in_one_cast_is_still_found_when_no_longer_watched(page):
    async with network("w" * 16, tokens=Tokens(TOKENS)) as site:
        await two_channels(site)
        await sign_in(page, site, "s" * 16)
        await tab(page, "Gallery")
        await enrol(page, "Di", photo("di"))
        await page.get_by_role("link", name="Open their page").click()
        await press(page, "Stop watching")
        await tab(page, "Gallery")
        await page.locator(".card:not(.watched)", has_text="Di").click()
        await page.locator(".members a").click()
        await expect(page.get_by_role("button", name="Watch", exact=True)).to_be_visible()


async def test_a_folder_and_a_spreadsheet_are_imported_and_the_gallery_is_exported(page, tmp_path):
    files = {
        "Ada.png": photo("ada"),
        "Bo/1.png": photo("bo"),
        "Bo/2.png": photo("bo", take=1),
        "Bo/3.png": photo("stranger"),
        "Bo/group.png": photo("bo", "cy"),
        "Bob.png": photo("bo", take=2),
        "Cy.jpg": {"buffer": b"no image"},
        "notes.txt": {"buffer": b""},
        ".DS_Store": {"buffer": b""},
    }
    (tmp_path / "Bo").mkdir()
    for name, file in files.items():
        (tmp_path / name).write_bytes(file["buffer"])
    async with network() as site:
        await page.goto(f"{site.url}/#gallery")
        for summary in "2 imported, 2 to decide, 1 left out.", "2 unchanged, 2 to decide, 1 left out.":
            await page.get_by_label("A folder of").set_input_files(tmp_path)
            await expect(page.get_by_text(summary)).to_be_visible()
            listed = ["notes.txt", "Bo/group.png", "Bo/3.png", "Bob.png", "Cy.jpg"]
            await expect(page.locator(".faults strong")).to_have_text(listed)
        await expect(page.locator(".faults li", has_text="Bo/3.png")).to_contain_text("does not match")
        await page.locator(".faults li", has_text="Bob.png").get_by_role("button").click()
        await press(page, "Someone else")
        await names(page).to_have_text(["Ada", "Bo", "Bob"])

        table = "\ufeffName;Party\r\nAda;Grün\r\n".encode()
        await page.get_by_label("Attributes").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": table}
        )
        await expect(page.locator(".card").first).to_contain_text("Grün")
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Export").click()
        with zipfile.ZipFile(await (await download.value).path()) as exported:
            assert "attributes.csv" in exported.namelist()


async def test_a_stranger_among_the_photos_is_questioned_and_one_undo_takes_back_the_others(page):
    async with network() as site:
        await page.goto(f"{site.url}/#gallery")
        await enrol(page, "Ada", photo("ada"), photo("stranger", file_name="who.png"), photo("ada", take=1))
        await expect(page.get_by_role("dialog")).to_contain_text("This face does not match Ada")
        await press(page, "Cancel")
        await expect(page.locator(".faults strong")).to_have_text(["who.png"])
        [ada] = (await site.get("identities"))["identities"]
        assert len(ada["photos"]) == 2
        await press(page, "Undo")
        await expect(page.get_by_text("The gallery is empty")).to_be_visible()


async def test_an_unpacked_export_is_imported_whole(page, tmp_path):
    async with network() as site:
        await site.enrol("Bo", "bo", watch=True)
        await site.post("gallery", entries=[{"name": "Cy", "attributes": {"Role": "Host"}}, {"name": "AC/DC 100%"}])
        with zipfile.ZipFile(io.BytesIO((await site.api.get("/v1/gallery.zip")).content)) as exported:
            exported.extractall(tmp_path)
    # The made-up reader cannot read the pictures that the gallery keeps, so this one is put in as an export would.
    (tmp_path / "AC%2FDC 100%25").mkdir()
    (tmp_path / "AC%2FDC 100%25" / "1.png").write_bytes(photo("ada")["buffer"])
    with (tmp_path / "gallery.jsonl").open("a") as lines:
        lines.write('no JSON\n{"name": "Di", "embedding": "no numbers"}\n')
    async with network() as site:
        await page.goto(f"{site.url}/#gallery")
        await page.get_by_label("A folder of").set_input_files(tmp_path)
        await expect(page.get_by_text("gallery.jsonl: 3 imported, 2 left out. Photos: 1 imported.")).to_be_visible()
        await expect(page.locator(".faults strong")).to_have_text(["gallery.jsonl:4", "gallery.jsonl:5, Di"])
        found = (await site.get("identities", order="name"))["identities"]
        assert [(each["name"], len(each["photos"]), each["watched"], each["attributes"]) for each in found] == [
            ("AC/DC 100%", 1, False, {}),
            ("Bo", 1, True, {}),
            ("Cy", 0, False, {"Role": "Host"}),
        ]


async def test_a_long_gallery_has_pages(page):
    async with network() as site:
        await site.post("gallery", entries=[{"name": f"Member {number:02}", "faces": []} for number in range(50)])
        await page.goto(f"{site.url}/#gallery")
        await page.get_by_role("button", name="Next").press("Enter")
        await names(page).to_have_text(["Member 48", "Member 49"])
        await expect(page.get_by_text("49\u201350 of 50")).to_be_focused()
        await page.get_by_label("Search by name").fill("r 07")
        await page.locator(".card", has_text="Member 07").click()
        await heading(page).to_have_text("Member 07")
