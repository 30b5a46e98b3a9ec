"""The page in a browser, behind a proxy that ends TLS and takes turns between two gateways."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.integration.production import SECRETS, air, statuses
from tests.integration.proxy import tls_proxy

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def url(production):
    with tls_proxy([gateway.url for gateway in production.gateways]) as url:
        yield url


async def test_an_analyst_signs_in_watches_corrects_downloads_and_signs_out(browser, url, production, desks, channels):
    await asyncio.to_thread(air, desks[0], channels.shots("studio", *["anchor"] * 6))
    async with await browser.new_context(ignore_https_errors=True) as context:
        page, faults = await context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.url.startswith("http:") and faults.append(request.url))
        heading = expect(page.get_by_role("heading", level=1))

        await page.goto(f"{url}/#/studio")
        await page.get_by_label("Token").fill(SECRETS["night desk"])
        await page.keyboard.press("Enter")
        await expect(page.locator(".card")).to_have_count(1)
        await expect(page.locator(".card img")).not_to_have_js_property("naturalWidth", 0)
        [cookie] = await context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")

        await asyncio.to_thread(air, desks[0], channels.shots("studio", *["visitor"] * 4))
        await expect(page.locator(".card")).to_have_count(2)

        await page.locator(".card a").first.click()
        await heading.to_have_text("Person 1")
        await page.get_by_label("Name", exact=True).fill("Leo Marsh")
        await page.keyboard.press("Enter")
        await heading.to_have_text("Leo Marsh")
        assert [(each.action, each.by) for each in desks[0].cast("studio").trail()] == [("name", "night desk")]

        await page.go_back()
        async with page.expect_download() as download:
            await page.get_by_role("link", name="CSV").click()
        assert "Leo Marsh" in (await (await download.value).path()).read_text()

        assert statuses(cookie["value"], production.gateways) == [200, 200]
        await page.get_by_role("button", name="Sign out").click()
        await heading.to_have_text("Sign in")
        assert (await context.cookies(), statuses(cookie["value"], production.gateways)) == ([], [401, 401])
    assert faults == []
