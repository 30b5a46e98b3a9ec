import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.archive.naming import CONFIDENT, Caption, guess_names
from castline.messages import plain_name
from tests.gateway.captioned import MISTAKES, figures
from tests.shared import streams


def shown(people, *tags, times=1):
    return [Caption(tags, people.split())] * times


def names(captions, **named):
    return {person: guess.name for person, guess in guess_names(captions, named).items()}


CAST = shown("a", "Ada", times=6) + shown("b", "Ben", times=6) + shown("c", "Cy", times=6)
NAMES = {"a": "Ada", "b": "Ben", "c": "Cy"}


def test_a_guess_comes_with_its_evidence_in_the_best_spelling():
    spellings = "ADA EXAMPLE", " Ada  Example", "ADA EXAMPLE", "ada example"
    captions = [Caption([name], {"a"}) for name in spellings] + shown("a", "Ben") + shown("b", "Ben", times=5)
    guess = guess_names([*captions, *shown("b", "Ada Example")], {})["a"]
    assert (guess.name, guess.captions, guess.seen) == ("Ada Example", [0, 1, 2, 3], 5)


def test_one_caption_is_enough_only_where_captions_have_proved_right():
    assert names(shown("d", "Di")) == {}
    assert names(CAST + shown("d", "Di"))["d"] == "Di"
    careless = shown("a", "Ben", times=2) + shown("b", "Cy", times=2) + shown("c", "Ada", times=2)
    assert names(CAST + careless + shown("d", "Di")) == NAMES


def test_people_who_are_never_apart_are_not_told_apart_until_one_has_a_name():
    captions = CAST + shown("d e", "Di", times=5)
    assert names(captions) == NAMES
    assert names(captions, e="Eve") == NAMES | {"d": "Di"}


def test_an_analysts_name_stands_and_goes_to_nobody_else():
    assert names(CAST, a="Someone Else") == {"b": "Ben", "c": "Cy"}
    assert names(CAST, z=" BEN") == {"a": "Ada", "c": "Cy"}


def test_a_named_persons_other_name_does_not_fall_to_a_companion():
    assert "d" not in names(CAST + shown("a d", "Ada", times=3) + shown("a", "Ada", times=6), a="Ada Example")


@pytest.mark.parametrize(
    "keyword",
    [
        shown("d", "Sport", times=9) + shown("e", "Sport", times=6),
        shown("d", "Sport", times=12) + [Caption(["Sport"], {f"guest{number}"}) for number in range(8)],
        shown("d", "Sport", times=9) + shown("", "Sport", times=9),
        shown("d", "12:30", " ", "x" * 201, times=9),
    ],
    ids=["two people", "a host and guests", "pictures", "no name"],
)
def test_a_keyword_is_no_name(keyword):
    assert names(CAST + keyword) == NAMES


def test_names_are_found_among_keywords():
    captions = CAST + shown("a", times=40) + shown("b", times=20) + shown("d", times=20)
    assert names([Caption([*tags, "News"], people) for tags, people in captions]) == NAMES


def test_a_keyword_on_everything_is_not_the_name_of_a_presenter_who_is_nearly_always_on():
    assert names(shown("a", "News", times=90) + shown("b", "News", times=5) + shown("", "News", times=5)) == {}


TAGS = st.lists(st.sampled_from(["Ada", "ADA ", "Ben", "Cy", "News", ""]), max_size=3)
RUNS = st.lists(st.tuples(st.builds(Caption, TAGS, st.lists(st.sampled_from("abcd"), max_size=3)), st.integers(1, 6)))


@settings(max_examples=60)
@given(RUNS, st.dictionaries(st.sampled_from("abz"), st.sampled_from(["ada", "Zed"]), max_size=1))
def test_guesses_are_distinct_borne_out_and_independent_of_order(runs, named):
    captions = [caption for caption, times in runs for _ in range(times)]
    guesses = guess_names(captions, named)
    assert not guesses.keys() & named.keys()
    guessed = [plain_name(guess.name) for guess in guesses.values()]
    assert len(set(guessed) - set(map(plain_name, named.values()))) == len(guessed)
    for name, (person, guess) in zip(guessed, guesses.items(), strict=True):
        rows = [row for row, caption in enumerate(captions) if person in caption.people]
        assert guess.captions == [row for row in rows if name in map(plain_name, captions[row].tags)] != []
        assert guess.seen == len(rows)
        assert CONFIDENT <= guess.confidence <= 1
    assert names(captions[::-1], **named) == names(captions, **named)


@pytest.mark.usefixtures("shared")
def test_names_on_a_fifth_of_the_shots_name_most_of_an_episode():
    for mistake in MISTAKES:
        right, covered = figures(streams("lfw")[::3], range(10), mistake, names)
        assert right >= 0.95
        assert covered.mean() >= 0.8
