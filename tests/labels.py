"""The true person of each track in a labelled stream."""

import csv
from functools import cache

from tests.shared import truth_of


@cache
def labels_of(stream):
    with truth_of(stream).open() as file:
        return {row["track"]: row["label"] for row in csv.DictReader(file)}
