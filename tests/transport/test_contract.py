"""What both transports promise, shown with real processes."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import zip_longest

import pytest

from tests.cast.scored import shots_of
from tests.cli.command import eventually, fetch, lines_of
from tests.shared import FAMILIES, streams
from tests.transport.channels import CASTS, interleaved
from tests.transport.sites import log_of, metric, status_of, unbroken

SHOTS = interleaved(40)
KILLS = 20


def people_at(process, cast, seq):
    """The people once the gateway has read so far, with their faces."""

    def caught_up():
        url = f"{process.url}/v1/casts/{cast}/people"
        page = status_of(url) == 200 and fetch(url)
        return page and page["seq"] == seq and all(each["thumbnail"] for each in page["people"]) and page["people"]

    people = eventually(caught_up)
    return [(each["id"], each["screen_time"], fetch(process.url + each["thumbnail"])) for each in people]


def test_shots_become_the_engines_updates_and_outlast_a_restart(site):
    first = site.serve()
    site.post(first, SHOTS[:100])
    site.must_come_to(early := unbroken(SHOTS[:100]))
    people = people_at(first, "news", len(early["news"]))
    first.stop()

    second = site.serve()
    assert people_at(second, "news", len(early["news"])) == people
    site.post(second, SHOTS)
    site.must_come_to(expected := unbroken(SHOTS))
    printed = site.run("events", "--cast", "sport")
    assert printed.wait() == 0
    assert printed.stdout.splitlines() == expected["sport"]


def test_bad_messages_are_counted_and_the_stream_goes_on(site):
    process = site.serve()
    alien = SHOTS[8].model_copy(update={"model": "another"})
    body = lines_of(SHOTS[:8]) + "{]\n" + "[" * 5000 + "\n" + lines_of([alien, *SHOTS[8:]])
    refused = fetch(f"{process.url}/v1/shots", body.encode())["refused"]
    assert [each["line"] for each in refused][:2] == [9, 10]
    site.must_come_to(unbroken(SHOTS))
    eventually(lambda: metric(process, "castline_dead_letters_total", reason="refused") == 1)


def moves_in(lines):
    """How often a track is assigned to someone other than its person, who follows merges."""
    person_of, moves = {}, 0
    for update in map(json.loads, lines):
        if update["type"] == "merged":
            person_of |= {track: update["into"] for track, person in person_of.items() if person == update["person"]}
        elif update["type"] == "assigned":
            moves += person_of.get(update["track"], update["person"]) != update["person"]
            person_of[update["track"]] = update["person"]
    return moves


def test_metrics_and_log_tell_what_happened_and_hold_no_faces(site):
    process = site.serve()
    site.post(process, SHOTS)
    eventually(lambda: metric(process, "castline_shots_total") == len(SHOTS))
    updates = [json.loads(line) for lines in unbroken(SHOTS).values() for line in lines]
    tracks = [track for shot in SHOTS for track in shot.tracks]
    assigned = [update for update in updates if update["type"] == "assigned"]
    gone = {(update["cast"], update["person"]) for update in updates if update["type"] in ("merged", "expired")}
    people = {(update["cast"], update["person"]) for update in assigned if update["person"]} - gone

    assert metric(process, "castline_tracks_total") == len(tracks)
    assert metric(process, "castline_relabels_total") == sum(map(moves_in, unbroken(SHOTS).values()))
    assert metric(process, "castline_people") == len(people)
    assert metric(process, "castline_casts") == len(CASTS)
    for histogram in "shot_latency", "repartition", "commit", "restore":
        assert metric(process, f"castline_{histogram}_seconds_sum") > 0
    eventually(lambda: 0 < metric(process, "castline_stream_last_shot_age_seconds", stream="arts") < 300)
    process.stop()
    assert all({"time", "level", "message"} <= entry.keys() for entry in log_of(process))
    assert str(tracks[0].embedding[0]) not in process.stderr


@pytest.mark.parametrize(("record", "cause"), [(b"\x01rubbish", "fails its checksum"), (None, "is not complete")])
def test_a_damaged_checkpoint_stops_its_cast_loudly_until_it_is_reset(site, record, cause):
    process = site.serve()
    site.post(process, SHOTS[:80])
    site.must_come_to(expected := unbroken(SHOTS[:80]))
    process.stop()
    site.damage("news", b"h\x00", record)

    process = site.start()
    eventually(lambda: metric(process, "castline_partitions", state="failed") == 1)
    assert any(entry["level"] == "CRITICAL" and f"'news' {cause}" in entry["reason"] for entry in log_of(process))
    assert (status_of(f"{process.url}/healthz"), status_of(f"{process.url}/readyz")) == (200, 503)
    site.post(process, sport := [shot for shot in SHOTS if shot.stream == "sport"])
    site.must_come_to(expected := expected | unbroken(sport))
    process.stop()

    assert site.run("reset", "news", "--yes").wait() == 0
    site.post(site.serve(), news := [shot for shot in SHOTS[80:] if shot.stream == "news"])
    site.must_come_to(expected | {"news": expected["news"] + unbroken(news)["news"]})


def test_sigterm_finishes_what_was_acknowledged(site):
    process = site.serve()
    site.post(process, SHOTS)
    process.stop()
    assert not [entry for entry in log_of(process) if entry["level"] != "INFO"]
    site.serve()
    site.must_come_to(unbroken(SHOTS))


def test_twenty_kills_under_load_change_no_update(site, shared):
    recordings = [
        [shot.model_copy(update={"cast": cast}) for shot in shots_of(streams(family)[0])]
        for cast, family in zip(CASTS, FAMILIES, strict=False)
    ]
    shots = [shot for moment in zip_longest(*recordings) for shot in moment if shot]
    bodies = [lines_of(shots[start : start + 4]).encode() for start in range(0, len(shots), 4)]
    sent, chance = 0, random.Random(4)

    def send(url):
        """As a producer would: whatever was not acknowledged is sent again."""
        nonlocal sent
        while sent < len(bodies):
            assert not fetch(f"{url}/v1/shots", bodies[sent])["refused"]
            sent += 1
            time.sleep(0.01)

    with ThreadPoolExecutor(1) as producer:
        for kill in range(KILLS):
            if kill % 5 == 4:  # While it starts and restores.
                process, sending = site.start(), None
                time.sleep(chance.uniform(0, 0.4))
            else:
                process, target = site.serve(), sent + chance.randint(1, len(bodies) // KILLS)
                sending = producer.submit(send, process.url)
                eventually(lambda target=target: sent >= min(target, len(bodies)), pause=0.001)
                time.sleep(chance.uniform(0, 0.02))
            process.kill()
            assert not sending or isinstance(sending.exception(), OSError | HTTPException), "the load ran out"
    send(site.serve().url)

    site.must_come_to(unbroken(shots))
    updates = {cast: list(map(json.loads, lines)) for cast, lines in site.updates().items()}
    assert all([each["seq"] for each in found] == list(range(1, len(found) + 1)) for found in updates.values())
    assigned = {(each["cast"], each["track"]) for found in updates.values() for each in found if "track" in each}
    assert assigned == {(shot.cast, track.id) for shot in shots for track in shot.tracks}
