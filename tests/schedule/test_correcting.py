"""What a later schedule does to an earlier one, on both databases."""

import random
from contextlib import closing

from castline.archive import Archive, Retention
from castline.archive.queries import schedule
from castline.messages import schedule as messages
from castline.messages.letters import of_schedule
from castline.settings import DAY
from tests.archive.test_keeping import tidy
from tests.gateway.parts import Script
from tests.schedule.sending import breaks, letters_of, programmes, send, table, with_kinds

EVENING = "0,30,News,", "30,60,Talk,", "60,90,Film,", "40,45,,advert", "70,75,,advert"
NEWS, TALK, FILM, ADVERTS = ("News", 0, 30), ("Talk", 30, 60), ("Film", 60, 90), [(40, 45), (70, 75)]
CORRECTIONS = {
    "the same again": (with_kinds, EVENING, [NEWS, TALK, FILM], ADVERTS),
    "overran": (table, ["0,35,News"], [("News", 0, 35), ("Talk", 35, 60), FILM], ADVERTS),
    "ended early": (table, ["60,80,Film"], [NEWS, TALK, ("Film", 60, 80)], ADVERTS),
    "swapped": (table, ["30,60,Film", "60,90,Talk"], [NEWS, ("Film", 30, 60), ("Talk", 60, 90)], ADVERTS),
    "dropped": (table, ["0,30,News", "60,90,Film"], [NEWS, FILM], ADVERTS),
    "flash": (table, ["10,20,Flash"], [("News", 0, 10), ("Flash", 10, 20), ("News", 20, 30), TALK, FILM], ADVERTS),
    "no end": (table, ["30,,Debate"], [NEWS, ("Debate", 30, 60), FILM], ADVERTS),
    "days apart": (table, ["0,30,A", "99000,99030,B"], [("A", 0, 30), TALK, FILM, ("B", 99000, 99030)], ADVERTS),
    "breaks alone": (with_kinds, ["5,8,,ad", "8,9,,ad", "50,55,,ad"], [NEWS, TALK, FILM], [(5, 9), (50, 55), (70, 75)]),
    "without its break": (with_kinds, ["30,60,Talk,"], [NEWS, TALK, FILM], [(70, 75)]),
    "ends in a break": (with_kinds, ["30,50,Chat,", "50,60,,ad"], [NEWS, ("Chat", 30, 50), FILM], [(50, 60), (70, 75)]),
    "overlaps": (
        table,
        ["0,40,News", "30,90,Talk", "50,55,Flash"],
        [NEWS, ("Talk", 30, 50), ("Flash", 50, 55), ("Talk", 55, 90)],
        ADVERTS,
    ),
}


def on(channel, rows):
    return [f"{channel},{row}" for row in rows]


def test_a_correction_replaces_its_stretch_and_no_more(archive):
    send(archive, with_kinds(*(row for channel in [*CORRECTIONS, "tv"] for row in on(channel, EVENING))))
    for _ in range(2):
        for channel, (form, rows, _, _) in CORRECTIONS.items():
            send(archive, form(*on(channel.upper(), rows)))
        found = {channel: (programmes(archive, channel), breaks(archive, channel)) for channel in CORRECTIONS}
        assert found == {channel: case[2:] for channel, case in CORRECTIONS.items()}
    assert (programmes(archive), breaks(archive)) == ([NEWS, TALK, FILM], ADVERTS)


def test_any_run_of_schedules_comes_to_what_painting_each_second_would():
    chance, painted = random.Random(1), {}
    with closing(Archive()) as archive:
        for turn in range(150):
            starts = [chance.randrange(60) for _ in range(chance.randint(1, 5))]
            rows = [(start, start + chance.randint(1, 15), f"{turn}/{at}") for at, start in enumerate(starts)]
            send(archive, table(*(f"tv,{start},{stop},{title}" for start, stop, title in rows)))
            painted |= dict.fromkeys(range(min(starts), max(stop for _, stop, _ in rows)))
            for start, stop, title in sorted(rows, key=lambda row: row[0]):
                painted |= dict.fromkeys(range(start, stop), title)
            with archive.network() as network:
                first = chance.randrange(60)
                slots = schedule.programmes(network, "tv", 1000 * first, 1000 * (first + 20))
            asked = range(first, first + 20)
            found = [(at, title) for title, start, stop in slots for at in asked if start <= 1000 * at < stop]
            assert found == [(at, painted[at]) for at in asked if painted.get(at)]


def test_two_at_once_are_each_made_whole_and_a_repeat_changes_nothing(archive, monkeypatch):
    monkeypatch.setattr(messages, "PIECE_CHARACTERS", 20)
    first, second = (letters_of(archive, table(f"tv,0,9,{each}", f"radio,0,9,{each}"))[0] for each in "AB")

    def after(*letters):
        archive.apply([], letters=letters)
        return [title for channel in ("tv", "radio") for title, _, _ in programmes(archive, channel)]

    assert after(*first[:-1], *second[1:], *first[:-1]) == []
    assert after(first[-1]) == ["A", "A"]
    assert after(second[0]) == ["B", "B"]
    assert after(*first) == ["B", "B"]


def test_pieces_that_make_no_change_do_not_hold_the_archive_up(archive, caplog):
    overlapping = messages.Listing("tv", "programme", [(0, 9)])
    overlapping.airings.extend([(0, 5, "A"), (0, 9, "B")])
    pieces = [
        *messages.Change([overlapping]).pieces("a"),
        messages.SchedulePiece(id="b", number=0, count=1, text="AAAA"),
    ]
    archive.apply([], letters=[*map(of_schedule, pieces), *letters_of(archive, table("tv,0,30,News"))[0]])
    assert (programmes(archive), caplog.text.count("skipped a schedule")) == ([NEWS], 2)


def test_titles_are_those_of_the_callers_streams_and_follow_corrections(archive):
    def titles(*casts):
        with archive.network(frozenset(casts) or None) as network:
            return schedule.titles(network)

    for cast in "tv", "radio":
        Script(cast).watch(0, 2, cast.upper()).play(archive)
    send(archive, table("tv,0,9,News", "radio,0,9,Music", "elsewhere,0,9,Film"))
    assert (titles(), titles("tv")) == (["Music", "News"], ["News"])
    send(archive, table("tv,0,9,Debate"))
    assert titles() == ["Debate", "Music"]


def test_it_ages_with_the_record_but_not_before_it_has_aired(new_archive, clock):
    archive, clock.now = new_archive(Retention(record_days=7)), 1.8e9
    ahead = clock.now + 14 * DAY
    send(archive, with_kinds(*on("tv", EVENING), f"tv,{ahead},{ahead + 60},Ahead,"))
    left = []
    for passed in 6, 8, 20, 22:
        clock.now = 1.8e9 + passed * DAY
        tidy(archive)
        left.append((len(programmes(archive)), len(breaks(archive))))
    assert left == [(4, 2), (1, 0), (1, 0), (0, 0)]
