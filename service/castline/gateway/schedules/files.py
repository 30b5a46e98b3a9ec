"""Tells XMLTV from CSV by its content, and unpacks gzip."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from datetime import tzinfo
from itertools import chain

from castline.errors import InvalidError
from castline.gateway.csv_lines import UTF_16_MARKS
from castline.gateway.schedules import table, xmltv
from castline.gateway.schedules.guide import Guide

MAX_XML_BYTES, MAX_TABLE_BYTES = 512 * 2**20, 128 * 2**20
"""Unpacked. A table is held in memory whole."""

_CHUNK = 2**20


def read(content: bytes, zone: tzinfo | None) -> Guide:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xfd7zXZ")):
        raise InvalidError("the file is a spreadsheet, or packed with ZIP or XZ; give CSV or XMLTV, plain or in gzip")
    first = next(chunks := _unpacked(content), b"")
    if not first.strip():
        raise InvalidError("the schedule is empty; give XMLTV, or CSV with the columns channel,start,end,title")
    if first.startswith(UTF_16_MARKS):
        is_xml = first.decode("utf-16", "replace").lstrip().startswith("<")
    elif is_xml := (bare := first.removeprefix(codecs.BOM_UTF8).lstrip()).startswith(b"<"):
        # XML allows nothing before its declaration. The blank lines go after it, which keeps the lines' numbers.
        first = bare.replace(b">", b">" + b"\n" * first.count(b"\n", 0, len(first) - len(bare)), 1)
    whole = _limited(chain([first], chunks), MAX_XML_BYTES if is_xml else MAX_TABLE_BYTES)
    return xmltv.read(whole, zone) if is_xml else table.read(b"".join(whole), zone)


def _unpacked(content: bytes) -> Iterator[bytes]:
    file = io.BytesIO(content)
    source = gzip.GzipFile(fileobj=file) if content.startswith(b"\x1f\x8b") else file
    try:
        yield from iter(lambda: source.read(_CHUNK), b"")
    except (OSError, EOFError, zlib.error):
        raise InvalidError("the gzip file is damaged or cut short; fetch it again") from None


def _limited(chunks: Iterator[bytes], most: int) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > most:
            raise InvalidError(f"the schedule unpacks to over {most >> 20} MiB; send it in parts, a few days at a time")
        yield chunk
