"""Names that the picture prints, on the Review and Corrections pages."""

import io
import time
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.async_api import expect

from castline.messages.media import Names
from castline.messages.shots import KeptFrame
from castline.runtime.accepting import Acceptor
from tests.cast.studio import Studio
from tests.dashboard.test_analyst import press
from tests.dashboard.test_identities import tab
from tests.gateway.service import service
from tests.names.newsroom import captioned

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_printed_name_comes_with_its_frame_and_an_automatic_one_can_be_undone(page):
    studio, kept = Studio(), KeptFrame(time=12.25, hour=int(time.time() // 3600), id="0" * 16)
    shots = [studio.shot(name) for name in ["mira", "leo"] * 3]
    framed = studio.shot("mira", each={"boxes": [(kept.time, 0.4, 0.2, 0.2, 0.4)]}, frames=[kept])
    shots += [captioned(framed, "Mira Okafor", "<i>Mayor</i>"), captioned(studio.shot("leo"), "Leo Marsh")]
    Image.new("RGB", (640, 360)).save(frame := io.BytesIO(), "JPEG")
    async with service(shots) as running:
        running.archive.media.put(Names.of("cast", "one").frame(kept.hour, kept.id), frame.getvalue())
        await page.goto(f"{running.url}/#/cast/review")
        mira = page.locator(".rows li", has_text="Mira Okafor")
        await expect(mira.locator(".role")).to_have_text("<i>Mayor</i>")
        await expect(mira.locator(".printed img")).to_have_js_property("naturalWidth", 640)
        assert (await mira.locator(".printed img").bounding_box())["width"] > 500
        await expect(page.locator(".rows li", has_text="Leo Marsh").locator(".proof")).to_have_count(1)
        await mira.get_by_role("button", name="Accept").click()
        await expect(page.locator(".toast")).to_contain_text("Named Mira Okafor.")

        await Acceptor(running.archive, SimpleNamespace(submit=running.send), 0.5).catch_up()
        await tab(page, "Corrections")
        await expect(page.locator(".trail li")).to_have_count(2)
        automatic = page.locator(".trail li", has=page.locator(".automatic"))
        await expect(automatic).to_contain_text("Leo Marsh")
        await press(automatic, "Undo")
        await expect(automatic).to_contain_text("Undone")
