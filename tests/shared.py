"""The evaluation data beside the checkout, and its scorer."""

import os
import runpy
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("CASTLINE_SHARED", ROOT.parent / "shared"))
FAMILIES = ("lfw", "cfp", "friends")


def streams(family, embedder="mobilefacenet"):
    return sorted((SHARED / "streams").glob(f"*{family}.{embedder}.jsonl"))


def truth_of(stream):
    return stream.with_suffix(".truth.csv")


@cache
def scorer():
    return runpy.run_path(str(SHARED / "eval" / "score.py"))


def score(shots, result, truth=None):
    """The scorer's figures for an event log or a `track,person` table."""
    return scorer()["score"](shots, result, truth or truth_of(shots))
