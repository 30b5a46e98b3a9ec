"""Transport streams of several programmes, and ways to send and to read them. A picture's width tells whose it is."""

import socket
import threading
import time
from contextlib import closing, contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from castline.vision import Monitor
from tests.cli.command import eventually
from tests.deploy.programs import run
from tests.vision.variants import TS_PACKET

ONE, TWO, RADIO = (101, "One"), (102, "Télé Deux"), (100, "Talk")
WIDTHS = {ONE: 96, TWO: 160}
SDT_PID, FIRST_PMT_PID = 0x11, 0x1000
DATAGRAM = 7 * TS_PACKET


@cache
def multiplex(*programmes, seconds=2, first_pid=0x100, start=0):
    """Each has one stream, and their PIDs follow this order."""
    command = []
    for programme in programmes:
        source = f"testsrc=s={WIDTHS[programme]}x64" if programme in WIDTHS else "sine"
        command += ["-f", "lavfi", "-t", seconds, "-i", source]
    for index, (number, name) in enumerate(programmes):
        command += ["-map", index, "-program", f"title={name}:program_num={number}:st={index}"]
    options = f"-c:v mpeg2video -g 5 -threads 1 -mpegts_start_pid {first_pid} -output_ts_offset {start}"
    with TemporaryDirectory() as folder:
        run("ffmpeg", "-nostdin", "-v", "error", *command, *options.split(), f"{folder}/all.ts")
        return Path(folder, "all.ts").read_bytes()


def without(content, pid, share=1):
    """Less the packets of one PID, in the first so much of it."""
    packets = np.frombuffer(content, np.uint8).reshape(-1, TS_PACKET)
    pids = (packets[:, 1].astype(int) & 0x1F) << 8 | packets[:, 2]
    return packets[(pids != pid) | (np.arange(len(pids)) >= share * len(pids))].tobytes()


def paced(content, seconds):
    """A script for `tcp_sender`."""
    pieces = [content[start : start + DATAGRAM] for start in range(0, len(content), DATAGRAM)]
    return [step for piece in pieces for step in (piece, seconds / len(pieces))]


@contextmanager
def udp_sender(content, seconds, port):
    """Sends it over and over."""
    done = threading.Event()

    def send():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for step in cycle(paced(content, seconds)):
                if done.is_set():
                    return
                sender.sendto(step, ("127.0.0.1", port)) if isinstance(step, bytes) else time.sleep(step)

    threading.Thread(target=send).start()
    try:
        yield f"udp://127.0.0.1:{port}?localaddr=127.0.0.1"
    finally:
        done.set()


class Notes(Monitor):
    def __init__(self):
        self.ups, self.causes, self.pauses, self.shed_frames, self.texts = 0, [], [], 0, []

    def up(self):
        self.ups += 1

    def down(self, cause, pause):
        self.causes.append(cause)
        self.pauses.append(pause)

    def shed(self):
        self.shed_frames += 1

    def note(self, text):
        self.texts.append(text)


def frames_until(feed, enough, seconds=60):
    """The feed's frames, up to the first moment at which `enough` holds for them."""
    frames, deadline = [], time.monotonic() + seconds
    with closing(feed.frames(every=True)) as coming:
        for frame in coming:
            frames += [frame] if frame else []
            if enough(frames):
                break
            assert time.monotonic() < deadline
    return frames


@contextmanager
def watching(feed):
    """Reads it in a thread of its own, into the list that this yields."""
    frames = []

    def read():
        for frame in filter(None, feed.frames(every=True)):
            frames.append(frame)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield frames
    finally:
        feed.stop()
        reader.join()


def grows(frames, by=10):
    enough = len(frames) + by
    eventually(lambda: len(frames) >= enough)


def widths(frames):
    return {frame.picture.width for frame in frames}
