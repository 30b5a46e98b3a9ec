"""What must hold for any input, tried on unruly streams with the engine's bounds made small enough to reach."""

import random
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from castline.cast import Engine, Settings
from castline.messages import Shot, Track
from tests.cast.studio import Reader, Studio, tuning

unruly_streams = st.integers(0, 2**32).map(lambda seed: unruly(seed))


def small(retention_days=30, **changes):
    bounds = {"windows__appearances": 12, "windows__pieces": 5}
    return Settings(retention_days=retention_days, tuning=tuning(links__kept_between_people=4, **bounds, **changes))


def unruly(seed, length=70):
    """Two streams with true and false links of both kinds, links to the future, doubles, junk and late shots."""
    chance = random.Random(seed)
    studio = Studio(seed=seed, dimension=chance.choice([2, 16, 64]), noise=chance.choice([0, 0.5, 1.2]))
    shots, shown, link_rate = [], [], chance.choice([0, 0.1, 0.6])
    for number in range(length):
        tracks, must, cannot = [], [], []
        for _ in range(chance.choice([0, 1, 1, 2, 3])):
            name, start, key = chance.choice("abcde"), number + chance.choice([0, 0, 0.5]), f"t{len(shown)}"
            end, quality = start + chance.choice([0, 0.5, 1, 1, 3]), chance.choice([None, 0, 0.2, 0.5, 0.9, 0.9, 1])
            tracks.append(Track(id=key, start=start, end=end, quality=quality, embedding=studio.face(name).tolist()))
            if name in shown and chance.random() < 0.4:
                must.append((key, f"t{len(shown) - 1 - shown[::-1].index(name)}"))
            shown.append(name)
        for links in must, cannot:
            if chance.random() < link_rate:
                links.append(tuple(f"t{key}" for key in chance.sample(range(len(shown) + 4), 2)))
        fields = {"cast": "cast", "stream": chance.choice("112"), "id": f"s{number}", "model": "made-up"}
        shots.append(Shot(start=number, end=number + 1, tracks=tracks, must_link=must, cannot_link=cannot, **fields))
    return sorted(shots, key=lambda shot: shot.start + chance.choice([0, 0, 0, 3, 40]))


def applied(saved, changes):
    return {key: record for key, record in (saved | changes).items() if record is not None}


def links_of(shots):
    must = {frozenset(pair) for shot in shots for pair in shot.must_link}
    cannot = {frozenset(pair) for shot in shots for pair in shot.cannot_link}
    tracks = [(shot.stream, track) for shot in shots for track in shot.tracks]
    for (stream, a), (other, b) in combinations(tracks, 2):
        if stream == other and a.start < b.end and b.start < a.end:
            cannot.add(frozenset((a.id, b.id)))
    return {"must_link": must, "cannot_link": cannot}


@settings(max_examples=50)
@given(unruly_streams)
def test_no_link_is_broken_without_a_published_override(shots):
    engine, reader = Engine("cast", small()), Reader()
    for sent, shot in enumerate(shots, 1):
        reader.read(engine.handle(shot))
        if sent % 10:
            continue
        links = links_of(shots[:sent])
        assert all(pair in links[kind] for kind, pair in reader.overridden)
        for kind, pairs in links.items():
            for pair in pairs:
                if pair <= reader.tracks.keys() and (kind, pair) not in reader.overridden:
                    first, second = (reader.tracks[track] for track in pair)
                    assert first == second if kind == "must_link" else first != second or first is None, (kind, pair)


@settings(max_examples=40)
@given(unruly_streams, st.sampled_from([30, 0.0003]))
def test_folding_the_updates_gives_the_engines_state(shots, retention_days):
    engine, reader = Engine("cast", small(retention_days)), Reader()
    for shot in shots:
        updates = engine.handle(shot)
        reader.read(updates)
        assert {track.id for track in shot.tracks} <= {u.track for u in updates if u.type == "assigned"}
        assert reader.tracks == engine.assignments()
        assert reader.listed <= set(reader.tracks.values())


@settings(max_examples=15)
@given(unruly_streams, st.randoms())
def test_repeated_shots_change_nothing(shots, chance):
    once, twice = Engine("cast", small()), Engine("cast", small())
    for sent, shot in enumerate(shots, 1):
        assert twice.handle(shot) == once.handle(shot)
        assert twice.checkpoint() == once.checkpoint()
        assert twice.handle(chance.choice(shots[:sent])) == []
        assert twice.checkpoint() == {}


@settings(max_examples=40)
@given(unruly_streams, st.integers(1, 9), st.sampled_from([30, 0.0003]), st.sampled_from([15, 50_000]))
def test_a_restored_engine_answers_as_an_unbroken_one(shots, every, retention_days, horizon):
    options = small(retention_days, memory__horizon=horizon)
    unbroken, restored, saved = Engine("cast", options), Engine("cast", options), {}
    for sent, shot in enumerate(shots, 1):
        assert restored.handle(shot) == unbroken.handle(shot)
        if sent % every == 0:
            saved = applied(saved, restored.checkpoint())
            assert len(saved) == restored.record_count
            restored = Engine("cast", options, saved)
    assert applied(saved, restored.checkpoint()) == unbroken.checkpoint()
