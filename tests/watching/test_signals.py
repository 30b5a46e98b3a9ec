"""What a broadcast carries beside its picture reaches the shots that the command sends."""

import json

import pytest

from tests.cli.command import castline
from tests.vision.servers import web_site
from tests.vision.signalling import CLEAR, clip, pop_on, splice, with_captions, with_cues


@pytest.fixture
def watch(shared, tmp_path):
    """Gives what was said, and for each stream its shots' tags and whether they hold a break."""
    captioned = with_captions(clip(4), {0: pop_on("MIRA OKAFOR: Hello."), 1.5: CLEAR})
    (tmp_path / "news.ts").write_bytes(with_cues(captioned, [(3, splice(1, True))], declared=False))

    def watch(*arguments):
        options = "--models", shared / "models", "--no-serve", "--no-read-names", "--shots", tmp_path / "shots"
        said, streams = castline("watch", tmp_path / "news.ts", *arguments, *options).stderr, {}
        for shot in map(json.loads, (tmp_path / "shots").read_text().splitlines()):
            streams.setdefault(shot["stream"], []).append((shot["tags"], "breaks" in shot))
        return said, streams

    return watch


def test_a_file_and_a_feed_give_names_and_breaks_with_no_flag(watch, tmp_path):
    with web_site(tmp_path) as site:
        said, streams = watch(f"feed={site.url}/news.ts")
    assert streams["news"] == streams["feed"] == [(["Mira Okafor"], False), ([], True)]
    assert said.count("reading names from the closed captions") == 2


def test_a_caption_file_takes_their_place_and_is_reported_if_it_misses_the_video(watch, shared):
    said, streams = watch("--captions", shared / "cases/starts-at-ten.srt")
    assert streams["news"] == [([], False), ([], True)]
    assert "news.ts: no cue falls within the video" in said
    assert "closed captions" not in said
