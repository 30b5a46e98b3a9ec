"""Harder forms of a recorded stream, as other producers would send it."""

import random

from castline.messages.shots import CUES


def with_unknown_model(shots):
    return [shot.model_copy(update={"model": "unknown"}) for shot in shots]


def without_quality(shots):
    return _without(shots, ["quality"])


def without_cues(shots):
    return _without(shots, CUES)


def one_face_at_a_time(shots):
    """Every track in a shot of its own, so that none is cannot-linked."""
    single, clock = [], 0.0
    for shot in with_unknown_model(shots):
        for track in shot.tracks:
            span = {"start": clock, "end": (clock := clock + track.end - track.start)}
            single.append(_with_tracks(shot, [track.model_copy(update=span)], id=track.id, **span))
    return single


def with_wrong_links(shots, share=0.03, seed=0):
    """Some tracks must-linked to whichever face came last, as by a tracker that runs across a cut."""
    chance, linked, last = random.Random(seed), [], None
    for shot in shots:
        wrong = [(track.id, last) for track in shot.tracks[:1] if last and chance.random() < share]
        linked.append(shot.model_copy(update={"must_link": [*shot.must_link, *wrong]}))
        last = shot.tracks[-1].id if shot.tracks else last
    return linked


def out_of_order(shots, seed=0):
    """Each shot up to ten places late."""
    chance = random.Random(seed)
    return [shots[place] for place in sorted(range(len(shots)), key=lambda place: place + 10 * chance.random())]


def _without(shots, fields):
    blanks = dict.fromkeys(fields)
    return [_with_tracks(shot, [track.model_copy(update=blanks) for track in shot.tracks]) for shot in shots]


def _with_tracks(shot, tracks, **fields):
    return shot.model_copy(update={"tracks": tracks, **fields})
