"""How much of a question's range was watched on each of its channels."""

from typing import NamedTuple

from castline.archive.queries import coverage, schedule
from castline.archive.queries.network import Network
from castline.archive.reports.choices import Channel
from castline.archive.reports.question import Question
from castline.archive.spans import Spans, clipped, in_seconds, length, united, without
from castline.messages.airtime import ChannelCoverage


class Watched(NamedTuple):
    """One channel's time within the range."""

    channel: str
    spans: Spans
    gaps: Spans
    adverts: int


class Watching:
    """An end of the range that was left open is that of each file, or that of all the dated feeds together."""

    def __init__(self, network: Network, question: Question) -> None:
        self._network, self._question, query = network, question, question.query
        ever = {channel.name: _ever_watched(channel) for channel in question.channels}
        self.ever = united(span for spans in ever.values() for span in spans)
        every = [self._within_range(name, spans) for name, spans in ever.items()]
        on_this_clock = [each for each in every if each.spans or each.gaps or query.channel]
        self.channels = on_this_clock or every
        self.watched = sum(length(each.spans) for each in self.channels)
        self.asked = self.watched + sum(length(each.gaps) for each in self.channels)
        self.share = self.watched / self.asked if self.asked else 0.0
        self.is_outside = not self.watched
        self.start, self.end = query.start, query.end
        if self.ever and query.start is None:
            self.start = min(self.ever[0][0], question.stop) / 1000
        if self.ever and query.end is None:
            self.end = max(self.ever[-1][1], question.start) / 1000

    @property
    def coverage(self) -> list[ChannelCoverage]:
        return [
            ChannelCoverage(channel=name, watched=length(spans) / 1000, adverts=adverts / 1000, gaps=in_seconds(gaps))
            for name, spans, gaps, adverts in self.channels
        ]

    @property
    def reach(self) -> float | None:
        """Just after the latest appearance, which may have no length."""
        latest = "SELECT max(stop) FROM appearances WHERE stream = :stream"
        streams = (stream for channel in self._question.channels for stream in channel.streams)
        stops = [stop for each in streams if (stop := self._network.session.value(latest, stream=each)) is not None]
        return (max(stops) + 1) / 1000 if stops else None

    def _within_range(self, channel: str, ever: Spans) -> Watched:
        start, stop = self._question.start, self._question.stop
        asked: Spans = []
        for clock, extent in (coverage.OWN_CLOCK, ever), (coverage.UNIX_CLOCK, self.ever):
            if clipped(ever, *clock) and start < clock[1] and stop > clock[0]:
                known = clipped(extent, *clock)
                asked.append((start if start > clock[0] else known[0][0], stop if stop < clock[1] else known[-1][1]))
        spans = clipped(ever, start, stop)
        breaks = schedule.breaks(self._network, channel, spans[0][0], spans[-1][1]) if spans else []
        return Watched(channel, spans, list(without(asked, spans)), length(spans) - length(without(spans, breaks)))


def _ever_watched(channel: Channel) -> Spans:
    spans = (span for reading, stream in channel.feeds for span in coverage.watched(reading, [stream]))
    return united(spans, coverage.SEAM)
