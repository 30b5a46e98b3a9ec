"""The record of who was on screen, as one batch changes it.

The rows that the batch touches are read in a few queries and changed in memory. `save` then compares them with what
was read, and adds the difference to the totals. So the cost follows the batch, and not the size of the archive.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import asdict, replace

from castline.archive.database import Session
from castline.archive.fold.totals import Totals
from castline.archive.rows import Appearance, Cast, Track, cast_of, columns
from castline.archive.spans import united

NEARBY_MS, MAX_STRETCHES = 600_000, 50
"""Changes so close in time share one query for their neighbours. More stretches than that share one in all."""


class Record:
    def __init__(self, session: Session, casts: Mapping[int, Cast]) -> None:
        self._session, self._casts = session, casts
        self._read: dict[int, Appearance] = {}
        self._now: dict[int, Appearance] = {}
        self._of_person: defaultdict[int, dict[tuple[str, int], int]] = defaultdict(dict)
        self._tracks: dict[str, Track] = {}
        self._pieces: defaultdict[int, dict[str, Track]] = defaultdict(dict)
        self._changed_tracks: set[str] = set()
        self._labels: set[str] = set()
        self._whole_people: set[int] = set()
        self._shrunk: set[int] = set()
        self._touched: list[tuple[int, int, int]] = []

    def prepare(self, tracks: Collection[str], labels: Collection[str], people: Collection[int]) -> None:
        """Read all that the batch will ask for, with all of the `people` who will be merged away."""
        self._read_tracks("key IN :keys", tracks)
        self.read("key IN :keys", keys=set(self._pieces))
        self._read_people(people)
        self._read_labels({*labels, *(each.label for each in self._now.values())})

    def read(self, condition: str, **values: object) -> list[Appearance]:
        """Those that meet the condition in the table, as they are now."""
        if not all(value for value in values.values() if isinstance(value, set | list)):
            return []
        rows = self._session.rows(f"SELECT {Appearance.COLUMNS} FROM appearances WHERE {condition}", **values)
        for found in (Appearance.of(row) for row in rows if row[0] not in self._read):
            self._read[found.key] = found
            self._set(found)
        return [self._now[row[0]] for row in rows if row[0] in self._now]

    def place(self, track: Track, person: int, stream: int, label: str, at: float) -> None:
        if (key := self._of_person[person].get((label, stream))) is None:
            key = self._casts[cast_of(person)].new_key()
            self._set(Appearance(key, person, stream, label, [], at))
        self._set(replace(self._now[key], spans=united([*self._now[key].spans, (track.start, track.stop)])))
        self._put_track(replace(track, appearance=key))
        self._touched.append((track.start, track.stop, person))

    def withdraw(self, key: str) -> None:
        """Take a track from the appearance that holds it, if one does."""
        if track := self._tracks.pop(key, None):
            del self._pieces[track.appearance][key]
            self._changed_tracks.add(key)
            self._shrunk.add(track.appearance)
            if appearance := self._now.get(track.appearance):
                self._touched.append((track.start, track.stop, appearance.person))

    def hand_over(self, person: int, into: int) -> None:
        self._read_people([person])
        self._read_labels({label for label, _ in self._of_person[person]})
        for place, key in list(self._of_person[person].items()):
            moving = self._drop(key)
            self._touched += (moving.start, moving.stop, person), (moving.start, moving.stop, into)
            if (kept := self._of_person[into].get(place)) is None:
                self._set(replace(moving, person=into))
                continue
            self._read_pieces({key})
            for track in self._pieces.pop(key, {}).values():
                self._put_track(replace(track, appearance=kept))
            self._shrunk.add(kept)

    def delete(self, appearances: Iterable[Appearance]) -> None:
        """Outside a batch of updates, since their tracks are deleted unread."""
        keys = [each.key for each in appearances]
        self._read_labels({self._now[key].label for key in keys})
        for gone in map(self._drop, keys):
            self._touched.append((gone.start, gone.stop, gone.person))
        self._session.run("DELETE FROM tracks WHERE appearance IN :keys", keys=keys)

    def owners(self) -> dict[str, tuple[int | None, float | None]]:
        """The person and quality of each track that changed."""
        return {
            key: (self._now[track.appearance].person, track.quality)
            if (track := self._tracks.get(key))
            else (None, None)
            for key in self._changed_tracks
        }

    def save(self) -> tuple[Counter[int], Counter[int]]:
        """Returns each person's gain in screen time, and in appearances."""
        self._read_pieces(self._shrunk & self._read.keys())
        for key in self._shrunk & self._now.keys():
            if spans := united((track.start, track.stop) for track in self._pieces[key].values()):
                self._set(replace(self._now[key], spans=spans))
            else:
                self._drop(key)
        self._read_neighbours()
        changed = [each for key, each in self._now.items() if each != self._read.get(key)]
        for each in changed:
            cast = self._casts[cast_of(each.key)]
            cast.longest = max(cast.longest, each.stop - each.start)
        session, tracks = self._session, self._changed_tracks
        session.put("appearances", (each.row() for each in changed), replacing="key")
        session.put("tracks", (asdict(self._tracks[key]) for key in tracks & self._tracks.keys()), replacing="key")
        for table, gone in (
            ("appearances", self._read.keys() - self._now.keys()),
            ("tracks", tracks - set(self._tracks)),
        ):
            if gone:
                session.run(f"DELETE FROM {table} WHERE key IN :keys", keys=gone)
        totals = Totals(self._read.values(), self._now.values())
        totals.save(session)
        return totals.screen_time, totals.appearances

    def _read_neighbours(self) -> None:
        """Screen time is a union, so a change counts only where none of the person's other appearances overlaps it."""
        stretches = united(((start, stop) for start, stop, _ in self._touched), NEARBY_MS)
        for start, stop in [(stretches[0][0], stretches[-1][1])] if len(stretches) > MAX_STRETCHES else stretches:
            people = {person for first, _, person in self._touched if start <= first <= stop}
            beyond = stop + max(self._casts[cast_of(person)].longest for person in people)
            self.read(
                "person IN :people AND stop BETWEEN :start AND :beyond", people=people, start=start, beyond=beyond
            )

    def _read_people(self, people: Collection[int]) -> None:
        self.read("person IN :people", people=set(people) - self._whole_people)
        self._whole_people.update(people)

    def _read_labels(self, labels: set[str]) -> None:
        self.read("label IN :labels", labels=labels - self._labels)
        self._labels |= labels

    def _read_pieces(self, appearances: set[int]) -> None:
        self._read_tracks("appearance IN :keys", appearances)

    def _read_tracks(self, condition: str, keys: Collection[object]) -> None:
        query = f"SELECT {columns(Track)} FROM tracks WHERE {condition}"
        for track in (Track(*row) for row in (self._session.rows(query, keys=list(keys)) if keys else ())):
            if track.key not in self._changed_tracks:
                self._tracks[track.key] = self._pieces[track.appearance][track.key] = track

    def _put_track(self, track: Track) -> None:
        self._tracks[track.key] = self._pieces[track.appearance][track.key] = track
        self._changed_tracks.add(track.key)

    def _set(self, appearance: Appearance) -> None:
        self._now[appearance.key] = appearance
        self._of_person[appearance.person][appearance.label, appearance.stream] = appearance.key

    def _drop(self, key: int) -> Appearance:
        gone = self._now.pop(key)
        del self._of_person[gone.person][gone.label, gone.stream]
        return gone
