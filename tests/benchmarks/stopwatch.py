"""Times whichever engine is on the path: for each file named on standard input, the processor seconds of each shot.

It uses only what release 8e942bd has too.
"""

import json
import sys
import time
from pathlib import Path

from castline.cast import Engine
from castline.messages import parse_shot


def engine_seconds(shots):
    engine, seconds = Engine(shots[0].cast_name), []
    for shot in shots:
        started = time.thread_time()
        engine.handle(shot)
        seconds.append(time.thread_time() - started)
    return seconds


if __name__ == "__main__":
    for name in sys.stdin:
        lines = Path(name.strip()).read_text().splitlines()
        print(json.dumps(engine_seconds(list(map(parse_shot, lines)))), flush=True)
