"""Draws the pictures of docs/explanation/method.md, by running the real code on made-up faces."""

from itertools import combinations, islice

import numpy as np
from matplotlib import colormaps

from castline.cast import Engine
from castline.clustering import c1c, finch, unit_rows
from castline.simulator import Broadcast, true_person
from tests.benchmarks import plots
from tests.cast.studio import Reader

COLOURS = colormaps["tab20"]


def colour_of(labels):
    return COLOURS(2 * np.asarray(labels) % 20 + np.asarray(labels) // 10 % 2)


def constraints():
    """Two look-alikes on the left, who were on screen together, and a third person on the right."""
    random = np.random.default_rng(1)
    points = np.repeat([[0, 0.45], [0.1, -0.45], [3, 0]], 9, axis=0) + random.normal(0, [0.45, 0.27], (27, 2))
    vectors = np.column_stack([points, np.full(len(points), 30)])  # Far off the origin, cosine is plain distance.
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag(np.full(len(points), np.inf))
    apart = np.array(
        [(own, 9 + distances[own, 9:18].argmin()) for own in distances[:9, 9:18].min(axis=1).argsort()[:3]]
    )
    steps = {
        "1. Link first neighbours": c1c(vectors, cannot_link=apart)[1],
        "2. Repeat on the means": c1c(vectors, cannot_link=apart)[2],
        "Without the cannot-links": finch(vectors)[2],
    }
    with plots.panels("c1c", len(steps)) as axes:
        for panel, (title, labels) in zip(axes, steps.items(), strict=True):
            panel.scatter(*points.T, c=colour_of(labels), s=70, zorder=2)
            panel.set(title=title, xticks=[], yticks=[])
            panel.spines[:].set(visible=True, color=plots.OTHERS[3])
        distances[apart[:, 0], apart[:, 1]] = distances[apart[:, 1], apart[:, 0]] = np.inf
        for pair in enumerate(distances.argmin(axis=1)):
            axes[0].plot(*points[list(pair)].T, color=plots.OTHERS[1], zorder=1)
        for pair in apart:
            for panel in axes[:2]:
                panel.plot(*points[pair].T, color=plots.OURS, linestyle=":", linewidth=2.5)


def calibration(shots):
    tracks = [track for shot in shots for track in shot.tracks]
    row_of, vectors = (
        {track.id: row for row, track in enumerate(tracks)},
        unit_rows(np.array([t.embedding for t in tracks])),
    )
    people, cosines = np.array([true_person(track.id) for track in tracks]), vectors @ vectors.T
    same = people[:, None] == people
    together = [cosines[row_of[a.id], row_of[b.id]] for shot in shots for a, b in combinations(shot.tracks, 2)]
    shared = {"bins": np.linspace(-0.4, 1, 50), "density": True}
    with plots.panels("calibration", 2) as axes:
        axes[0].hist(cosines[~same], label="two people", color=plots.OTHERS[1], **shared)
        axes[0].hist(cosines[np.triu(same, 1)], label="one person", color=plots.OTHERS[2], alpha=0.7, **shared)
        axes[1].hist(together, label="on screen together", color=plots.OURS, **shared)
        for panel, title in zip(axes, ["What labels would show", "What the cast shows by itself"], strict=True):
            panel.set(title=title, xlabel="cosine of two faces", yticks=[])
            panel.set_ymargin(0.3)
            panel.legend(frameon=False)


def answers(shots):
    engine, reader, first = Engine("news"), Reader(), {}
    for shot in shots:
        reader.read(engine.handle(shot))
        first |= {track.id: reader.tracks[track.id] for track in shot.tracks}
    tracks = [track for shot in shots for track in shot.tracks if not true_person(track.id).startswith("passer-by")]
    rows = list(dict.fromkeys(true_person(track.id) for track in tracks))
    with plots.panels("answers", 2) as axes:
        for panel, title, people in zip(axes, ["First answer", "Final answer"], [first, reader.tracks], strict=True):
            colours = [colour_of(int(people[t.id][1:])) if people[t.id] else "black" for t in tracks]
            places, lengths = [rows.index(true_person(t.id)) for t in tracks], [t.end - t.start for t in tracks]
            panel.barh(places, lengths, left=[track.start for track in tracks], color=colours)
            panel.set(title=title, xlabel="seconds", ylabel="true person", yticks=[])
            panel.invert_yaxis()


def main():
    shots = list(islice(Broadcast("news", seed=3, avatars=False), 600))
    constraints()
    calibration(shots)
    answers(shots[:110])


if __name__ == "__main__":
    main()
