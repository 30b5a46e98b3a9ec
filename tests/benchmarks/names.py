"""Name suggestions on the lfw streams, through the engine: the live model beside Flip MMC's refined tags."""

import time

import numpy as np

from castline.archive.naming import Caption, guess_names
from castline.clustering import flip_mmc
from castline.messages import plain_name
from tests.benchmarks import plots
from tests.gateway.captioned import MISTAKES, figures
from tests.shared import streams

SEEDS = range(10)
"""The settings were chosen on seeds from 100."""
ENOUGH = 2


def live(captions):
    return {person: guess.name for person, guess in guess_names(captions, {}).items()}


def _tables(captions):
    people = sorted({person for caption in captions for person in caption.people})
    names = sorted({plain_name(tag) for caption in captions for tag in caption.tags})
    shows = np.array([[person in caption.people for person in people] for caption in captions])
    tags = np.array([[name in map(plain_name, caption.tags) for name in names] for caption in captions])
    return people, names, shows / np.maximum(shows.sum(axis=1, keepdims=True), 1), tags


def _by_vote(people, names, shares, tags):
    """A person and a name that are each other's commonest match, in enough captions."""
    votes, together = shares.T @ tags, (shares > 0).T.astype(int) @ tags
    return {
        people[person]: names[name]
        for person, name in enumerate(votes.argmax(axis=1))
        if votes[:, name].argmax() == person and together[person, name] >= ENOUGH
    }


def counting(captions):
    return _by_vote(*_tables(captions))


def refined(captions):
    """The same vote, once Flip MMC has grouped the captions by who is in them and refined their tags."""
    people, names, shares, tags = _tables(captions)
    regulars = np.count_nonzero(np.count_nonzero(shares, axis=0) >= ENOUGH)
    return _by_vote(people, names, shares, flip_mmc(np.sqrt(shares), tags, regulars).tags)


def row(label, suggest, family="lfw", **noise):
    cells = []
    for mistake in MISTAKES:
        right, covered = figures(streams(family), SEEDS, mistake, suggest, **noise)
        cells.append(f"{right:.1%} / {covered.mean():.1%} ({covered.min():.0%} to {covered.max():.0%})")
    return [label, *cells]


def seconds_for(captions, people):
    faces = np.random.default_rng(0).integers(people, size=(captions, 4)).tolist()
    many = [
        Caption([f"Name {ids[0 if number % 4 else 3]}", "news"], [f"p{one}" for one in ids[: 1 + number % 3]])
        for number, ids in enumerate(faces)
    ]
    started = time.process_time()
    guess_names(many, {})
    return time.process_time() - started


def main():
    print(f"50,000 captions of 5,000 people: {seconds_for(50_000, 5000):.2f} CPU seconds\n")
    rows = [
        row("the live model", live),
        row("a vote on the given tags", counting),
        row("a vote on Flip MMC's refined tags", refined),
        row("live, a name on 10% of the shots", live, share=0.1),
        row("live, half of the names wrong", live, wrong=0.5),
        row("live, `cfp` streams", live, "cfp"),
    ]
    plots.table(["right / screen time covered", *(f"wrong names: {mistake}" for mistake in MISTAKES)], rows)


if __name__ == "__main__":
    main()
