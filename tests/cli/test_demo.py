from itertools import takewhile

import cv2
import httpx2
import numpy as np

from castline.simulator.network import BREAK_SECONDS, PROGRAMME_SECONDS, Network
from tests.cli.command import eventually, fetch, serving


def test_each_programme_of_the_network_ends_in_a_break():
    network = Network(seed=3, channels=2, start=10 * PROGRAMME_SECONDS)
    end = network.start + 2 * PROGRAMME_SECONDS
    shots = list(takewhile(lambda shot: shot.start < end + 10, network.shots()))
    for listing in network.schedule(network.start, end - 1).listings:
        breaks = [each for shot in shots if shot.stream == listing.channel for each in shot.breaks or ()]
        assert round(sum(each.end - each.start for each in breaks), 2) == 2 * BREAK_SECONDS
        assert {stop / 1000 for _, stop, _ in listing.airings} <= {each.end for each in breaks}


def test_the_demo_shows_identities_names_frames_alerts_and_reports():
    with serving("demo") as demo:

        def get(route):
            return fetch(f"{demo.url}/v1/{route}")

        eventually(lambda: get("alerts")["alerts"])
        watched = get("alerts")["alerts"][0]["identity"]
        eventually(lambda: len({each["cast"] for each in get(f"identities/{watched}")["people"]}) == 3)

        def printed():
            casts = (cast["name"] for cast in get("casts")["casts"])
            suggestions = (each for cast in casts for each in get(f"casts/{cast}/suggestions")["suggestions"])
            return [each for each in suggestions if each["source"] == "screen"]

        eventually(printed)
        frame = httpx2.get(demo.url + printed()[0]["evidence"][0]["frame"]).content
        assert cv2.imdecode(np.frombuffer(frame, np.uint8), cv2.IMREAD_COLOR).shape == (360, 640, 3)

        eventually(lambda: all(each["adverts"] for each in get("airtime")["coverage"]))
        rows = get("airtime?by=attribute:party&by=programme&adverts=false")["rows"]
        assert len({row["attributes"]["party"] for row in rows} - {None}) == 3
        assert all(row["programme"] for row in rows)
