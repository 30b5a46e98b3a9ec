import pytest

from tests.cast.studio import Studio

PEOPLE = "ada", "ben", "cy", "dee", "eve", "fay"
EMBEDDERS = {
    "centred": {},
    "tiny numbers": {"scale": 1e-200},
    "huge numbers": {"scale": 1e200},
    "few dimensions": {"dimension": 32, "noise": 0.4},
    "many dimensions": {"dimension": 2048, "noise": 1.0},
    "everyone is close": {"common": 4.0},
}


@pytest.mark.parametrize("embedder", [*EMBEDDERS.values(), {"common": 1.0}, {"common": 1.6}], ids=str)
@pytest.mark.parametrize("quality", [0.9, None])
def test_any_embedder_works_untuned(embedder, quality):
    studio = Studio(**embedder)
    for first, second in zip(PEOPLE * 2, PEOPLE[1:] * 2 + PEOPLE[:2], strict=True):
        studio.show(*{first: 0, second: 0}, quality=quality)
        studio.talk(first, second, turns=2, quality=quality)
    assert studio.knows(*PEOPLE)
    assert not studio.overridden


@pytest.mark.parametrize("embedder", EMBEDDERS.values(), ids=EMBEDDERS)
def test_a_channel_that_never_shows_two_faces_at_once(embedder):
    studio = Studio(**embedder)
    studio.talk(*PEOPLE, turns=10)
    assert studio.knows(*PEOPLE)


@pytest.mark.parametrize("embedder", [*EMBEDDERS.values(), {"noise": 0.1}], ids=str)
def test_an_anchor_who_is_always_alone_stays_one_person(embedder):
    studio = Studio(**embedder)
    studio.talk("anchor", turns=300)
    assert studio.knows("anchor")


def test_an_anchor_beside_their_own_picture_is_no_pair_of_strangers():
    studio = Studio(noise=0.4)
    for _ in range(20):
        studio.show("anchor", "anchor")
        studio.talk("anchor", turns=2)
    assert studio.knows("anchor")


def test_the_centre_does_not_drift_to_an_anchor_who_holds_the_screen():
    studio = Studio(common=4.0)
    studio.show("anchor", "ben")
    studio.talk("anchor", *PEOPLE)
    studio.talk("anchor", turns=1500)
    studio.talk(*PEOPLE, turns=1)
    assert studio.knows("anchor", *PEOPLE)
