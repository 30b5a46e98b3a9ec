import os
import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.dashboard.browser import launch

expect.set_options(timeout=15_000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with async_playwright() as playwright:
        if not (shutil.which("chromium") or Path(playwright.chromium.executable_path).exists()):  # noqa: ASYNC240
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("needs a browser; put chromium on PATH, or run `playwright install chromium`")
        async with await launch(playwright) as browser:
            yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """A page that fails its test if a script throws or the content security policy has to block anything."""
    faults = []
    async with await browser.new_context(viewport={"width": 1280, "height": 800}, timezone_id="UTC") as context:
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []
