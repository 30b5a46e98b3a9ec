"""The engine's cost, memory and accuracy as one simulated cast grows, on one core."""

import argparse
import resource
import time
from array import array
from collections import OrderedDict, defaultdict
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from castline.cast import Engine, Settings
from castline.clustering import b_cubed, unit_rows
from castline.simulator import Broadcast, true_person
from tests.benchmarks import plots

STRETCHES = 20
COLUMNS = {
    "tracks": "{:,}",
    "people": "{:,}",
    "tracks a second": "{:,.0f}",
    "p99 a shot, ms": "{:.1f}",
    "peak MB": "{:,.0f}",
    "F": "{.f:.3f}",
    "guests' precision / recall": "{0.precision:.3f} / {0.recall:.3f}",
    "index recall": "{:.3f}",
}


class Tally:
    """Folds the updates into arrays, so that it adds little to the memory that is being measured."""

    def __init__(self):
        self.truth, self.people, self.movable, self.merged = array("i"), array("i"), OrderedDict(), {}
        self.names = defaultdict(count().__next__)

    def read(self, updates):
        for update in updates:
            if update.type == "merged":
                self.merged[int(update.person[1:])] = int(update.into[1:])
            elif update.type == "assigned":
                row = self.movable.setdefault(update.track, len(self.truth))
                if row == len(self.truth):
                    self.truth.append(self.names[true_person(update.track)])
                    self.people.append(0)
                self.people[row] = int(update.person[1:]) if update.person else -1 - row
        while len(self.movable) > Settings().tuning.memory.horizon:
            self.movable.popitem(last=False)

    def scores(self):
        """B-cubed over all tracks, and over the guests' alone, since a few leads have most of the tracks."""
        truth, people = np.array(self.truth), np.array([self._resolve(person) for person in self.people])
        guests = np.isin(truth, [number for name, number in self.names.items() if name.startswith("guest")])
        return b_cubed(truth, people), b_cubed(truth[guests], people[guests])

    def _resolve(self, person):
        while person in self.merged:
            person = self.merged[person]
        return person


def index_recall(engine, seed=0, queries=500):
    """How often the index holds the exactly nearest person, for a face as far off as a returning guest's."""
    cast, random = engine._view, np.random.default_rng(seed)
    people = list(cast.people)
    faces = cast.scale.project(cast.evidence_of(people))
    noise = unit_rows(random.standard_normal((queries, faces.shape[1])) * faces.std(axis=0))
    asked = 0.65 * unit_rows(faces[random.integers(len(faces), size=queries)]) + 0.76 * noise
    return np.mean([people[(faces @ face).argmax()] in cast.nearest_people(face, 5, 0, np.inf) for face in asked])


def new_cast():
    shots = iter(Broadcast("news", seed=1, avatars=False, people=60_000, new_guests=0.75, cuts=9))
    return Engine("news", Settings(retention_days=365)), shots


def feed(engine, shots, tracks):
    """Return the processor seconds that so many more tracks take."""
    seconds = 0
    while tracks > 0:
        shot, started = next(shots), time.thread_time()
        engine.handle(shot)
        seconds += time.thread_time() - started
        tracks -= len(shot.tracks)
    return seconds


def cost_over_a_tenths(large, tracks):
    """The two casts take turns, so that a machine whose speed drifts favours neither."""
    feed(*(small := new_cast()), tracks // 10)
    seconds = np.sum([[feed(*cast, tracks // 2000) for cast in (large, small)] for _ in range(40)], axis=0)
    return seconds[0] / seconds[1]


def grow(engine, shots, tracks):
    """Yield the figures of each stretch of the run."""
    tally = Tally()
    for stretch in range(1, STRETCHES + 1):
        before, seconds = len(tally.truth), []
        while len(tally.truth) < stretch * tracks // STRETCHES:
            shot = next(shots)
            started = time.thread_time()
            updates = engine.handle(shot)
            seconds.append(time.thread_time() - started)
            tally.read(updates)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        yield (
            len(tally.truth),
            len(tally.names),
            (len(tally.truth) - before) / sum(seconds),
            1000 * np.quantile(seconds, 0.99),
            megabytes,
            *tally.scores(),
            index_recall(engine),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=1_000_000)
    parser.add_argument("--no-plot", action="store_true")
    options = parser.parse_args()
    with threadpool_limits(1):
        rows = list(grow(*(cast := new_cast()), options.tracks))
        ratio = cost_over_a_tenths(cast, options.tracks)
    plots.table(COLUMNS, [map(str.format, COLUMNS.values(), rows[stretch]) for stretch in (1, 5, 11, -1)])
    print(f"A track costs {ratio:.2f} times as much at the end as at a tenth of the way.")
    if not options.no_plot:
        plot(*zip(*rows, strict=True))


def plot(tracks, people, rates, p99, megabytes, everyone, guests, recall):
    thousands = np.array(tracks) / 1000
    with plots.panels("scale", 3) as (cost, memory, accuracy):
        cost.plot(thousands, 1e6 / np.array(rates), color=plots.OURS)
        cost.set(title="Microseconds a track", ylim=(0, 1.3e6 / min(rates)))
        memory.plot(thousands, megabytes, color=plots.OURS)
        memory.set(title="Peak memory, MB", ylim=(0, None))
        accuracy.plot(thousands, [score.f for score in everyone], color=plots.OURS, label="all tracks")
        accuracy.plot(thousands, [score.f for score in guests], color=plots.OTHERS[0], label="guests")
        accuracy.set(title="B-cubed F", ylim=(0.5, 1))
        accuracy.legend(frameon=False)
        for panel in cost, memory, accuracy:
            panel.set_xlabel("thousands of tracks")


if __name__ == "__main__":
    main()
