"""Works out which appearances an undo takes back, from whose each one was when.

A track's row says to which id it was last assigned, and at which `seq`. A correction that moved it overwrote that, and
left the earlier pair in the trail as an `Origin`. Together they are the appearance's history.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from castline.archive.database import unscoped
from castline.archive.faces import UNKNOWN_QUALITY
from castline.archive.queries.reading import Reading
from castline.archive.rows import Appearance
from castline.likeness.evidence import ASSUMED_QUALITY, QUALITY, WEIGHT, Array, of_faces
from castline.messages import Corrected, Origin
from castline.messages.corrections import KEPT_CORRECTIONS, MAX_SAMPLES, MOVES
from castline.messages.faces import VECTOR

FACES_AT_ONCE = 500
BEST_FACES = """appearances JOIN faces ON faces.key = (
    SELECT tracks.key FROM tracks JOIN faces AS kept ON kept.key = tracks.key
    WHERE appearance = appearances.key ORDER BY kept.quality DESC, tracks.start LIMIT 1)
    JOIN vectors ON vectors.key = faces.vector"""


class Claim(NamedTuple):
    appearances: list[int]
    """The keys of those that go back."""
    overlapping: list[str]
    """The later corrections that stand, and have moved some of the same ones."""


def placements(reading: Reading, condition: str, **values: object) -> dict[int, Origin]:
    """To which id each of some appearances was assigned and when, by its key."""
    rows = reading.rows(
        f"""SELECT appearances.key, label, assigned_to, min(seq) AS first, appearances.confidence FROM appearances
            JOIN tracks ON appearance = appearances.key WHERE {condition}
            GROUP BY appearances.key, label, assigned_to, appearances.confidence ORDER BY first DESC""",
        **values,
    )
    return {
        key: Origin(appearance=unscoped(label), person=person, seq=seq, confidence=confidence)
        for key, label, person, seq, confidence in rows
    }


def best_faces(reading: Reading, appearances: Collection[int]) -> Iterator[tuple[int, Array]]:
    """The evidence of each appearance's best face, if one is still kept."""
    keys = sorted(appearances)
    for first in range(0, len(keys), FACES_AT_ONCE):
        rows = reading.rows(
            f"SELECT appearances.key, faces.quality, vectors.vector FROM {BEST_FACES} WHERE appearances.key IN :keys",
            keys=keys[first : first + FACES_AT_ONCE],
        )
        for key, quality, vector in rows:
            qualities = np.array([ASSUMED_QUALITY if quality == UNKNOWN_QUALITY else quality])
            yield key, of_faces(np.frombuffer(vector, VECTOR)[None], qualities)[0]


