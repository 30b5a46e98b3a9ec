"""The record of who was on screen, as one batch changes it.

The rows that the batch touches are read in a few queries and changed in memory. `save` then compares them with what
was read, and adds the difference to the totals. So the cost follows the batch, and not the size of the archive.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import asdict, replace

from castline.archive.database import Session
from castline.archive.fold.totals import Sums, Totals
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
        self._restated_tracks: set[str] = set()
        """Those of which only the confidence changed."""
        self._regrouped: set[str] = set()
        """The labels under which someone lost a track, or gained some by a merge."""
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

    def assign(self, track: Track, person: int, stream: int, label: str, at: float) -> None:
        """A track that stays where it is takes only the new confidence, and keeps what an undo knows it by."""
        key, held = self._of_person[person].get((label, stream)), self._tracks.get(track.key)
        if held and (held.start, held.stop) == (track.start, track.stop):
            # The engine may have let go of the track, and then knows it only from a correction.
            track = replace(track, still=held.still or track.still)
            if (held.appearance, held.quality, held.still) == (key, track.quality, track.still):
                restated = replace(held, confidence=track.confidence, seq=track.seq)
                self._tracks[held.key] = self._pieces[held.appearance][held.key] = restated
                self._restated_tracks.add(held.key)
                return
        moved_from = self._now.get(held.appearance) if held else None
        self.withdraw(track.key)
        if key is None:
            key = self._casts[cast_of(person)].new_key()
            # Moving a face does not make it newer, for a watch or for retention.
            self._set(Appearance(key, person, stream, label, [], moved_from.at if moved_from else at))
        self._set(self._now[key].with_tracks([track]))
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
                self._regrouped.add(appearance.label)

    def hand_over(self, person: int, into: int) -> None:
        self._read_people([person])
        self._read_labels(labels := {label for label, _ in self._of_person[person]})
        self._regrouped |= labels.intersection(label for label, _ in self._of_person[into])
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

    def save(self) -> Mapping[int, Sums]:
        """Returns what each person gains."""
        regrouped = {key for key, each in self._now.items() if each.label in self._regrouped}
        self._read_pieces((self._shrunk | regrouped) & self._read.keys())
        for key in self._shrunk & self._now.keys():
            if pieces := self._pieces[key].values():
                self._set(replace(self._now[key], spans=[], stills=[]).with_tracks(pieces))
            else:
                self._drop(key)
        self._take_latest_confidences()
        self._read_neighbours()
        changed = [each for key, each in self._now.items() if each != self._read.get(key)]
        for each in changed:
            cast = self._casts[cast_of(each.key)]
            cast.longest = max(cast.longest, each.stop - each.start)
        session, tracks = self._session, self._changed_tracks | self._restated_tracks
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
        return totals.by_person

    def _take_latest_confidences(self) -> None:
        """An appearance has the confidence of its latest `assigned`, on whichever of its streams that was.

        That track is among those in memory: it came in this batch, or else all of the appearance's were read.
        """
        latest: dict[tuple[int, str], Track] = {}
        for key, each in self._now.items():
            for track in self._pieces.get(key, {}).values():
                if track.seq >= latest.get((each.person, each.label), track).seq:
                    latest[each.person, each.label] = track
        for each in list(self._now.values()):
            if (found := latest.get((each.person, each.label))) and found.confidence != each.confidence:
                self._set(replace(each, confidence=found.confidence))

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
            if track.key not in self._changed_tracks and track.key not in self._restated_tracks:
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
