"""The engine's accuracy on the labelled streams, beside offline and online peers, and on harder forms of them."""

from tests.benchmarks import plots
from tests.cast import peers, variations
from tests.cast.scored import engine_score, mean, peer_score
from tests.shared import FAMILIES, SHARED, streams

PEERS = {
    "average linkage, offline": peers.average_linkage,
    "HDBSCAN, offline": peers.hdbscan,
    "Immich's rule, live": peers.immich,
    "greedy centroids, live": peers.greedy_centroids,
}
FIGURES = "f", "live_f", "cast_f1", "relabels_per_track", "violations"
VARIATIONS = {
    "as recorded": list,
    "an unknown model name": variations.with_unknown_model,
    "no `quality`": variations.without_quality,
    "never two faces at once": variations.one_face_at_a_time,
    "a wrong must-link in 3% of the shots": variations.with_wrong_links,
    "shots up to ten places late": variations.out_of_order,
}
GROUPS = {family: streams(family) for family in FAMILIES} | {
    f"{family}, dlib": streams(family, "dlib") for family in ("lfw", "friends")
}


def ours(group, figure, *options):
    return mean([engine_score(stream, *options) for stream in GROUPS[group]], figure)


def compare_with_peers():
    scores = {"Castline, live": [[engine_score(stream) for stream in GROUPS[family]] for family in FAMILIES]}
    for name, peer in PEERS.items():
        scores[name] = [[peer_score(stream, peer) for stream in GROUPS[family]] for family in FAMILIES]
    rows = [[name, *(f"{mean(s, 'f'):.3f} / {mean(s, 'cast_f1'):.3f}" for s in row)] for name, row in scores.items()]
    plots.table(["`f` / `cast_f1`", *FAMILIES], rows)
    with plots.panels("accuracy", len(FAMILIES)) as axes:
        for column, panel in enumerate(axes):
            values = [mean(row[column], "f") for row in scores.values()]
            panel.bar_label(panel.barh(list(scores), values, color=[plots.OURS, *plots.OTHERS]), fmt=" %.3f")
            panel.set(title=f"B-cubed F, {FAMILIES[column]}", xlim=(0, 1.2), xticks=[0, 0.5, 1])
            panel.tick_params(labelleft=column == 0)
            panel.invert_yaxis()


def main():
    plots.table(["", *GROUPS], [[f"`{name}`", *(f"{ours(group, name):.3f}" for group in GROUPS)] for name in FIGURES])
    compare_with_peers()
    rows = [[name, *(f"{ours(group, 'f', form):.3f}" for group in GROUPS)] for name, form in VARIATIONS.items()]
    plots.table(["`f` with", *GROUPS], rows)
    rows = [
        [
            level,
            *(" / ".join(f"{ours(g, name, list, level):.3f}" for name in ("precision", "recall")) for g in FAMILIES),
        ]
        for level in (0.2, 0.5, 0.8)
    ]
    plots.table(["precision / recall at strictness", *FAMILIES], rows)
    pieced = sorted((SHARED / "streams" / "pieced").glob("*.jsonl"))
    forms = [(stream.parents[1] / stream.name, stream) for stream in pieced]
    rows = [[pair[0].stem, *(f"{engine_score(stream)['f']:.3f}" for stream in pair)] for pair in forms]
    plots.table(["`f` of", "whole", "in 2 s pieces"], rows)


if __name__ == "__main__":
    main()
