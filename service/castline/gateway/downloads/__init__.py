"""The airtime report and its appearances as files. docs/reference/exports.md describes each format."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from zoneinfo import ZoneInfo

from castline.archive import Archive, reports
from castline.archive.reports import statement
from castline.archive.reports.choices import attributes_of
from castline.archive.reports.question import Question
from castline.archive.reports.watching import Watching
from castline.gateway.downloads.appearances import AppearanceTable, json_lines
from castline.gateway.downloads.cells import dated, on_one_clock
from castline.gateway.downloads.excel_csv import report_csv
from castline.gateway.web.evidence import clip_url
from castline.messages.airtime import AirtimeQuery, CountedAppearance
from castline.messages.media import Names
from castline.messages.times import position

FRAME_RATE = 25.0


class Download(NamedTuple):
    name: str
    """It states the range. It is plain ASCII and holds no users' text, so it is safe in a header and on any disk."""
    parts: Iterator[bytes]


class Downloads:
    """What a caller may take away. `scope` names the casts, or is None for all. `gateway` is the URL for clips."""

    def __init__(self, archive: Archive, scope: frozenset[str] | None, gateway: str) -> None:
        self._archive, self._scope, self._gateway = archive, scope, gateway

    def report(self, form: str, query: AirtimeQuery) -> Download:
        """As `csv` or `xlsx`."""
        from castline.gateway.downloads.workbook import report_workbook

        with self._archive.network(self._scope) as network:
            report = reports.report(network, query)
        content = {"csv": report_csv, "xlsx": report_workbook}[form](report)
        return Download(f"airtime_{_range(report.start, report.end, query.zone)}.{form}", iter([content]))

    def appearances(self, form: str, query: AirtimeQuery, rate: float = FRAME_RATE) -> Download:
        """As `csv`, `parquet`, `jsonl` or `otio`. The first part is made at once, so errors come before any byte."""
        cuts = ["programme"] if "programme" in query.by and form != "otio" else []
        query, zone = query.model_copy(update={"by": cuts}), ZoneInfo(query.zone)
        with self._archive.network(self._scope) as network:
            question = Question.of(network, query)
            watching = Watching(network, question)
            sentences = statement.sentences(network, question, watching)
            keys = [each.key for each in attributes_of(network).values()]
        feeds = (feed for channel in question.channels for feed in channel.feeds)
        name = f"appearances_{_range(watching.start, watching.end, query.zone)}"
        about = {"statement": " ".join(sentences), "query": query.query_string()}
        counted = reports.counted(self._archive, self._scope, query)
        if form == "otio":
            from castline.gateway.downloads.timeline import Videos, timeline

            videos = Videos(
                lambda cast, stream: self._archive.videos.whereabouts(Names.of(cast, stream)),
                {(cast.name, stream.name): (stream.position or 0) / 1000 for cast, stream in feeds},
                self._gateway,
                with_folders=self._scope is None,
            )
            return Download(f"{name}.otio", iter([timeline(counted, videos, name, zone, rate, about)]))
        counted = map(self._with_clip, counted)
        table = AppearanceTable(counted, keys, zone)
        parts = {"csv": table.as_csv(), "parquet": table.as_parquet(about), "jsonl": json_lines(counted)}[form]
        return Download(f"{name}.{form}", chain([next(parts, b"")], parts))

    def _with_clip(self, each: CountedAppearance) -> CountedAppearance:
        clip = clip_url(self._archive, each.cast, each.channel, each.start, each.end)
        return each.model_copy(update={"clip": clip}) if clip else each


def _range(start: float | None, end: float | None, zone: str) -> str:
    """Such as `2026-03-01T1900+0100_to_2026-03-01T2000+0100`, or `0h00m05s_to_0h01m00s` on a file's own clock."""

    def edge(seconds: float) -> str:
        if moment := dated(seconds, ZoneInfo(zone)):
            return f"{moment:%Y-%m-%dT%H%M{'%S' * bool(moment.second)}%z}".replace("+0000", "Z")
        return "{}h{}m{}s".format(*position(seconds).split(":"))

    start, end = on_one_clock(start, end)
    return f"{'start' if start is None else edge(start)}_to_{'end' if end is None else edge(end)}"
