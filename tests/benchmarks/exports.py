"""What each export costs at two sizes: processor time, and the most memory that the command held."""

import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from castline.runtime.local import one_process
from castline.settings import Settings
from castline.simulator import Broadcast
from tests.benchmarks import year
from tests.cli.command import CASTLINE

SIZES = 40_000, 200_000
FILES = {
    "appearances as CSV": ["--appearances", "--format", "csv"],
    "appearances as Parquet": ["--format", "parquet"],
    "a report by person and day as XLSX": ["--by", "person,day", "--format", "xlsx"],
}


def fill(data, size):
    with one_process(data, Settings()) as (transport, archive):
        year.fill(archive, size)
        transport.accept(list(islice(Broadcast("news", seed=1), 1)))  # Only then is the archive the folder's own.


def measured(data, options):
    command = [CASTLINE, "report", "--data", data, "--out", data / "exported", *options]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main():
    cells = {name: [] for name in FILES}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as apart:  # A command's peak memory counts that of the process that starts it.
                apart.submit(fill, data := Path(folder) / "data", size).result()
            for name, options in FILES.items():
                cells[name].append(measured(data, options))
    print("| export |", " | ".join(f"{size:,} appearances" for size in SIZES), "|")
    print("| --- " * (1 + len(SIZES)) + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
