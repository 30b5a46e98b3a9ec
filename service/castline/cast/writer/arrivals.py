"""Writes what has arrived, whoever it shows: shots, tracks, streams, and the links that wait for a track."""

from collections import OrderedDict
from collections.abc import Iterable

from castline.cast.rules.clock import Tick
from castline.cast.state import Cast, State
from castline.cast.state.records import TrackRecord, WaitingLinks
from castline.cast.state.state import ONLY
from castline.cast.writer.outbox import Outbox
from castline.messages import Track

Pair = tuple[str, str]


class ArrivalWriter:
    def __init__(self, state: State, cast: Cast, outbox: Outbox) -> None:
        self._state, self._cast, self._outbox = state, cast, outbox
        self._awaited = OrderedDict.fromkeys(sorted(cast.waiting, key=lambda key: (cast.waiting[key].since, key)))

    def add_shot(self, stream: str, digest: bytes, tick: Tick, tracks: list[Track]) -> list[TrackRecord]:
        state, horizon = self._state, self._cast.tuning.memory.horizon
        shots, number = state.header.shots + 1, state.header.tracks
        state.ledger.digests.add(state.shots.add(shots, digest))
        if shots > horizon:
            state.ledger.digests.remove(state.shots.drop(shots - horizon))
        records = []
        for track in tracks:
            number += 1
            span = stream, track.start, track.end
            record = TrackRecord(track.id, number, *span, track.quality, track.id, number, still=bool(track.still))
            state.ledger.add(state.tracks.add(track.id, record))
            records.append(record)
        state.headers.change(
            ONLY, shots=shots, tracks=number, clock=tick.clock, periods=tick.periods, allowance=tick.allowance
        )
        state.streams.add(stream, tick.stream)
        return records

    def note_breaks(self, stream: str, runs: list[tuple[float, float]]) -> None:
        latest = self._cast.streams[stream].latest_break
        if runs and (latest is None or runs[-1][1] > latest[1]):
            self._state.streams.change(stream, latest_break=runs[-1])

    def join_labels(self, first: TrackRecord, second: TrackRecord) -> None:
        """Put two tracks' pieces under the label that has more, or else the older."""
        if first.label == second.label:
            return
        ledger = self._state.ledger
        kept, lost = sorted((first, second), key=lambda track: (-ledger.piece_count(track.label), track.number))
        changed = ledger.pieces(lost.label)
        ledger.relabel(lost.label, kept.label)
        for track in changed:
            self._state.tracks.change(track.id, label=kept.label)
            self._outbox.announce(track)

    def forget_oldest_track(self) -> None:
        self._state.tracks.drop(self._state.ledger.remove_oldest().id)

    def add_doubt(self, stream: str, doubt: float) -> None:
        self._state.streams.change(stream, doubt=self._cast.streams[stream].doubt + doubt)

    def mark_partitioned(self, stream: str) -> None:
        self._state.streams.change(stream, fresh_tracks=0, doubt=0.0, partitioned_at=self._cast.streams[stream].clock)

    def mark_swept(self) -> None:
        self._state.headers.change(ONLY, swept_at=self._cast.header.clock)

    def close_stream(self, stream: str) -> None:
        """Its window must be empty."""
        self._state.windows.pop(stream, None)
        self._state.streams.drop(stream)

    def keep_waiting(self, must: Iterable[Pair], cannot: Iterable[Pair]) -> None:
        """Keep links until their missing track arrives, and let go of those that have waited too long."""
        waiting, header, limits = self._state.waiting, self._cast.header, self._cast.tuning.links
        newly_awaited = []
        for kind, pairs in ("must", must), ("cannot", cannot):
            for pair in pairs:
                missing = next(key for key in pair if key not in self._cast.tracks)
                if missing not in waiting:
                    waiting.add(missing, WaitingLinks(header.shots, header.clock + limits.wait_seconds))
                    newly_awaited.append(missing)
                if len(links := getattr(waiting[missing], kind)) < limits.awaiting_one:
                    waiting.change(missing, **{kind: [*links, pair]})
        self._awaited.update(dict.fromkeys(sorted(newly_awaited)))
        while waiting:
            oldest = next(iter(self._awaited))
            if len(waiting) <= limits.awaited_tracks and waiting[oldest].until >= header.clock:
                break
            self.stop_waiting(oldest)

    def stop_waiting(self, track: str) -> WaitingLinks:
        del self._awaited[track]
        return self._state.waiting.drop(track)
