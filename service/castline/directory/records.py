"""What the directory remembers. Fields are stored by position, so a new one goes last, with a default."""

from typing import Any

from msgspec import Struct

from castline.likeness.evidence import Array
from castline.messages import plain_name
from castline.messages.directory import MAX_ATTRIBUTES

ROLE = "role"


class Record(Struct, array_like=True, gc=False, frozen=True):
    """Frozen, so that it changes only through its table, which then knows to store it."""


class Member(Record, frozen=True):
    """A person of a cast, or a gallery photo under one model. Each belongs to exactly one identity."""

    key: str
    identity: str
    model: str
    evidence: Array | None
    """Rows, of which the first is their sum. None once the archive has let go of the person's faces."""
    cast: str = ""
    life: int = 0
    person: str = ""
    photo: str = ""
    listed: bool = True
    apart: list[str] = []
    """The members whom their cast keeps apart from them."""
    cast_name: str | None = None
    cast_watched: bool = False
    """These two are as their latest portrait had them."""
    name: str | None = None
    watched_since: float | None = None
    """These two are the same, unless an analyst has since said otherwise of the whole identity."""
    pinned: bool = False
    """They never leave the identity by themselves."""
    confirmed: bool = False
    told_apart: list[str] = []
    ruled_out: list[str] = []
    """The members and the identities that an analyst said they are not."""
    confidence: float = 1.0
    """The chance that they are one human with the rest of their identity."""
    doubt: str | None = None
    doubt_confidence: float = 0.0
    """Another identity that they may belong to, for an analyst to judge."""
    corrections: list[str] = []
    """Those whose undo holds something of them."""
    cast_role: str | None = None
    role: str | None = None
    """The line that was printed with their name. The second is None once an analyst has set the identity's role."""


class Identity(Record, frozen=True):
    id: str
    members: list[str] = []
    own_name: str | None = None
    own_watch: float | None = None
    """These two were given to the identity itself, and not to a person in a cast. The second is since when."""
    attributes: dict[str, str] = {}
    successor: str | None = None
    """Set once it has been merged away."""
    name: str | None = None
    named_as: str | None = None
    watched_since: float | None = None
    """These three follow from the identity and its members. `named_as` is the member whose name it has."""
    has_face: bool = False
    corrections: list[str] = []
    role: str | None = None
    """The line that was printed with its name. It follows from its members too."""
    revision: int = 0
    """The `number` of the latest correction that changed it."""

    @property
    def is_described(self) -> bool:
        """Whether an analyst has said something of the identity itself."""
        return bool(self.own_name or self.own_watch is not None or self.attributes)

    @property
    def shown_attributes(self) -> dict[str, str]:
        """A printed role stands in until a user sets one."""
        has_room = len(self.attributes) < MAX_ATTRIBUTES and ROLE not in map(plain_name, self.attributes)
        return self.attributes | {ROLE: self.role} if self.role and has_room else self.attributes


class Heard(Record, frozen=True):
    """The latest bulletin from a cast."""

    life: int
    number: int


class Step(Record, frozen=True):
    """One field that a correction changed."""

    of_member: bool
    key: str
    field: str
    before: Any
    after: Any


class PastMerge(Record, frozen=True):
    """What a merge in a cast did to identities, for when the cast undoes it."""

    member: Member
    """The merged person as they were, without their face or name."""
    heir: str
    number: int
    """That of its bulletin."""
    homes: dict[str, str]
    """The identity that the heir had, and each of those whom the linker had joined to either of the two."""
    earlier: list[str]
    """The corrections that those people and identities had had."""
    steps: list[Step] = []

    @property
    def crossed_identities(self) -> bool:
        return self.homes.get(self.heir) != self.member.identity


class PastCorrection(Record, frozen=True):
    """It has no steps if it changed nothing, was undone, or was about someone who is erased."""

    identity: str | None = None
    steps: list[Step] = []
    number: int = 0
    """It is higher than that of each earlier correction of the same identities."""
    merge: PastMerge | None = None
    """Only under a `merge_key`. It is kept as a correction, so that an erasure finds it likewise."""


def person_key(cast: str, life: int, person: str) -> str:
    return f"{cast}\x01{life}\x01{person}"


def merge_key(member: str) -> str:
    return f"\x01{member}"


def photo_key(model: str, photo: str) -> str:
    return f"\x01{model}\x01{photo}"
