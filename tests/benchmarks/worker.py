"""The worker on the CPU. Run `python -m tests.benchmarks.worker [PART...]`, with the parts at the end of this file."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

import av
import cv2
import numpy as np

from castline.errors import CastlineError
from castline.runtime.evidence import FRAME_SIDE
from castline.vision import Feed, Video, Worker, load_pack
from castline.vision.faces.align import Aligned
from castline.vision.models.onnx_networks import OnnxNetworks
from castline.vision.models.packs import Model
from castline.vision.pictures.jpeg import jpeg_of
from tests.cli.command import CASTLINE, fetch, lines_of, serving
from tests.shared import SHARED, score, scorer
from tests.vision.clips import scenery, still, write
from tests.vision.servers import free_port
from tests.vision.sface_shape import sface_shape
from tests.vision.variants import H264, VARIANTS, cast_of, encode

DINNER, MARKS, MODELS = SHARED / "videos/dinner.mp4", SHARED / "videos/dinner.faces.csv", SHARED / "models"
REPEATS = 3
LATENCY_TRIALS = 6
MEMORY_LOOPS = 9

HD = "-vf scale=1920:1080,fps=25 -preset veryfast -b:v 5M"
"""As `hd.ts` is made in the shared cases. FFmpeg's default for that suffix is MPEG-2."""
BROADCAST_H264 = "-c:v libx264 -preset veryfast -g 50"
INTERLACED = "-vf framerate=50:scene=0,scale=1920:1080,interlace -flags +ildct+ilme"
FEEDS = {
    "720p25, H.264, 3 Mbit/s": f"-vf fps=25 {BROADCAST_H264} -b:v 3M",
    "1080p25, H.264, 5 Mbit/s": f"-vf scale=1920:1080,fps=25 {BROADCAST_H264} -b:v 5M",
    "1080i25, H.264, 8 Mbit/s": f"{INTERLACED} {BROADCAST_H264} -b:v 8M",
    "1080i25, MPEG-2, 15 Mbit/s": f"{INTERLACED} -c:v mpeg2video -g 12 -bf 2 -b:v 15M",
}
FEED_SPAN, FEED_COUNTS = "-ss 10 -t 20", (1, 8)


def table(*columns):
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def timed(job, *arguments):
    """Wall and CPU seconds, child processes included."""
    before = os.times()
    job(*arguments)
    *cpu, wall = np.subtract(os.times(), before)
    return wall, sum(cpu)


def decoded(video=DINNER):
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def decode(video=DINNER):
    return sum(1 for _ in decoded(video))


def watch(folder, video, *options):
    """Reading names has its own benchmark, so it is off unless the options ask for it."""
    files = "--shots", folder / "shots.jsonl", "--events", folder / "events.jsonl"
    command = CASTLINE, "watch", video, "--models", MODELS, "--device", "cpu", "--no-serve", *files
    subprocess.run(
        [*command, *options, *([] if "--read-names" in options else ["--no-read-names"])],
        check=True,
        capture_output=True,
    )


def opencv():
    """OpenCV's detector and alignment on every full frame, and our embedder on every face."""
    pack = load_pack(MODELS)
    networks, aligner = OnnxNetworks(pack), cv2.FaceRecognizerSF.create(str(pack.embedder.path), "")
    detector = cv2.FaceDetectorYN.create(str(pack.detector.path), "", (1280, 720), 0.75)
    for frame in decoded():
        _, faces = detector.detect(image := frame.to_ndarray(format="bgr24"))
        networks.embed([Aligned(aligner.alignCrop(image, face), 1, 0) for face in ([] if faces is None else faces)])


def accuracy(folder, marks=MARKS):
    figures = score(folder / "shots.jsonl", folder / "events.jsonl", marks)
    return f"{figures['f']:.3f}", f"{figures['found']:.2f}"


def speed(folder):
    turns = [(timed(decode), timed(watch, folder, DINNER)) for _ in range(REPEATS)]
    decoding, watching = (min(runs) for runs in zip(*turns, strict=True))

    def report(name, seconds, figures=("", "")):
        wall, cpu = seconds
        row(name, f"{wall:.1f}", f"{cpu:.1f}", f"{wall / decoding[0]:.1f}", f"{length / wall:.1f}", *figures)

    length = Video(str(DINNER)).duration
    table("run", "seconds", "CPU seconds", "time over decoding", "times real time", "`f`", "`found`")
    report("decoding alone", decoding)
    report("`watch --no-serve`", watching, accuracy(folder))
    report("the same with `--every-frame`", timed(watch, folder, DINNER, "--every-frame"), accuracy(folder))
    report("OpenCV's YuNet and the embedder on every frame", timed(opencv))


def ratio(folder):
    """Processor time, start-up included. Each turn decodes and then watches, so that both meet the same machine."""
    table("1080p at 5 Mbit/s", "CPU seconds decoding", "CPU seconds of `watch --no-serve`", "ratio", "`f`", "`found`")
    for name, options in {"MPEG-2 (`hd.ts`)": HD, "H.264": f"{HD} -c:v libx264"}.items():
        video = encode(DINNER, folder / "hd.ts", options)
        turns = [(timed(decode, video)[1], timed(watch, folder, video)[1]) for _ in range(REPEATS)]
        decoding, watching = np.median(turns, axis=0)
        row(name, f"{decoding:.1f}", f"{watching:.1f}", f"{watching / decoding:.2f}", *accuracy(folder))


