"""The player on a real `watch` of real video, behind a token."""

import base64
import io
import json
import os
import re
from itertools import pairwise
from types import SimpleNamespace
from urllib.request import Request

import av
import numpy as np
import pytest
import pytest_asyncio
from PIL import Image
from playwright.async_api import expect

from tests.cli.command import eventually, fetch, serving
from tests.deploy.programs import run
from tests.vision.servers import tcp_sender
from tests.vision.variants import H264

pytestmark = pytest.mark.asyncio(loop_scope="module")

SECRET = "s" * 16
SECONDS = 9
SOURCES = {
    "film.mp4": f"-vf scale=640:480,setsar=1 {H264} -c:a aac",
    "offair.ts": "-vf scale=720:576,setdar=16/9,fps=50,interlace -c:v mpeg2video -q:v 4 -flags +ildct+ilme -c:a mp2",
}
SHAPES = {"film": 4 / 3, "offair": 16 / 9}
SMALL = 160, 90
SEEK = """(video, time) => new Promise((done) => {
    video.pause();
    const arrived = (_, { mediaTime }) => Math.abs(mediaTime - time) < 0.05 ? done(mediaTime) : wait();
    const wait = () => video.requestVideoFrameCallback(arrived);
    wait();
    video.currentTime = time;
})"""
SNAPSHOT = """(picture) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 360 });
    canvas.getContext("2d").drawImage(picture, 0, 0, 640, 360);
    return canvas.toDataURL().split(",")[1];
}"""


