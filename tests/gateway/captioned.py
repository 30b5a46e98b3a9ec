"""The labelled streams as the engine sees them, with names drawn from their labels."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from castline.archive.naming import Caption
from castline.cast import Engine, Settings
from castline.messages import Assigned, Merged, plain_name
from tests.cast.scored import shots_of
from tests.labels import labels_of

MISTAKES = "anyone", "by screen time"


class Episode(NamedTuple):
    shots: list
    label_of: dict
    person_of: dict
    seconds: Counter
    """Screen time by the engine's person, which may be None, and the true label."""


@cache
def episode_of(stream):
    shots, label_of, person_of, seconds = shots_of(stream), labels_of(stream), {}, Counter()
    engine = Engine(shots[0].cast_name, Settings())
    for update in (update for shot in shots for update in engine.handle(shot)):
        if isinstance(update, Assigned):
            person_of[update.track] = update.person
        elif isinstance(update, Merged):
            person_of |= {track: update.into for track, person in person_of.items() if person == update.person}
    for track in (track for shot in shots for track in shot.tracks):
        seconds[person_of[track.id], label_of[track.id]] += track.end - track.start
    return Episode(shots, label_of, person_of, seconds)


def captions_of(episode, seed, mistake, share=0.2, wrong=0.25):
    """A name on `share` of the shots: one of the faces', or else that of someone who is not on screen."""
    random, airtime, captions = np.random.default_rng(seed), Counter(), []
    for (_, label), seconds in episode.seconds.items():
        airtime[label] += seconds
    for shot in episode.shots:
        present = [episode.label_of[track.id] for track in shot.tracks]
        if not present or random.random() >= share:
            continue
        absent = [label for label in airtime if label not in present]
        if absent and random.random() < wrong:
            odds = np.array([1 if mistake == "anyone" else airtime[label] for label in absent])
            name = str(random.choice(absent, p=odds / odds.sum()))
        else:
            name = str(random.choice(present))
        spelling = [name, name.upper(), f" {name.title()}  "][random.integers(3)]
        captions.append(Caption([spelling], {episode.person_of[track.id] for track in shot.tracks} - {None}))
    return captions


def judge(episode, names):
    """How many names are right, how many there are, and the share of all screen time that gets its true name."""
    commonest = {person: label for (person, label), _ in reversed(episode.seconds.most_common())}
    right = {person: label for person, label in commonest.items() if plain_name(names.get(person, "")) == label}
    return len(right), len(names), sum(episode.seconds[pair] for pair in right.items()) / episode.seconds.total()


def figures(streams, seeds, mistake, suggest, **noise):
    """The share of all suggestions that is right, and each run's share of screen time."""
    runs = [
        judge(episode, suggest(captions_of(episode, [seed, number], mistake, **noise)))
        for number, episode in enumerate(map(episode_of, streams))
        for seed in seeds
    ]
    right, made, covered = np.array(runs).T
    return right.sum() / max(made.sum(), 1), covered
