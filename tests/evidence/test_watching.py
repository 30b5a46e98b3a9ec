"""From real video to the frames that the API serves."""

import subprocess
from io import BytesIO
from urllib.error import HTTPError
from urllib.request import Request

import av
import numpy as np
import pytest
from PIL import Image

from castline_client import Client
from tests.cli.command import eventually, fetch, serving
from tests.transport.conftest import on_kafka
from tests.vision.clips import still
from tests.vision.servers import free_port
from tests.vision.variants import H264, encode

__all__ = ["on_kafka"]


@pytest.fixture(scope="module")
def dinner(shared, tmp_path_factory):
    return encode(shared / "videos/dinner.mp4", tmp_path_factory.mktemp("evidence") / "dinner.mp4", f"-t 20 {H264}")


def appearances(url, get=fetch):
    people = get(f"{url}/v1/casts/dinner/people?unlisted=true")["people"]
    pages = (get(f"{url}/v1/casts/dinner/people/{person['id']}/appearances") for person in people)
    return [each for page in pages for each in page["appearances"]]


def pixels(jpeg):
    return np.asarray(Image.open(BytesIO(jpeg)), float)[..., ::-1]


def test_every_appearance_has_the_frame_of_its_time_for_a_token_of_its_cast(dinner, shared, tmp_path):
    tables = (f'[[token]]\nname="{c}"\nrole="read"\nsecret="{c * 4}"\ncasts=["{c}"]\n' for c in ("dinner", "other"))
    (tokens := tmp_path / "tokens.toml").write_text("".join(tables))

    def get(url, cast="dinner"):
        return fetch(Request(url, headers={"Authorization": f"Bearer {cast * 4}"}))

    with serving(
        "watch", dinner, "--models", shared / "models", "--data", tmp_path / "data", "--tokens", tokens
    ) as run:
        assert run.stdout.readline().startswith("dinner: ")
        found = appearances(run.url, get)
        assert len(found) >= 8
        assert all(each["frame"] and each["start"] <= each["frame_time"] < each["end"] for each in found)
        for each in found[::4]:
            plain, boxed = (pixels(get(run.url + each["frame"] + query)) for query in ("&box=false", ""))
            assert np.abs(plain - still(dinner, each["frame_time"] - 0.001, 960, 540)).mean() < 3
            rows, columns = np.nonzero(np.abs(plain - boxed).max(axis=2) > 60)
            left, top, width, height = each["box"]
            assert columns.mean() / 960 == pytest.approx(left + width / 2, abs=width / 3)
            assert rows.mean() / 540 == pytest.approx(top + height / 2, abs=height / 3)
        for route in found[0]["frame"], "/v1/casts/dinner/boxes?stream=dinner&start=0&end=9":
            with pytest.raises(HTTPError, match="403") as refusal:
                get(run.url + route, "other")
            refusal.value.close()


def test_on_kafka_a_worker_puts_its_frames_in_the_archives_database(dinner, shared, on_kafka, postgres):
    database = "--database", postgres.new_database()
    service = on_kafka.serve(*database)
    assert on_kafka.run("worker", dinner, "--models", shared / "models", *database).wait() == 0
    eventually(lambda: any(s["position"] > 19 for c in fetch(f"{service.url}/v1/casts")["casts"] for s in c["streams"]))
    eventually(lambda: all(each["frame"] for each in appearances(service.url)))
    with Client(service.url) as client:
        assert pixels(client.download(appearances(service.url)[0]["frame"])).shape == (540, 960, 3)


def test_the_clip_of_a_recorded_feed_shows_the_frame_at_its_time(shared, tmp_path):
    broadcast = "-t 12 -vf scale=640:360,fps=25 -c:v mpeg2video -q:v 3 -g 12 -bf 2 -flags +ildct+ilme -c:a mp2"
    video = encode(shared / "videos/dinner.mp4", tmp_path / "feed.ts", broadcast, before="-ss 8")
    url = f"udp://127.0.0.1:{free_port()}"
    (sources := tmp_path / "sources.toml").write_text(f'[[source]]\nname = "dinner"\nurl = "{url}"\nrecord_days = 1')
    data = "--data", tmp_path / "data"
    with serving("watch", "--sources", sources, "--models", shared / "models", *data):
        subprocess.run(["ffmpeg", "-v", "error", "-re", "-i", video, "-c", "copy", "-f", "mpegts", url], check=True)
    with serving("serve", *data) as service:
        found = [each for each in appearances(service.url) if each["frame"]]
        assert found
        for each in found[:4]:
            kept = pixels(fetch(f"{service.url}{each['frame']}&box=false"))
            with av.open(BytesIO(fetch(service.url + each["clip"]))) as clip:
                shown = {frame.time: frame.to_ndarray(format="bgr24") for frame in clip.decode(video=0)}
            closest = min(shown, key=lambda time: np.abs(shown[time] - kept).mean())
            assert closest == pytest.approx(each["frame_time"] - each["start"], abs=0.09)