class SFaceStandIn(OnnxNetworks):
    """Spends the time of a graph of SFace's shape, but answers as MobileFaceNet, since the answers steer the worker."""

    def __init__(self, pack):
        self.answering = []
        self._shape = OnnxNetworks(replace(pack, embedder=Model(Path("shape.onnx"), sface_shape())))
        super().__init__(pack)

    def embed(self, faces):
        self._shape.embed(faces)
        began = time.thread_time()
        answers = super().embed(faces)
        self.answering.append(time.thread_time() - began)
        return answers


def feeds(folder):
    pack = load_pack(MODELS)
    back_ends = {"MobileFaceNet": OnnxNetworks(pack)}
    try:
        back_ends["SFace"] = OnnxNetworks(load_pack())
    except CastlineError:
        back_ends["SFace's shape"] = SFaceStandIn(pack)
    table("cores a feed", *(f"{name}, {count} at once" for name in back_ends for count in FEED_COUNTS))
    for name, options in FEEDS.items():
        video = encode(DINNER, folder / "feed.ts", options, FEED_SPAN)
        row(name, *(f"{_cores(pack, each, video, count):.3f}" for each in back_ends.values() for count in FEED_COUNTS))


def _cores(pack, networks, video, count):
    """CPU seconds for a second of video, cut into a feed's short shots and with its frames encoded. It is not paced."""

    def work(source):
        source.piece_seconds = Feed.piece_seconds
        for seen in worker.seen(source, stream="feed"):
            seen.shot.to_json()
            for image in seen.frames.values():
                jpeg_of(image, FRAME_SIDE)

    worker, sources = Worker(pack, networks), [Video(str(video)) for _ in range(count)]
    left_out = getattr(networks, "answering", [])
    left_out.clear()
    with ThreadPoolExecutor(count) as threads:
        _, seconds = timed(lambda: list(threads.map(work, sources)))
    return (seconds - sum(left_out)) / sum(source.duration for source in sources)


def variants(folder):
    worker, seconds = Worker(load_pack(MODELS)), Video(str(DINNER)).duration
    table("feed", "people listed", "`f`", "`found`", "ends at")
    for name, make in {"clean": lambda clean, *_: clean, **VARIANTS}.items():
        shots = list(worker.shots(Video(str(make(DINNER, folder / "ugly", seconds))), stream="dinner"))
        updates, people = cast_of(shots)
        (folder / "shots.jsonl").write_text(lines_of(shots))
        (folder / "events.jsonl").write_text(lines_of(updates))
        marks = _letterboxed_marks(folder) if name == "letterboxed" else MARKS
        row(name, len(people), *accuracy(folder, marks), f"{shots[-1].end:.2f}")


def _letterboxed_marks(folder):
    """The picture takes the middle three quarters of the frame."""
    marks = [f"{m['time']},{m['x']},{1 / 8 + 0.75 * float(m['y'])},{m['label']}" for m in scorer()["read_table"](MARKS)]
    (path := folder / "marks.csv").write_text("\n".join(["time,x,y,label", *marks]))
    return path


def latency(folder):
    """From sending a face's first packet over UDP until the API lists the person."""
    face, empty = still(DINNER, 75.9), cv2.resize(scenery(1)[0], (640, 360))
    delays = []
    for trial in range(LATENCY_TRIALS):
        entrance = 100 + 4 * trial
        clip = write(folder / "entrance.ts", [empty] * entrance + [face] * 200)
        port = free_port(socket.SOCK_DGRAM)
        with serving("watch", f"news=udp://127.0.0.1:{port}?localaddr=127.0.0.1", "--models", MODELS) as process:
            delays.append(_delay(clip, entrance, port, process))
    table("trials", "median seconds", "longest")
    row(len(delays), f"{median(delays):.1f}", f"{max(delays):.1f}")


def _delay(clip, entrance, port, process):
    with av.open(clip) as source, av.open(f"udp://127.0.0.1:{port}?pkt_size=1316", "w", "mpegts") as sender:
        stream, began = sender.add_stream_from_template(source.streams.video[0]), time.monotonic()
        for number, packet in enumerate(filter(lambda packet: packet.size, source.demux())):
            time.sleep(max(0, began + number / 25 - time.monotonic()))
            packet.stream = stream
            sender.mux(packet)
            if any(cast["people"] for cast in fetch(f"{process.url}/v1/casts")["casts"]):
                return time.monotonic() - began - entrance / 25
    return float("inf")


def memory(folder):
    """The peak in each quarter of a long run of the worker alone, on a looped clip on standard input."""
    clip = encode(DINNER, folder / "loop.ts", f"-vf scale=640:360 {H264}").read_bytes()
    table("minutes of video", "resident MB")
    script = (
        "import sys, pathlib, prometheus_client as p, castline.vision as v\n"
        "for shot in v.Worker(v.load_pack(pathlib.Path(sys.argv[1]))).shots(v.Feed('-'), stream='s'):\n"
        "    print(shot.end, p.REGISTRY.get_sample_value('process_resident_memory_bytes'))"
    )
    (folder / "long.ts").write_bytes(clip * MEMORY_LOOPS)
    with (folder / "long.ts").open("rb") as feed:
        output = subprocess.check_output([sys.executable, "-c", script, MODELS], stdin=feed, text=True)
    for quarter in np.array_split(np.loadtxt(output.splitlines()), 4):
        row(f"{quarter[0, 0] / 60:.0f} to {quarter[-1, 0] / 60:.0f}", f"{quarter[:, 1].max() / 1e6:.0f}")


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    parts = {part.__name__: part for part in (speed, ratio, feeds, variants, latency, memory)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
