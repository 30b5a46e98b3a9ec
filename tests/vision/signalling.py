"""Puts SCTE-35 cues and CEA-608 captions into small transport streams, and reads back what the shots are given."""

import re
from contextlib import closing
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import pytest

from castline.messages import Shot
from castline.vision.pictures.pieces import pieces
from tests.deploy.programs import run
from tests.vision.variants import TS_PACKET

RATE, TICKS, WRAP = 25, 90_000, 2**33
CODINGS = {
    "h264": "-c:v libx264 -preset ultrafast -bf 3 -x264-params b-adapt=0:scenecut=0 -g 25",
    "hevc": "-c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=3:b-adapt=0:pools=none -g 25",
    "mpeg2video": "-c:v mpeg2video -bf 2 -g 12",
}
PMT_PID, CUE_PID = 0x1000, 0x500


@cache
def clip(seconds=8, codec="h264", start=100):
    options = f"-nostdin -v error -f lavfi -i color=gray:s=96x64:d={seconds} {CODINGS[codec]} -threads 1"
    with TemporaryDirectory() as folder:
        run("ffmpeg", *options.split(), "-output_ts_offset", start, f"{folder}/clip.ts")
        return Path(folder, "clip.ts").read_bytes()


def pictures(content, stream=0):
    """In the order of storing, each one's position and timestamp."""
    with av.open(BytesIO(content)) as container:
        return [(packet.pos, packet.pts) for packet in container.demux(video=stream) if packet.size]


def first_timestamp(content, stream=0):
    return pictures(content, stream)[0][1] % WRAP / TICKS