@pytest.fixture(scope="module")
def site(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("player")
    for name, options in SOURCES.items():
        inputs = "-i", shared / "videos/dinner.mp4", "-f", "lavfi", "-i", "sine", "-map", "0:v", "-map", "1:a"
        run("ffmpeg", "-nostdin", "-v", "error", *inputs, "-t", str(SECONDS), *options.split(), folder / name)
    (tokens := folder / "tokens.toml").write_text(f'[[token]]\nname="ann"\nrole="write"\nsecret="{SECRET}"')
    options = "--models", shared / "models", "--data", folder / "data", "--tokens", tokens, "--silence-seconds", 600
    with (
        tcp_sender([(folder / "offair.ts").read_bytes(), 600]) as feed,
        serving("watch", *(folder / name for name in SOURCES), f"feed={feed}", *options) as watch,
    ):

        def get(route, body=None):
            headers = {"Authorization": f"Bearer {SECRET}", "Content-Type": "application/json"}
            return fetch(Request(watch.url + route, body and json.dumps(body).encode(), headers))

        def has_read_the_files():
            positions = {s["name"]: s["position"] for cast in get("/v1/casts")["casts"] for s in cast["streams"]}
            return all(positions.get(name, 0) > SECONDS - 0.2 for name in SHAPES)

        eventually(has_read_the_files, 180, pause=0.2)
        yield SimpleNamespace(url=watch.url, get=get, folder=folder)


@pytest_asyncio.fixture(loop_scope="module")
async def page(page, site):
    if not await page.evaluate("document.createElement('video').canPlayType('video/mp4; codecs=avc1.42E01E')"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs a browser that plays H.264; put Debian's chromium on PATH")
    await page.request.post(f"{site.url}/v1/session", data={"token": SECRET})
    return page


def lead_of(site, cast):
    """Whoever appears most often, and their appearances."""
    person = max(site.get(f"/v1/casts/{cast}/people")["people"], key=lambda each: each["appearances"])
    return person, site.get(f"/v1/casts/{cast}/people/{person['id']}/appearances")["appearances"]


def widest_move(site, cast):
    """A person, a track, and the two of its boxes between which a wrong interpolation would show most."""
    moves = [
        (each["person"]["id"], track, before, after)
        for each in site.get(f"/v1/casts/{cast}/boxes?stream={cast}&start=0&end={SECONDS}")["people"]
        for track in each["tracks"]
        for before, after in pairwise(track["boxes"])
        if after[0] - before[0] > 0.15
    ]
    return max(moves, key=lambda move: abs(move[2][1] - move[3][1]))


async def until_playing(page, beyond=0.2):
    video = page.locator("video")
    await expect(video).to_be_visible(timeout=60_000)
    await video.evaluate(
        "(v, t) => new Promise((done) => (v.ontimeupdate = () => v.currentTime > t && done())())", beyond
    )
    return video


async def expect_picture(image):
    await expect(image).to_be_visible(timeout=60_000)
    await expect(image).not_to_have_js_property("naturalWidth", 0)


async def playhead(strip):
    await expect(strip).to_have_class(re.compile("playing"))
    left = await strip.evaluate("(strip) => parseFloat(getComputedStyle(strip, '::after').left) + 1")
    return left / (await strip.bounding_box())["width"]


async def click_at(strip, share):
    await strip.click(position={"x": share * (await strip.bounding_box())["width"], "y": 5})


async def place_of_subject(page, shape):
    """In fractions of the picture, which the <video> letterboxes."""
    video, box = await page.locator("video").bounding_box(), await page.locator(".box.subject").bounding_box()
    width = min(video["width"], video["height"] * shape)
    height = width / shape
    left, top = video["x"] + (video["width"] - width) / 2, video["y"] + (video["height"] - height) / 2
    return [(box["x"] - left) / width, (box["y"] - top) / height, box["width"] / width, box["height"] / height]


def pixels(encoded):
    return np.asarray(Image.open(io.BytesIO(encoded)).convert("RGB").resize(SMALL), float)


async def unlikeness(element, jpeg):
    return np.abs(pixels(base64.b64decode(await element.evaluate(SNAPSHOT))) - pixels(jpeg)).mean()


async def downloaded(page, name):
    async with page.expect_download() as download:
        await page.get_by_role("link", name=name).click()
    return await download.value


@pytest.mark.parametrize("cast", SHAPES)
async def test_an_appearance_plays_under_its_boxes_and_downloads(page, site, cast):
    person, track, before, after = widest_move(site, cast)
    appearances = site.get(f"/v1/casts/{cast}/people/{person}/appearances")["appearances"]
    [appearance] = [each for each in appearances if each["id"] == track["appearance"]]
    start = max(appearance["start"] - 1.5, 0)
    await page.goto(f"{site.url}/#/{cast}/people/{person}")
    await page.locator(".opener").nth(appearances.index(appearance)).press("Enter")
    video = await until_playing(page)
    await expect(video).to_have_attribute("poster", appearance["frame"])
    assert await video.evaluate("(v) => v.controls && !v.muted && v.webkitAudioDecodedByteCount > 0")

    await video.evaluate(SEEK, appearance["frame_time"] - start + 0.01)
    assert await unlikeness(video, site.get(appearance["frame"] + "&box=false")) < 6

    time = start + await video.evaluate(SEEK, (before[0] + after[0]) / 2 - start)
    times, *sides = zip(before, after, strict=True)
    between = pytest.approx([np.interp(time, times, side) for side in sides], abs=0.003)
    assert between not in (before[1:], after[1:])
    timeline = site.get(f"/v1/casts/{cast}/timeline")
    assert await playhead(page.locator("main .strip")) == pytest.approx(time / timeline["end"], abs=0.01)
    for width, height in (1280, 800), (1280, 400), (360, 740):
        await page.set_viewport_size({"width": width, "height": height})
        assert await place_of_subject(page, SHAPES[cast]) == between
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
    await video.evaluate("(video) => video.requestFullscreen()")
    await expect(page.locator(".overlay:popover-open")).to_be_visible()
    assert await place_of_subject(page, SHAPES[cast]) == between
    await page.evaluate("document.exitFullscreen()")

    clip = await downloaded(page, "Download MP4")
    assert clip.suggested_filename == f"{cast} {int(start)}s.mp4"
    with av.open(str(await clip.path())) as file:
        assert "mp4" in file.format.name
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac"]
    assert (await (await downloaded(page, "Download frame")).path()).read_bytes() == site.get(appearance["frame"])


async def test_timelines_play_and_seek_and_the_player_outlasts_a_refresh(page, site):
    person, appearances = lead_of(site, "film")
    await page.goto(f"{site.url}/#/film/people/{person['id']}")
    longest = max(appearances, key=lambda each: each["end"] - each["start"])
    time = (longest["start"] + longest["end"]) / 2
    await expect(page.locator("main .strip .span").first).to_be_visible()
    async with page.expect_request("**/clip?*") as request:
        await click_at(page.locator("main .strip"), time / site.get("/v1/casts/film/timeline")["end"])
    assert float(re.search(r"start=([\d.]+)", (await request.value).url)[1]) == pytest.approx(time, abs=0.05)
    video = await until_playing(page)
    await video.evaluate(SEEK, 0.1)
    await click_at(row := page.locator(".lineup .subject .strip"), 0.25)
    assert await video.evaluate("(v) => v.currentTime / v.duration") == pytest.approx(0.25, abs=0.02)
    await video.evaluate(SEEK, 0)
    assert await playhead(row) == pytest.approx(0, abs=0.03)

    source, name = await video.get_attribute("src"), "<b>Ada</b>"
    await page.get_by_label("Name", exact=True).fill(name)
    await page.keyboard.press("Enter")
    await expect(page.locator(".box.subject")).to_have_text(name)
    await expect(page.locator("b")).to_have_count(0)
    await expect(video).to_have_attribute("src", source)
    await expect(video).to_have_js_property("paused", True)

    await video.evaluate("(video) => video.play()")
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("dialog")).to_be_hidden()
    assert await video.evaluate("(v) => v.paused && v.readyState === 0")
    await expect(page.locator(".playing")).to_have_count(0)


async def test_a_moved_file_is_told_beside_the_frame_and_plays_once_it_is_back(page, site):
    person, _ = lead_of(site, "film")
    await page.goto(f"{site.url}/#/film/people/{person['id']}")
    moved = (site.folder / "film.mp4").rename(site.folder / "elsewhere.mp4")
    try:
        await page.locator(".opener").last.click()
        await expect(page.locator(".note")).to_contain_text("moved")
        await expect_picture(page.get_by_alt_text("The frame at"))
    finally:
        moved.rename(site.folder / "film.mp4")
    await page.get_by_role("button", name="Try again").click()
    await until_playing(page)
    await page.get_by_role("button", name="Sign out").click()
    # Chromium may never finish closing a page that is reloading.
    await expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    await expect(page.get_by_role("dialog")).to_be_hidden()


async def test_channels_shows_a_feeds_picture_and_an_unrecorded_feed_has_its_frame(page, site):
    await page.goto(f"{site.url}/#/")
    await expect_picture(page.locator(".channel", has_text="feed").locator(".latest img[src]"))
    await expect(page.locator(".latest:visible")).to_have_count(1)

    await page.get_by_role("link", name="feed", exact=True).press("Enter")
    await page.locator(".card a").first.press("Enter")
    await page.locator(".opener").first.click()
    await expect(page.locator(".note")).to_contain_text("record_days")
    await expect_picture(page.get_by_alt_text("The frame at"))
    await expect(page.locator(".player .downloads a:visible")).to_have_text(["Frame"])
