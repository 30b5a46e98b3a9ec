"""Draws the figures that the docs show."""

from contextlib import contextmanager

from matplotlib.figure import Figure

from tests.shared import ROOT

OURS, OTHERS = "#d1432b", ("#37475a", "#7c8ea3", "#4d8fb3", "#a9c9dc")


@contextmanager
def panels(name, count):
    """Yield axes in a row, and save them as `docs/images/NAME.png`."""
    figure = Figure(figsize=(3.7 * count, 3.2), layout="constrained")
    axes = figure.subplots(1, count)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    yield axes
    figure.savefig(ROOT / "docs" / "images" / f"{name}.png", dpi=110)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), end="\n\n", flush=True)
