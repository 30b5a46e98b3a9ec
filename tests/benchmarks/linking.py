"""The directory's linker: how right it is, whether its chances are true, and what it costs at 100,000 identities."""

import itertools
import time

import numpy as np

from castline.directory import Directory
from castline.directory.records import Identity, Member
from castline.directory.state import State
from castline.likeness.evidence import of_faces, of_tracks
from castline.messages.portraits import Portrait
from tests.benchmarks import plots
from tests.cast.recordings import labelled_streams
from tests.directory.linked import Linked, cut_in_two, gallery, network, network_marks

IDENTITIES, CASTS, DIMENSION = 100_000, 500, 512


def accuracy():
    runs = {
        "gallery first": Linked(network(), before=gallery()),
        "gallery last": Linked(network(), after=gallery()),
        "no gallery": Linked(network()),
    }
    figures = {name: run.network_figures() for name, run in runs.items()}
    fields = "link_precision", "link_recall", "name_precision", "name_recall"
    plots.table(["", *fields], [[name, *(f"{each[field]:.3f}" for field in fields)] for name, each in figures.items()])
    casts, marks, rows = sorted({each.cast for each in network().bulletins}), network_marks(), []
    for name, half in ("odd", casts[::2]), ("even", casts[1::2]):
        some = [mark for mark in marks if network().people[mark[0]][0] in half]
        rows.append([f"{name} channels", *np.round(Linked(network(), casts=half).link_figures(some), 3)])
    plots.table(["no gallery, without the casts' own mistakes", "precision", "recall"], rows)
    return runs["no gallery"]


def chances(linked):
    """Of a search with each gallery photo, half of whom never air, of the doubts, and of the links."""
    labels = linked.told.labels(network_marks())

    def shows(identity, label, but=None):
        while linked.identities[identity].successor:
            identity = linked.identities[identity].successor
        members = map(linked.members.get, linked.identities[identity].members)
        return any(labels.get((each.cast, each.person)) == label for each in members if each is not but)

    best = [(each.name, linked.directory.search(each.model, of_tracks(each.photos), 1)[0]) for each in gallery()]
    people, rows = linked.people.items(), []
    cases = {
        "searches": [(found.chance, shows(found.identity, name)) for name, found in best],
        "doubts": [(each.doubt_confidence, shows(each.doubt, labels.get(key))) for key, each in people if each.doubt],
        "links": [
            (each.confidence, shows(each.identity, labels.get(key), but=each))
            for key, each in people
            if each.evidence is not None and len(linked.identities[each.identity].members) > 1
        ],
    }
    for (kind, pairs), (low, high) in itertools.product(cases.items(), itertools.pairwise([0, 0.3, 0.8, 0.97, 1.01])):
        if some := [pair for pair in pairs if low <= pair[0] < high]:
            rows.append([f"{kind}, from {low}", len(some), *np.mean(some, axis=0).round(3)])
    plots.table(["", "cases", "mean chance", "right"], rows)
    strangers = [found.is_match for name, found in best if name not in set(labels.values())]
    print(f"{sum(strangers)} of {len(strangers)} people who never air get a match\n")


def episodes():
    rows = [
        [family, *np.mean([Linked(cut_in_two(each.shots)).link_figures(each.marks) for each in some], axis=0).round(2)]
        for family, some in labelled_streams().items()
    ]
    plots.table(["cut in two", "precision", "recall"], rows)


def cost():
    random, state, numbers = np.random.default_rng(0), State(lambda key: None), itertools.count()

    def noise(count):
        vectors = random.standard_normal((count, DIMENSION), np.float32) * np.exp(-np.arange(DIMENSION) / 110)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rows_of(humans):
        return of_faces(0.8 * humans + 0.6 * noise(len(humans)), np.full(len(humans), 0.85))

    def hear(row):
        face = {"model": "made-up", "evidence": row.tobytes(), "width": len(row)}
        directory.hear(Portrait(cast=f"new {next(numbers)}", number=1, seq=1, person="p1", **face), 1, 0)
        records.update(directory.checkpoint().records)

    def search(row, visible=None):
        directory.search("made-up", row[None], 10, visible)

    def search_one_cast(row):
        search(row, lambda member: member.cast == "0")

    def timed(action, cases):
        started = time.process_time()
        for case in cases:
            action(case)
        return f"{(time.process_time() - started) / len(cases) * 1000:.1f}"

    humans = noise(IDENTITIES)
    for number, row in enumerate(rows_of(humans)):
        member = Member(f"m{number}", f"i{number}", "made-up", row[None], str(number % CASTS), 1, f"p{number}")
        state.members.add(member.key, member)
        state.identities.add(member.identity, Identity(member.identity, [member.key], has_face=True))
    records = state.take_changes().records
    directory = Directory(records.get)
    rows = [
        ["a restore", timed(directory.load, [records])],
        ["a fit that moves the centre", timed(hear, rows_of(noise(1)))],
        ["a portrait of someone new", timed(hear, rows_of(noise(500)))],
        ["a portrait that is linked", timed(hear, rows_of(humans[:500]))],
        ["a portrait of one human, on each of 500 casts", timed(hear, rows_of(humans[[-1] * CASTS]))],
        ["a search", timed(search, rows_of(humans[:50]))],
        ["the first search of one cast", timed(search_one_cast, rows_of(humans[:1]))],
        ["a later one", timed(search_one_cast, rows_of(humans[:10]))],
    ]
    plots.table([f"{IDENTITIES:,} identities of {DIMENSION} dimensions", "CPU ms"], rows)


def main():
    chances(accuracy())
    episodes()
    cost()


if __name__ == "__main__":
    main()
