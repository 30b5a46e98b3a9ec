"""Time and peak memory of offline C1C beside finch-clust, and of its HNSW path on a large input."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from castline.clustering import c1c, wcp
from castline.clustering.neighbours import EXACT_UP_TO
from tests.clustering.samples import finch_clust, sample

ROWS_A_PERSON = 20


def with_finch_clust():
    peer = finch_clust()
    return lambda data: peer(data.vectors)[0][:, 0]


def with_c1c():
    return lambda data: c1c(data.vectors, data.must_link, data.cannot_link)[1]


def measure(load_method, rows):
    """Return processor seconds, the peak megabytes of the whole process, and the purity of level 1.

    Purity falls when the search misses a row's own person.
    """
    method, data = load_method(), sample(rows, rows // ROWS_A_PERSON)
    with threadpool_limits(1):
        started = time.process_time()
        labels = method(data)
        seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return seconds, megabytes, wcp(data.people, labels)


def report(name, load_method, rows):
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        seconds, megabytes, purity = child.submit(measure, load_method, rows).result()
    print(f"| {name} | {rows:,} | {seconds:.1f} | {megabytes:,.0f} | {purity:.4f} |", flush=True)
    return seconds, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=120_000, help="rows of the large case; 0 skips it")
    rows = parser.parse_args().rows

    print("| method | rows | CPU seconds | peak MB | WCP of level 1 |\n| --- | --- | --- | --- | --- |")
    peer_seconds, peer_megabytes = report("finch-clust, no constraints", with_finch_clust, 20_000)
    seconds, megabytes = report("C1C", with_c1c, 20_000)
    if rows:
        report("C1C" if rows <= EXACT_UP_TO else "C1C through HNSW", with_c1c, rows)
    print(f"\nC1C is {peer_seconds / seconds:.1f} times as fast, in 1/{peer_megabytes / megabytes:.0f} of the memory.")


if __name__ == "__main__":
    main()
