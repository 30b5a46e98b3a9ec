"""A camera's picture, through a worker and every other role, into a report."""

import csv
import io
import subprocess
import time

import av
import pytest

from tests.cli.command import eventually
from tests.deploy.programs import need
from tests.vision.servers import rtsp_camera
from tests.watching.lists import tables


@pytest.fixture
def trio(shared, tmp_path):
    """Three people who are all in the picture throughout."""
    source, clip = shared / "videos/trio.mp4", tmp_path / "trio.ts"
    small = ["-t", "4", "-an", "-vf", "scale=640:360,fps=10", "-c:v", "libx264", "-preset", "ultrafast", "-g", "10"]
    subprocess.run([need("ffmpeg"), "-nostdin", "-v", "error", "-i", source, *small, clip], check=True)
    return clip


def test_a_live_feed_comes_to_a_report_with_its_evidence(production, desks, trio, shared, tmp_path):
    (here, there), began, sources = desks, time.time(), tmp_path / "sources.toml"

    def headcount():
        return sum(len(here.cast(each.name).people().people) for each in here.casts() if each.name == "camera")

    with rtsp_camera(trio) as url:
        sources.write_text(tables(camera={"url": url, "record_days": 1}))
        options = "--sources", sources, "--models", shared / "models", "--no-read-names", *production.media
        worker = production.run("worker", *options, "--port", 0)
        eventually(lambda: headcount() == 3, pause=0.3)
        worker.stop()
    here.cast("camera").name("p1", "Mira Okafor")  # It follows the last shot in the log, so it also waits for that.
    eventually(lambda: "Mira Okafor" in [row.name for row in there.airtime(channel=["camera"]).rows])

    report = there.airtime(channel=["camera"])
    [coverage] = report.coverage
    assert began - 5 < report.start < report.end < time.time() + 5
    assert len(report.rows) == 3
    assert all(coverage.watched / 2 < row.seconds <= coverage.watched for row in report.rows)
    assert sorted(row.seconds for row in report.rows) == sorted(
        each.screen_time for each in here.cast("camera").people().people
    )

    hers = next(row for row in report.rows if row.name == "Mira Okafor")
    table = b"".join(here.export_airtime("csv", channel=["camera"])).decode("utf-8-sig")
    [cells] = [cells for cells in csv.reader(table.splitlines()) if "Mira Okafor" in cells]
    assert f"{hers.seconds:g}" in [cell.removesuffix(".0") for cell in cells]

    appearances = list(there.appearances(hers))
    assert sum(each.seconds for each in appearances) == pytest.approx(hers.seconds)
    assert there.download(appearances[0].frame).startswith(b"\xff\xd8")
    with av.open(io.BytesIO(there.download(appearances[0].clip))) as clip:
        assert next(clip.decode(video=0)).width == 640
