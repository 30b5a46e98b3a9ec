"""Reads XMLTV as a stream, since a guide is mostly descriptions that are not needed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from castline.errors import InvalidError
from castline.gateway.schedules.guide import MAX_NAME, MAX_TITLE, Guide, Row, RowError, kind_of, tidied
from castline.gateway.schedules.times import Times, duration
from castline.messages.schedule import Kind

MAX_DEPTH, MAX_NAMES = 50, 20
MAX_TEXT = 10 * MAX_TITLE

_READ = {"display-name", "title", "category", "length"}


@dataclass
class _Element:
    """A channel or a programme."""

    attributes: dict[str, str]
    line: int
    names: list[str] = field(default_factory=list)
    kind: Kind = "programme"
    length: str = ""


def read(chunks: Iterable[bytes], zone: tzinfo | None) -> Guide:
    # Guides name their DTD, which the parser accepts and never fetches. Entities stay forbidden.
    parser, times = DefusedExpatParser(forbid_external=False), Times(zone or UTC)
    parser.setContentHandler(handler := _Handler(parser, times))
    try:
        for chunk in chunks:
            parser.feed(chunk)
        parser.close()
    except SAXParseException as error:
        cause = f"line {error.getLineNumber()} is not XML ({error.getMessage()})"
        raise InvalidError(f"{cause}; see that the file is whole, and in the encoding that it declares") from None
    except DefusedXmlException:
        raise InvalidError("the file declares XML entities; write them out, and remove their declarations") from None
    except (LookupError, ValueError):
        raise InvalidError("the encoding that the file declares cannot be read; save it as UTF-8") from None
    if times.has_used_zone and zone is None:
        handler.guide.note(
            "Times without an offset were read as UTC, as XMLTV defines. If they are local, give a zone."
        )
    return handler.guide


class _Handler(ContentHandler):
    def __init__(self, parser: DefusedExpatParser, times: Times) -> None:
        super().__init__()
        self.guide, self._parser, self._times = Guide(), parser, times
        self._depth, self._element = 0, _Element({}, 0)
        self._text: str | None = None
        self._units = ""

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        self._depth += 1
        if self._depth == 3 and name in _READ:
            self._text, self._units = "", attrs.get("units", "")
        elif self._depth == 2:
            self._element = _Element(dict(attrs.items()), self._parser.getLineNumber() or 0)
        elif (self._depth == 1 and name != "tv") or self._depth > MAX_DEPTH:
            raise InvalidError("the file is XML but not XMLTV, which has <programme> within <tv>; give XMLTV or CSV")

    def characters(self, content: str) -> None:
        if self._text is not None and len(self._text) < MAX_TEXT:
            self._text += content

    def endElement(self, name: str) -> None:  # noqa: N802
        self._depth -= 1
        if self._depth == 2 and self._text is not None:
            self._note(name, self._text.strip())
            self._text = None
        elif self._depth == 1 and name == "programme":
            with self.guide.row_at(self._element.line):
                self._add_programme(self._element)
        elif self._depth == 1 and name == "channel":
            with suppress(RowError):  # Its programmes will say what is wrong with its id.
                known = self.guide.channel(self._element.attributes.get("id", "")).names
                known += (each for each in map(tidied, self._element.names) if 0 < len(each) <= MAX_NAME)
                del known[MAX_NAMES:]

    def _note(self, name: str, text: str) -> None:
        if name == "length":
            self._element.length = f"{text} {self._units}".strip()
        elif name == "category":
            self._element.kind = "break" if kind_of(text) == "break" else self._element.kind
        elif text and len(self._element.names) < MAX_NAMES:
            self._element.names.append(text)

    def _add_programme(self, element: _Element) -> None:
        channel, start, stop = (element.attributes.get(name, "").strip() for name in ("channel", "start", "stop"))
        if not (channel and start):
            raise RowError("a programme needs a `channel` and a `start`; add the attribute")
        begins, ends = self._times.compact(start), self._times.compact(stop) if stop else None
        # A programme's `length` leaves its adverts out, so it does not tell when the programme ends.
        if ends is None and element.length and element.kind == "break":
            ends = begins + duration(element.length)
        self.guide.add(channel, Row(begins, ends, next(iter(element.names), ""), element.kind, element.line))
