"""One feed's end of a connection: takes its programme's packets, puts them on its clock, and passes them on."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import av

from castline.errors import CastlineError
from castline.messages.media import Segment
from castline.vision.sources.decode import AnyPacket, Decoder
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.backlog import Backlog, Waiting
from castline.vision.sources.live.monitor import Monitor
from castline.vision.sources.live.parts import LostError, silence
from castline.vision.sources.live.reading import Reading, copy_of
from castline.vision.sources.live.recorder import Recorder
from castline.vision.sources.live.selection import Search, Selector
from castline.vision.sources.live.timeline import Timeline
from castline.vision.sources.programmes import Choice, footage_in
from castline.vision.sources.signals.listener import Listener
from castline.vision.sources.signals.sections import hidden_cue_streams
from castline.vision.sources.signals.signals import Marks, Signals

MAX_PACKETS_WITHOUT_PICTURE = 1000
SEND_VIDEO = "send whole video, in a format that streams, such as MPEG-TS"
NO_VIDEO = "it holds no video that can be decoded"
CUES_OUT_OF_REACH = (
    "its SCTE-35 cues cannot be read over this protocol, so advert breaks are not marked; "
    'have the encoder add the "CUEI" registration descriptor, or send the feed over UDP, TCP, SRT or HTTP'
)


@dataclass
class _Tuned:
    video: av.VideoStream
    sound: av.AudioStream | None
    decoder: Decoder
    due: float = 0


class Tuner:
    """The line's thread calls it, holding `lock`. It raises LostError if a new connection may help."""

    def __init__(
        self,
        address: Address,
        monitor: Monitor,
        patience: float,
        programme: int | str | None,
        record: Callable[[Segment], None] | None,
    ) -> None:
        self.address, self.monitor, self.patience = address, monitor, patience
        self.lock = threading.RLock()
        self.backlog = Backlog(monitor.shed)
        self.recorder = Recorder(record, monitor.note) if record else None
        self.signals = Signals(monitor.note)
        self.every = False
        self.fruitless = 0
        """Packets since the last picture, as the decoding thread counts them."""
        self.is_stopped = False
        self.has_been_up = False
        self.up_since: float | None = None
        self.trouble: LostError | None = None
        """Why this connection gives it no video."""
        self.failure: Exception | None = None
        self._selector = Selector(programme, monitor.note)
        self._timeline = Timeline()
        self._listener = Listener(self.signals)
        self._marks: Marks | None = None  # The part's, until its first picture says when they are.
        self._reading: Reading | None = None
        self._state: Search | _Tuned | None = None
        self._date: float | None = None
        self._heard: float | None = None

    def take(self, reading: Reading, packet: AnyPacket, arrival: float) -> None:
        if reading is not self._reading:
            self._begin(reading)
        if isinstance(tuned := self._state, _Tuned):
            at_key_frame = packet.is_keyframe and packet.stream is tuned.video
            if self._selector.holds(reading.part.container, at_key_frame=at_key_frame):
                self._pass_on(tuned, reading, packet, arrival)
                self._check_health(reading)
                return
            self._search_again()
        if isinstance(search := self._state, Search) and search.hold(packet, arrival):
            self._look(search, reading, at_last=search.is_over)

    def finish(self, reading: Reading) -> None:
        """The part has no more packets."""
        if reading is not self._reading:
            self._begin(reading)
        try:
            if isinstance(self._state, Search):
                self._look(self._state, reading, at_last=True)
            self._selector.leave(reading.part.container)
        finally:
            self._let_go()

    def disconnect(self) -> None:
        """What comes next has nothing to do with what came before."""
        self._let_go()
        self._listener.finish()
        self._timeline.restart()
        self._reading = self._heard = None
        self.flush()

    def report(self, loss: LostError, pause: float | None = None) -> None:
        self.up_since, self._heard = None, self._heard and time.monotonic()
        self.flush()
        self.monitor.down(f"{self.address}: {loss}", pause)

    def flush(self) -> None:
        if self.recorder:
            self.recorder.flush()

    def _begin(self, reading: Reading) -> None:
        self._reading, self._date, self._marks = reading, reading.part.date, reading.part.marks
        self._heard = self._heard or time.monotonic()
        # The date is that of the part's first picture, so one who comes later waits for the next part.
        self._state = None if reading.is_under_way and self._date is not None else Search()

    def _look(self, search: Search, reading: Reading, *, at_last: bool) -> None:
        if at_last:
            self._state = Search()
        try:
            choice = self._selector.select(reading, search, at_last=at_last)
        except CastlineError as absence:
            if self._has_one_chance(reading) and not self.has_been_up:
                raise CastlineError(f"{self.address}: {absence}") from None
            if self.up_since is None or self._is_overdue:
                raise LostError(str(absence)) from None
            return
        if choice:
            self._tune(choice, search, reading)
        elif at_last and self.address.scheme == "pipe" and not (self.has_been_up or footage_in(reading.part.container)):
            raise CastlineError(f"{self.address}: {NO_VIDEO}; {SEND_VIDEO}")
        elif at_last and self._is_overdue and not reading.part.recorded:
            raise LostError(NO_VIDEO)

    def _tune(self, choice: Choice, search: Search, reading: Reading) -> None:
        sound = reading.separate_sound or choice.sound
        self._state = tuned = _Tuned(choice.video, sound, reading.decoder(choice.video, every=self.every))
        self._listener.tune(choice)
        if not reading.part.raw and set(choice.others) & {*hidden_cue_streams(reading.part.container).values()}:
            self.signals.note(CUES_OUT_OF_REACH)
        if self.recorder:
            self.recorder.begin(choice.video, sound)
        for packet, arrival in search.held:
            self._pass_on(tuned, reading, packet, arrival)

    def _pass_on(self, tuned: _Tuned, reading: Reading, packet: AnyPacket, arrival: float) -> None:
        if self.recorder and packet.stream is tuned.sound:
            self.recorder.add_sound(packet)
        if packet.stream is not tuned.video:
            if self._listener.wants(packet):
                self._listener.aside(packet)
            return
        sent, packet, recorded = packet, copy_of(packet), reading.part.recorded
        early = self._timeline.place(packet, tuned.decoder, None if recorded else arrival, self._date) - time.time()
        self._listener.picture(sent, tuned.decoder.tick_seconds, self._timeline.offset)
        if self._marks is not None:
            self.signals.begin_segment(self._listener.now or 0, self._marks)
        self._date = self._marks = self.trouble = None
        if self.up_since is None:
            self.up_since, self.has_been_up = time.monotonic(), True
            self.monitor.up()
        if self.recorder:
            self.recorder.add_picture(packet, tuned.decoder.frame_seconds, self._timeline.offset)
        tuned.due = math.inf if recorded else time.monotonic() + max(0, early)
        self.backlog.put(Waiting(tuned.decoder, packet, tuned.due))
        self._heard = time.monotonic()

    def _check_health(self, reading: Reading) -> None:
        """Sound that goes on alone, or video that gives no picture, is silence too."""
        if self.fruitless > MAX_PACKETS_WITHOUT_PICTURE:
            self.fruitless = 0
            self._search_again()
            cause = "its video cannot be decoded, and may be scrambled"
            raise (
                CastlineError(f"{self.address}: {cause}; {SEND_VIDEO}")
                if self._has_one_chance(reading)
                else LostError(cause)
            )
        if self._is_overdue and not reading.part.recorded:
            self._heard = time.monotonic()
            raise silence(self.patience)

    def _search_again(self) -> None:
        self._let_go()
        self.flush()
        self._state = Search()

    def _let_go(self) -> None:
        if isinstance(tuned := self._state, _Tuned):
            self.backlog.put(Waiting(tuned.decoder, None, tuned.due))
        self._state = None

    def _has_one_chance(self, reading: Reading) -> bool:
        return reading.part.recorded or self.address.scheme == "pipe"

    @property
    def _is_overdue(self) -> bool:
        return self._heard is not None and time.monotonic() - self._heard > self.patience
