"""The directory's front: bulletins and corrections in, changed records out."""

from collections.abc import Callable, Iterable, Mapping

from castline.directory.bulletins import Listener
from castline.directory.corrections import Corrector
from castline.directory.linking import Candidate, Linker
from castline.directory.merges import Merges
from castline.directory.outcome import Outcome
from castline.directory.records import Heard, Member, person_key
from castline.directory.register import Register
from castline.directory.state import Changes, Recall, State
from castline.directory.undo import obstacle_to_undo
from castline.likeness.evidence import Array
from castline.messages.directory import DirectoryCorrection
from castline.messages.portraits import Departure, FromCast, Portrait, Return
from castline.tuning import Tuning


class Directory:
    """Links the people of all casts into identities.

    It has no I/O, no wall clock and no randomness: the same messages in the same order give the same identities,
    however they are batched. Each message comes with `at`, the Unix time at which the log took it.

    >>> from castline.likeness.evidence import of_face
    >>> row = of_face([0.6, 0.8], quality=0.9)
    >>> directory = Directory()
    >>> face = {"model": "mine", "evidence": row.tobytes(), "width": len(row)}
    >>> directory.hear(Portrait(cast="news", number=1, seq=4, person="p1", name="Ann", **face), life=1, at=0)
    >>> [identity.name for identity in directory.checkpoint().identities.values()]
    ['Ann']
    """

    def __init__(self, recall: Recall = lambda key: None, tuning: Tuning | None = None) -> None:
        """`recall` gives a record of an earlier checkpoint that was not awake."""
        tuning = tuning or Tuning()
        self._state = State(recall)
        self._register = register = Register(self._state, tuning)
        self._linker = linker = Linker(register, tuning)
        self._merges = Merges(register, self._state.corrections)
        self._listener = Listener(register, linker, self._merges)
        self._corrector = Corrector(register, linker, self._state.corrections)

    def load(self, records: Mapping[bytes, bytes | None]) -> None:
        """Take up the awake records of checkpoints. `None` stands for one that is gone, or no longer awake."""
        self._register.load(records)

    def hear(self, bulletin: FromCast, life: int, at: float) -> None:
        """`life` counts the cast's resets. A repeat changes nothing."""
        heard = self._state.heard.get(cast := bulletin.cast, Heard(life, 0))
        if (life, bulletin.number) <= (heard.life, heard.number):
            return
        self._state.heard.add(cast, Heard(life, bulletin.number))
        self._register.begin(f"{cast}\0{life}\0{bulletin.number}")
        if life > heard.life:
            self.lapse(sorted(key for key, member in self._state.members.items() if member.cast == cast))
        if isinstance(bulletin, Portrait):
            self._listener.portray(bulletin, life, at)
        elif isinstance(bulletin, Departure):
            self._listener.see_off(bulletin, life)
        elif isinstance(bulletin, Return):
            self._merges.undo(person_key(cast, life, bulletin.merged), bulletin.new_id)

    def adopt(self, portrait: Portrait, life: int, at: float) -> None:
        """Take in someone who aired before there was a directory, as the archive portrays them."""
        self._register.begin(f"{portrait.cast}\0{life}\0{portrait.person}")
        self._listener.portray(portrait, life, at)

    def correct(self, correction: DirectoryCorrection, at: float) -> Outcome | None:
        """None for a repeat."""
        if self._state.corrections.find(correction.id):
            return None
        self._register.begin(correction.id)
        return self._corrector.handle(correction, at)

    def can_undo(self, correction: str) -> bool:
        """It needs no record to be loaded, and changes nothing."""
        past = self._state.corrections.find(correction)
        return past is not None and not obstacle_to_undo(self._register, self._state.corrections, past)

    def lapse(self, members: Iterable[str]) -> None:
        """The archive no longer keeps any face of these people."""
        self._listener.lapse(members)

    def search(
        self, model: str, evidence: Array, limit: int, visible: Callable[[Member], bool] | None = None
    ) -> list[Candidate]:
        """The likeliest identities for a face. With `visible`, the answer tells nothing of the other members."""
        return self._linker.search(model, evidence, limit, visible)

    def enrolled_look_alikes(self, identity: str, limit: int) -> list[str]:
        return [other for other in self._linker.like(identity, limit) if self.photos(other)]

    def photos(self, identity: str) -> list[Member]:
        """An identity's enrolled faces, under every model."""
        return [member for member in self._register.with_faces(identity) if member.photo]

    def checkpoint(self) -> Changes:
        """They must be stored before the next message, which may recall them."""
        return self._state.take_changes()

    def __len__(self) -> int:
        """How many identities are in memory."""
        return len(self._state.identities)
