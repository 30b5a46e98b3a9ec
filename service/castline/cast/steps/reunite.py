"""Mends a person whom cannot-links hold in two halves."""

from collections import defaultdict

from castline.cast.rules import apart, doubles
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.cast.writer import Writer
from castline.likeness.evidence import assumed


def reunite(cast: Cast, writer: Writer, first: int, second: int) -> None:
    """Merge two people if they are one. A clear link is overruled. An unclear one stands, and its poorer face goes."""
    first, second = cast.resolve(first), cast.resolve(second)
    if (links := doubles.links_that_give_way(cast, first, second)) is None:
        return
    for link in links:
        tracks = [cast.tracks[key] for key in link.tracks if key in cast.tracks]
        if link.clear or not tracks:
            writer.outbox.override("cannot_link", link.tracks, "same_face")
        elif all(map(cast.person_of, tracks)):
            _withdraw(cast, writer, min(tracks, key=lambda track: assumed(track.quality)).label)
    writer.links.lift(first, second)
    writer.merge([first, second])


def _withdraw(cast: Cast, writer: Writer, label: str) -> None:
    """Take an appearance from its person for good, retired tracks included."""
    for track in cast.pieces(label):
        if appearance := cast.appearances.get(track.appearance):
            writer.assign(appearance, NOBODY)
            writer.retire([appearance])
        writer.move_retired(track, NOBODY, None)


def reunite_in_crowd(cast: Cast, writer: Writer, passed_over: dict[int, int]) -> None:
    """Merge people whom a crowd has just founded into those whom they show again. The caller overrides their links."""
    if not cast.scale.known:
        return
    originals: dict[int, int] = {}
    copies = defaultdict(list)
    for person, other in passed_over.items():
        if doubles.alike(cast.scale, cast.evidence_of([person, other]), overrules=True, fit=0):
            originals[person] = originals.get(other, other)
            copies[originals[person]].append(person)
    for original, people in copies.items():
        # So many are no family, and their mean shows the face better than the first of them does.
        # Until strangers have been seen, though, they may all be strangers under a model that keeps everyone close.
        are_many = len(people) >= cast.tuning.crowds.on_screen and cast.scale.knows_strangers
        crowd_face = cast.evidence_of([original, *people]).sum(axis=0) if are_many else None
        for person in people:
            evidence = cast.evidence_of([person, original])
            evidence[1] = evidence[1] if crowd_face is None else crowd_face
            # The links of the newcomer's own appearances are all the links that the two can have.
            is_linked = apart.stored_between(cast, person, original, cast.members(person)).links
            if not is_linked and doubles.alike(
                cast.scale, evidence, overrules=True, fit=cast.tuning.doubles.overrule_fit
            ):
                writer.merge([original, person], original)