def packed(*fields):
    """From pairs of a width in bits and a value."""
    bits = "".join(f"{value % 2**width:0{width}b}" for width, value in fields if width)
    return int(bits, 2).to_bytes(len(bits) // 8)


def with_crc(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte << 24
        for _ in range(8):
            crc = (crc << 1 ^ (0x04C11DB7 if crc >> 31 else 0)) & 0xFFFFFFFF
    return content + crc.to_bytes(4)


def section(command, body, descriptors=b"", adjustment=0):
    head = packed((15, 0), (33, round(adjustment * TICKS)), (20, 0xFFF), (12, len(body)), (8, command))
    rest = head + body + len(descriptors).to_bytes(2) + descriptors
    return with_crc(packed((8, 0xFC), (4, 3), (12, len(rest) + 4)) + rest)


def _time(seconds):
    return b"\x7f" if seconds is None else packed((7, -1), (33, round(seconds * TICKS)))


def splice(event, out, time=None, seconds=None, returns=True, adjustment=0):
    flags = packed((32, event), (8, 0x7F), (1, out), (1, 1), (1, bool(seconds)), (1, time is None), (4, -1))
    length = packed((1, returns), (6, -1), (33, round(seconds * TICKS))) if seconds else b""
    return section(5, flags + (b"" if time is None else _time(time)) + length + bytes(4), adjustment=adjustment)


def cancel(event):
    return section(5, packed((32, event), (8, 0xFF)))


def signal(time, *segments, upid=b""):
    """Each segment is an event, a segmentation type, and seconds or None."""
    descriptors = b""
    for event, kind, seconds in segments:
        length = (40 if seconds else 0, round((seconds or 0) * TICKS))
        fields = packed((32, event), (8, 0x7F), (1, 1), (1, bool(seconds)), (6, -1), length, (8, 9), (8, len(upid)))
        body = b"CUEI" + fields + upid + bytes([kind, 0, 0])
        descriptors += bytes([2, len(body)]) + body
    return section(6, _time(time), descriptors)


def with_cues(content, cues, *, declared=True, programme=0):
    """`cues` are pairs of seconds into the clip and a section. FFmpeg passes over those that are not `declared`."""
    stored, pid, sent, counter = pictures(content, programme), CUE_PID + programme, {}, 0
    for at, cue in cues:
        position = next(position for position, pts in stored if pts - stored[0][1] >= at * TICKS)
        for start in range(0, len(cue) + 1, 184):
            head = packed((8, 0x47), (3, 0 if start else 2), (13, pid), (4, 1), (4, counter))
            sent[position] = sent.get(position, b"") + (head + (b"\0" + cue)[start : start + 184]).ljust(188, b"\xff")
            counter += 1
    result = b""
    for position in range(0, len(content), TS_PACKET):
        packet = content[position : position + TS_PACKET]
        if int.from_bytes(packet[1:3]) & 0x1FFF == PMT_PID + programme:
            packet = _listing_cues(packet, pid, b"\x05\x04CUEI" if declared else b"")
        result += sent.get(position, b"") + packet
    return result


@cache
def _table(old, pid, descriptor):
    rest = old[3:10] + packed((4, -1), (12, len(descriptor))) + descriptor + old[12:-4]
    rest += packed((8, 0x86), (3, -1), (13, pid), (16, 0xF000))
    return with_crc(packed((8, 2), (4, 0xB), (12, len(rest) + 4)) + rest)


def _listing_cues(packet, pid, descriptor):
    return (packet[:5] + _table(packet[5 : 8 + packet[7]], pid, descriptor)).ljust(TS_PACKET, b"\xff")


def _twice(code, channel):
    return [(0x14 | 8 * (channel - 1), code)] * 2


def _words(text):
    return [tuple(pair.ljust(2, "\0").encode()) for pair in re.findall("..?", text)]


def pop_on(text, channel=1):
    """Pairs of bytes, of which the last two show it."""
    return _twice(0x20, channel) + _twice(0x2E, channel) + _twice(0x70, channel) + _words(text) + _twice(0x2F, channel)


def roll_up(text):
    return _twice(0x26, 1) + _twice(0x2D, 1) + _twice(0x70, 1) + _words(text)


CLEAR = _twice(0x2C, 1)


def with_captions(content, script, cea708=b"\xfa\0\0"):
    """`script` has, by seconds into the clip, pairs of bytes. Each picture carries one, and the triples `cea708`."""
    pairs = {round(at * RATE) + number: pair for at, sent in script.items() for number, pair in enumerate(sent)}
    target = BytesIO()
    with av.open(BytesIO(content)) as source, av.open(target, "w", "mpegts") as output:
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        for packet in filter(lambda each: each.size, source.demux()):
            pair = pairs.get((packet.pts - video.start_time) * RATE // TICKS, (0, 0))
            captioned = av.Packet(_carrying(bytes(packet), pair, cea708, video.codec_context.name))
            captioned.pts, captioned.dts, captioned.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
            captioned.time_base, captioned.stream = packet.time_base, stream
            output.mux(captioned)
    return target.getvalue()


def _carrying(picture, pair, cea708, codec):
    triples = b"\xfc" + bytes(byte | (~byte.bit_count() & 1) << 7 for byte in pair) + cea708
    data = b"GA94\x03" + bytes([0x40 | len(triples) // 3, 0xFF]) + triples + b"\xff"
    message = bytes([4, len(data) + 3]) + b"\xb5\x00\x31" + data + b"\x80"
    unit, first_slice = {
        "h264": (b"\x06" + message, rb"[\x01\x21\x41\x61\x65]"),
        "hevc": (b"\x4e\x01" + message, rb"[\x00-\x2b]"),
        "mpeg2video": (b"\xb2" + data, rb"\x01"),
    }[codec]
    at = re.search(b"\0\0\x01" + first_slice, picture).start()
    return picture[:at] + b"\0\0\x01" + unit + picture[at:]


def shots_of(source, until=None):
    """Cut as the worker cuts them, and marked. `until` is how many seconds of a feed are enough."""
    shots = []
    with closing(pieces(source)) as coming:
        for piece in coming:
            shots.append(
                source.marked(Shot(stream="s", id="s", model="m", start=piece.start, end=piece.end, tracks=[]))
            )
            if until and sum(shot.end - shot.start for shot in shots) >= until:
                break
    return shots


def breaks_of(shots, origin=None):
    """The starts and ends of the whole breaks, in one list, counting from the first shot."""
    edges = []
    for span in (span for shot in shots for span in shot.breaks or ()):
        edges = [*edges[:-1], span.end] if edges and edges[-1] == span.start else [*edges, span.start, span.end]
    return pytest.approx([edge - (shots[0].start if origin is None else origin) for edge in edges], abs=0.01)


def tags_of(shots):
    return ["+".join(shot.tags) for shot in shots]
