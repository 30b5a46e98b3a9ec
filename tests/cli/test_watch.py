import json

import pytest
from playwright.async_api import async_playwright, expect

from tests.cli.command import castline, serving
from tests.dashboard.browser import launch
from tests.shared import score
from tests.vision.clips import scenery, write


@pytest.fixture
def watch(shared):
    return lambda *arguments: castline("watch", *arguments, "--models", shared / "models", "--no-serve")


async def test_the_family_at_dinner_appears_on_the_page(shared, tmp_path):
    shots, events = tmp_path / "shots.jsonl", tmp_path / "events.jsonl"
    arguments = shared / "videos/dinner.mp4", "--models", shared / "models", "--shots", shots, "--events", events
    with serving("watch", *arguments) as process:
        async with async_playwright() as playwright, await launch(playwright) as browser:
            page = await browser.new_page()
            await page.goto(process.url)
            faces = page.locator(".card img")
            await expect(faces.first).to_be_visible(timeout=60_000)
            assert process.stdout.readline().startswith("dinner: 6 people")
            await expect(faces).to_have_count(6)
    figures = score(shots, events, shared / "videos/dinner.faces.csv")
    assert figures["found"] >= 0.9
    assert figures["f"] >= 0.85
    assert figures["violations"] == 0


def test_watching_a_file_again_counts_nothing_twice(shared, watch, tmp_path):
    arguments = shared / "videos/kitchen.mp4", "--data", tmp_path / "data", "--events", tmp_path / "events.jsonl"
    first, second = watch(*arguments), watch(*arguments)
    assert "screen time" in first.stdout
    assert (second.returncode, second.stdout) == (0, first.stdout)
    assert (tmp_path / "events.jsonl").read_text() == ""


def test_a_video_without_faces_says_so(watch, tmp_path):
    result = watch(write(tmp_path / "hills.mp4", scenery(50)), "--shots", tmp_path / "shots.jsonl")
    assert result.returncode == 0
    assert "hills: no faces were found" in result.stdout
    assert {len(json.loads(line)["tracks"]) for line in (tmp_path / "shots.jsonl").read_text().splitlines()} == {0}


def test_a_bad_source_is_reported_and_the_others_are_watched(shared, watch, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    result = watch(tmp_path / "absent.mp4", tmp_path / "notes.mp4", shared / "videos/kitchen.mp4")
    assert result.returncode == 1
    assert "absent.mp4: no such file" in result.stderr
    assert "notes.mp4: " in result.stderr
    assert result.stdout.startswith("kitchen: ")