class Provenance:
    def __init__(self, reading: Reading, seq: int) -> None:
        """For the correction that closed with this `seq`."""
        self._reading, self._seq = reading, seq
        lines = reading.column(
            "SELECT json FROM trail WHERE cast_key = :cast AND life = :life AND seq >= :seq ORDER BY seq LIMIT :most",
            seq=seq,
            most=KEPT_CORRECTIONS,
        )
        self._done, *rest = map(Corrected.model_validate_json, lines)
        later = [each for each in rest if not each.refused]
        fallen = {key for each in later for key in (each.undoes, *each.lapsed)}
        standing = [each for each in later if each.correction not in fallen]
        self._merges = [(each, _taken_from(each, later)) for each in standing if each.action == "merge"]
        self._moves = [each for each in standing if each.action in MOVES]
        self._spoken_for = _labels(self._moves) | _taken_from(self._done, later)
        self._origins: defaultdict[str, list[Origin]] = defaultdict(list)
        for each in self._done, *later:
            for origin in each.origins:
                self._origins[origin.appearance].append(origin)
        self._confidences = {origin.appearance: origin.confidence for origin in self._done.origins}
        self._merged_into: dict[str, str | None] = {}

    def confidence_before(self, appearance: Appearance) -> float | None:
        """The one that it had before the correction, or has got since."""
        return self._confidences.get(unscoped(appearance.label), appearance.confidence)

    def claim(self) -> Claim:
        return self._of_merge() if self._done.action == "merge" else self._of_move()

    def _of_merge(self) -> Claim:
        merged, heir = self._done.person, self._done.others[0]
        held = self._held_with(heir)

        def was_theirs(history: list[Origin]) -> bool:
            return self._passes_through(self._first_owner(history), merged)

        theirs = {key for key, each in held.items() if was_theirs(self._history(each)) and self._stayed(each, heir)}
        overlapping = self._moving(label for label, history in self._origins.items() if was_theirs(history))
        gained = self._gained(held, heir, theirs)
        return Claim([*theirs, *self._looking_like(theirs, gained, held)], overlapping)

    def _of_move(self) -> Claim:
        reading, done, labels = self._reading, self._done, _labels([self._done])
        found = placements(
            reading,
            "appearances.key IN (SELECT appearance FROM tracks WHERE correction = :id)",
            id=reading.scoped(done.correction),
        )
        holders = [key for key in map(reading.find, done.others) if key]
        if labels and holders:
            scoped = list(map(reading.scoped, labels))
            found |= placements(reading, "label IN :labels AND person + 0 IN :holders", labels=scoped, holders=holders)
        moved = {key for key, each in found.items() if each.appearance not in self._spoken_for}
        going = set(moved)
        for person in done.founded if done.action == "not_this_person" else done.others:
            held = self._held_with(person)
            gained = self._gained(held, person, moved)
            has_others = held.keys() - moved - gained
            going.update(self._looking_like(moved & held.keys(), gained, held) if has_others else gained)
        return Claim(list(going), self._moving(labels.union(each.appearance for each in found.values())))

    def _held_with(self, person: str) -> dict[int, Origin]:
        """The appearances of whoever the id stands for now."""
        key = self._reading.find(person) or 0
        for each, heir in self._reading.rows("SELECT key, merged_into FROM ids WHERE person = :key", key=key):
            self._merged_into[unscoped(each)] = heir and unscoped(heir)
        return placements(self._reading, "person = :key", key=key)

    def _history(self, placement: Origin) -> list[Origin]:
        return [*self._origins.get(placement.appearance, ()), placement]

    def _first_owner(self, history: list[Origin]) -> str:
        """From the correction on. A new confidence raises a `seq`, but leaves the id as it was."""
        return _owner(history, self._seq) or history[0].person

    def _passes_through(self, person: str | None, other: str | None) -> bool:
        """Whether the other id is this one, or the one that it was merged into, and so on."""
        while person and person != other:
            person = self._merged_into.get(person)
        return person is not None

    def _stayed(self, placement: Origin, person: str) -> bool:
        """Whether it is with the person through no later correction, such as a merge with someone who had it."""
        history = self._history(placement)
        return placement.appearance not in self._spoken_for and all(
            self._passes_through(owner, merge.person) == self._passes_through(person, merge.person)
            for merge, taken in self._merges
            if placement.appearance not in taken and (owner := _owner(history, merge.seq))
        )

    def _gained(self, held: dict[int, Origin], person: str, but: Collection[int]) -> set[int]:
        """Those that the engine has given the person since the correction."""
        new = (key for key, each in held.items() if key not in but and not _owner(self._history(each), self._seq))
        return {key for key in new if self._stayed(held[key], person)}

    def _moving(self, labels: Iterable[str]) -> list[str]:
        wanted = set(labels)
        return [move.correction for move in self._moves if wanted & _labels([move])]

    def _looking_like(self, going: Collection[int], doubtful: Collection[int], held: dict[int, Origin]) -> list[int]:
        """The doubtful appearances whose faces are more like those that go than like anyone's who stays."""
        staying = defaultdict(list)
        for key in held.keys() - {*going, *doubtful} if doubtful else ():
            staying[self._first_owner(self._history(held[key]))].append(key)
        rivals = [face for keys in staying.values() if (face := self._mean_face(keys)) is not None]
        if not rivals or (own := self._mean_face(going)) is None:
            return []
        leads = own - np.array(rivals)
        return [key for key, face in best_faces(self._reading, doubtful) if (leads @ face[:QUALITY]).min() > 0]

    def _mean_face(self, appearances: Collection[int]) -> Array | None:
        """Its product with a face is their mean cosine, which does not favour the side that has more appearances."""
        faces = [face for _, face in best_faces(self._reading, sorted(appearances)[-MAX_SAMPLES:])]
        total: Array = np.sum(faces, axis=0)
        return total[:QUALITY] / total[WEIGHT] if faces else None


def _owner(history: list[Origin], seq: int) -> str | None:
    """The id that an appearance was last assigned to before a `seq`."""
    return next((each.person for each in reversed(history) if each.seq < seq), None)


def _taken_from(done: Corrected, trail: list[Corrected]) -> set[str]:
    """What the undo of an earlier correction has moved since. That should never have been there for this one."""
    later = [each for each in trail if each.seq > done.seq]
    not_earlier = {None, *(each.correction for each in later)}
    return _labels(each for each in later if each.undoes not in not_earlier)


def _labels(corrections: Iterable[Corrected]) -> set[str]:
    return {origin.appearance for each in corrections for origin in each.origins}
