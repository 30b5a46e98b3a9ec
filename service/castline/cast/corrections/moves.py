"""Moves appearances from one person to another on an analyst's word, however long ago they left the window.

The engine no longer has their faces, so the correction brings them along.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from castline.cast.rules import apart, crowd_spans, listing
from castline.cast.rules.confidence import CERTAIN
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, RETIRED, UNDESCRIBED, CannotLink, CrowdSpan, Separation, TrackRecord
from castline.cast.writer import Writer
from castline.cast.writer.links import End
from castline.cast.writer.outbox import private_id
from castline.likeness import evidence
from castline.likeness.evidence import WEIGHT, Array
from castline.messages import Carried, Remainder


class Bundle(NamedTuple):
    """All tracks of one appearance, and its evidence if any of them brought a face."""

    tracks: list[TrackRecord]
    face: Array | None
    confidence: float | None
    """The one that it has once it is moved."""


def bundles_of(cast: Cast, carried: Iterable[Carried]) -> dict[int, list[Bundle]]:
    """The appearances of these tracks, by the person who has them now."""
    groups: defaultdict[tuple[int, str], dict[str, TrackRecord]] = defaultdict(dict)
    faces, confidences = defaultdict(list), {}
    for track in carried:
        record = cast.tracks.get(track.id) or _record_of(track)
        key = cast.person_of(record), record.label
        groups[key][record.id] = record
        confidences[key] = CERTAIN if track.confidence is None else track.confidence
        if track.embedding:
            faces[key].append(track.sample())
    found = defaultdict(list)
    for key, tracks in groups.items():
        person, label = key
        tracks |= {piece.id: piece for piece in cast.pieces(label) if cast.person_of(piece) == person}
        face = evidence.as_one_face(evidence.of_tracks(faces[key]).sum(axis=0), 1.0) if faces[key] else None
        found[person].append(Bundle(list(tracks.values()), face, confidences[key]))
    return {person: each for person, each in found.items() if person != NOBODY}


def remainder_of(cast: Cast, person: int, remainders: list[Remainder]) -> Remainder | None:
    """What the correction says that a person keeps."""
    return next((each for each in remainders if cast.resolve(private_id(each.person)) == person), None)


def is_emptied(cast: Cast, person: int, remainders: list[Remainder]) -> bool:
    remainder, notes = remainder_of(cast, person, remainders), cast.notes.get(person)
    return remainder is not None and not remainder.appearances and not (notes and notes.photos)


def _record_of(track: Carried) -> TrackRecord:
    span = track.stream, track.start, track.end
    whose = track.appearance, RETIRED, private_id(track.person)
    return TrackRecord(track.id, 0, *span, track.quality, *whose, still=bool(track.still))


class Mover:
    def __init__(self, cast: Cast, writer: Writer) -> None:
        self._cast, self._writer = cast, writer

    def freeze(self, person: int) -> None:
        """Take a person's appearances out of the windows, so that no re-partition undoes what is said of them."""
        self._writer.retire(self._cast.members(person))
        self._writer.change_person(person)

    def move(
        self, source: int, groups: Sequence[list[Bundle]], choose: Callable[[list[Bundle], set[int]], int]
    ) -> list[int]:
        """Give each group to whom `choose` picks, knowing whom its cannot-links rule out. Returns those people."""
        writer = self._writer
        self.freeze(source)
        links = self._take_links(source, [track for group in groups for bundle in group for track in bundle.tracks])
        targets = []
        for group in groups:
            tracks = [track for bundle in group for track in bundle.tracks]
            own = [link for track in tracks for link in links[track.id]]
            crowds = self._crowds_of(source, tracks)
            ruled_out = {source, *(_person_at(end) for end, _ in own), *self._people_in(crowds)}
            targets.append(target := choose(group, ruled_out))
            writer.links.add_crowds(target, crowds)
            for end, link in own:
                if _person_at(end) == target:
                    writer.outbox.override("cannot_link", link.tracks, "analyst")
                else:
                    writer.links.add(target, end, [link])
            for bundle in group:
                for track in bundle.tracks:
                    writer.move_retired(track, target, bundle.confidence)
            self._recount(source, target, group)
        return targets

    def rebuild(self, person: int, remainder: Remainder | None) -> None:
        """Make a person anew from what they keep, since their mean and looks still hold the faces that left."""
        if remainder is None or (remainder.appearances and not remainder.faces):
            return
        old, photos = self._cast.people[person], list(self._writer.notes.change(person).photos.values())
        total = np.zeros_like(old.evidence) + np.sum(photos, axis=0)
        self._writer.change_person(person, evidence=total, appearances=len(photos), looks=old.looks[:0])
        self._add_faces(
            person, list(evidence.of_tracks(remainder.faces)) if remainder.faces else [], remainder.appearances
        )

    def join(self, person: int, into: int) -> Separation:
        """Merge two people whatever keeps them apart. Returns what did."""
        cast, writer = self._cast, self._writer
        separation = self._lift(person, into)
        smaller, larger = sorted((cast.people[person], cast.people[into]), key=lambda each: each.evidence[WEIGHT])
        boost = cast.tuning.analysts.least_share * larger.evidence[WEIGHT] / smaller.evidence[WEIGHT]
        writer.change_person(smaller.id, evidence=smaller.evidence * max(1.0, boost))
        writer.notes.change(into, joined=True)
        writer.merge([person, into], into)
        return separation

    def dissolve(self, person: int, into: int, bundles: list[Bundle]) -> None:
        """Merge away someone who should never have been. Nothing that was said of them passes on."""
        writer = self._writer
        self._lift(person, into)
        writer.notes.change(person, description=UNDESCRIBED, joined=False, visits={}, announced={})
        writer.change_person(person, seconds=self._seconds(bundles))
        writer.merge([person, into], into)
        for bundle in bundles:
            writer.revise_retired(bundle.tracks[0], bundle.confidence)

    def still_open(self, person: int, but: list[Bundle]) -> list[Bundle]:
        """The person's appearances that no correction has settled, even in part."""
        cast, taken = self._cast, {track.id for bundle in but for track in bundle.tracks}
        pieces = ((cast.pieces(cast.tracks[each.tracks[0]].label), each) for each in cast.members(person))
        return [
            Bundle(tracks, each.evidence, each.confidence)
            for tracks, each in pieces
            if all(track.appearance == each.id and track.id not in taken for track in tracks)
        ]

    def share_out(self, bundles: list[Bundle], source: int, other: int) -> None:
        """Move those appearances whose faces are more like the other person's."""
        cast = self._cast
        faces = ((each, cast.scale.project_one(each.face)) for each in bundles if each.face is not None)
        going = [each for each, face in faces if cast.similarity_to(other, face) > cast.similarity_to(source, face)]
        if 0 < len(going) < cast.people[source].appearances:
            self.move(source, [going], lambda *_: other)

    def earn_listing(self, person: int) -> None:
        seconds = max(self._cast.people[person].seconds, self._cast.tuning.listing.seconds)
        self._writer.change_person(person, seconds=seconds)

    def give_photos(self, person: int, photos: dict[str, Array]) -> None:
        self._writer.notes.change(person, photos=self._writer.notes.change(person).photos | photos)
        for photo, row in photos.items():
            self._count(person, row, 1)
            self._writer.outbox.enrolled(photo, person)

    def take_photos(self, person: int, photos: list[str]) -> dict[str, Array]:
        held = dict(self._writer.notes.change(person).photos)
        taken = {photo: held.pop(photo) for photo in photos if photo in held}
        self._writer.notes.change(person, photos=held)
        for row in taken.values():
            self._count(person, -row, -1)
        return taken

    def _lift(self, person: int, into: int) -> Separation:
        self.freeze(person)
        self.freeze(into)
        separation = apart.between(self._cast, person, into)
        for link in separation.links:
            self._writer.outbox.override("cannot_link", link.tracks, "analyst")
        self._writer.links.lift(person, into)
        return separation

    def _seconds(self, bundles: list[Bundle]) -> float:
        return sum(listing.counted_seconds(track, self._cast.tuning) for bundle in bundles for track in bundle.tracks)

    def _count(self, key: int, row: Array, appearances: int) -> None:
        person = self._cast.people[key]
        self._writer.change_person(key, evidence=person.evidence + row, appearances=person.appearances + appearances)

    def _crowds_of(self, person: int, tracks: list[TrackRecord]) -> list[CrowdSpan]:
        """The spans of those of a person's tracks that were in a crowd."""
        crowds, spans = self._cast.people[person].crowds, map(crowd_spans.span_of, tracks)
        return [span for span in spans if any(crowd_spans.holds(crowd, span) for crowd in crowds)]

    def _people_in(self, crowds: list[CrowdSpan]) -> list[int]:
        people = self._cast.people.values() if crowds else ()
        return [p.id for p in people if any(crowd_spans.overlap(own, crowd) for own in p.crowds for crowd in crowds)]

    def _take_links(self, source: int, tracks: list[TrackRecord]) -> defaultdict[str, list[tuple[End, CannotLink]]]:
        cast, moving = self._cast, {track.id for track in tracks}
        firm = {other for other in cast.separated_from(source) if cast.separations[apart.pair(source, other)].firm}
        links: defaultdict[str, list[tuple[End, CannotLink]]] = defaultdict(list)
        for end, link in self._writer.links.take(source, moving):
            links[next(key for key in link.tracks if key in moving)].append((end, link))
        for track in tracks if firm else ():  # A firm separation has let go of its links, but overlaps still show them.
            for other in cast.tracks_within(track.stream, track.start, track.end):
                if (person := cast.person_of(other)) in firm:
                    links[track.id].append((person, CannotLink((track.id, other.id), listed=False, clear=True)))
        return links

    def _recount(self, source: int, target: int, group: list[Bundle]) -> None:
        loser, gainer, change = self._cast.people[source], self._cast.people[target], self._writer.change_person
        seconds = self._seconds(group)
        change(source, seconds=max(0.0, loser.seconds - seconds), appearances=max(1, loser.appearances - len(group)))
        change(target, seconds=gainer.seconds + seconds, last_seen=max(gainer.last_seen, loser.last_seen))
        self._add_faces(target, [bundle.face for bundle in group if bundle.face is not None], len(group))

    def _add_faces(self, person: int, faces: Sequence[Array], appearances: int) -> None:
        """Count so many appearances, of which these faces are a sample."""
        tuning = self._cast.tuning
        self._count(person, np.sum(faces, axis=0) * (appearances / max(len(faces), 1)), appearances)
        best = sorted(faces, key=evidence.mean_quality, reverse=True)[: tuning.analysts.new_looks]
        self._writer.add_looks(person, np.array([f for f in best if evidence.mean_quality(f) >= tuning.quality.poor]))


def _person_at(end: End) -> int:
    return end if isinstance(end, int) else end.person
