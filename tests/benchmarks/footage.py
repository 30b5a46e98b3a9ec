"""The worker and the engine on the marked clips, and the engine's confidence against the truth."""

import numpy as np

from tests.benchmarks import plots
from tests.cast.recordings import CASES, CLIPS, HARD_CLIPS, TAKES, case, clip, labelled_streams
from tests.cast.variations import without_cues
from tests.shared import FAMILIES

SURE = 0.9
BANDS = [0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.01]
LEAST_IN_A_BAND = 10


def clips():
    def row(name):
        figures = clip(name).played().figures
        takes = np.mean([clip(name, take).played().figures["f"] for take in TAKES])
        faces_alone = clip(name).varied(without_cues).played().figures["f"]
        return figures["f"], figures["precision"], figures["listed"], takes, faces_alone

    rows = {f"`{name}`": row(name) for name in CLIPS}
    means = {"all seven": np.mean(list(rows.values()), axis=0)}
    rows |= {"the first four": np.mean([rows[f"`{name}`"] for name in HARD_CLIPS], axis=0)} | means
    header = ["clip", "`f`", "precision", "`listed`", "`f`, three takes", "`f`, no cues"]
    plots.table(header, [[name, *(f"{figure:.3f}" for figure in figures)] for name, figures in rows.items()])


def cases():
    outcomes = {name: case(name).played() for name in CASES}
    rows = [
        [f"`{name}`", len(each.living), len(each.listed - each.living), f"{each.figures['f']:.2f}"]
        for name, each in outcomes.items()
    ]
    plots.table(["case", "listed in person", "listed as stills", "`f`"], rows)


def confidence():
    groups = labelled_streams() | {"footage": [clip(name) for name in CLIPS]}
    verdicts = {
        name: np.transpose([verdict[1:] for recording in group for verdict in recording.played().verdicts])
        for name, group in groups.items()
    }
    rows = []
    for name, (confidences, rights, mains, seconds) in verdicts.items():
        sure = confidences >= SURE
        shares = rights[sure].mean(), mains[sure].mean(), seconds[sure].sum() / seconds.sum()
        rows.append([name, f"{sure.sum():,}", *(f"{share:.3f}" for share in shares)])
    plots.table(["", f"tracks from {SURE}", "right", "right, and the main part", "share of screen time"], rows)
    with plots.panels("confidence", 2) as (truth, time):
        truth.plot([0, 1], [0, 1], color="#cccccc", linestyle=":")
        for name, colour in zip(["footage", *FAMILIES], [plots.OURS, *plots.OTHERS], strict=False):
            confidences, _, mains, seconds = verdicts[name]
            bands = [np.digitize(confidences, BANDS) == band for band in range(1, len(BANDS))]
            points = [(confidences[each].mean(), mains[each].mean()) for each in bands if each.sum() >= LEAST_IN_A_BAND]
            truth.plot(*np.transpose(points), marker="o", color=colour, label=name)
            least = np.linspace(0, 1, 101)
            time.plot(least, (confidences >= least[:, None]) @ seconds / seconds.sum(), color=colour)
        truth.set(title="Share right, and in the main part", xlabel="confidence")
        time.set(title="Share of screen time kept", xlabel="min_confidence")
        truth.legend(frameon=False)


if __name__ == "__main__":
    clips()
    cases()
    confidence()
