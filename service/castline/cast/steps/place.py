"""Step 2, place: gives each new face its first answer."""

from collections.abc import Callable

from castline.cast.rules import apart
from castline.cast.rules.candidates import Option, matches_a_merged_look, options_for
from castline.cast.state import Cast
from castline.cast.state.records import Appearance
from castline.cast.steps.reunite import reunite
from castline.cast.writer import Writer
from castline.likeness.evidence import mean_quality


def place(cast: Cast, writer: Writer, appearances: list[Appearance]) -> None:
    """Place a shot's faces together: the surest first, so that a doubtful face cannot take another's person."""
    options = {appearance.id: options_for(cast, appearance) for appearance in appearances}
    people_before = cast.header.people
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, options[appearance.id])):
        if cast.header.people > people_before:  # It may be someone whom this shot has just founded.
            options[appearance.id] = options_for(cast, appearance)
        _choose(cast, writer, appearance, options[appearance.id])
    for appearance in appearances:
        if ranked := options[appearance.id]:
            reunite(cast, writer, appearance.person, ranked[0].person)


def place_apart(
    cast: Cast,
    writer: Writer,
    appearances: list[Appearance],
    ruled_out: Callable[[Appearance, int], bool],
    on_placed: Callable[[Appearance], None],
) -> dict[int, int]:
    """Place faces whose cannot-links are not all stored.

    Returns each person who was founded for want of a choice, in order, with the best choice that was ruled out.
    """
    passed_over: dict[int, int] = {}
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, options_for(cast, appearance))):
        ranked, people_before = options_for(cast, appearance, in_crowd=True), cast.header.people
        _choose(cast, writer, appearance, [option for option in ranked if not ruled_out(appearance, option.person)])
        on_placed(appearance)
        if ranked and appearance.person > people_before:
            passed_over[appearance.person] = ranked[0].person
    return passed_over


def _doubt(appearance: Appearance, ranked: list[Option]) -> tuple[float, float]:
    return -ranked[0].score if ranked else 0.0, -mean_quality(appearance.evidence)


def _choose(cast: Cast, writer: Writer, appearance: Appearance, ranked: list[Option]) -> None:
    forbidden, limits = apart.forbidden(cast, appearance), cast.tuning.placement
    if choice := next((option for option in ranked if option.person not in forbidden), None):
        if choice.resemblance > limits.repeat_similarity:
            writer.discount(appearance, limits.repeat_weight)
        writer.assign(appearance, choice.person)
        if matches_a_merged_look(cast, appearance):
            writer.pin(appearance)
    elif mean_quality(appearance.evidence) >= cast.tuning.quality.poor:
        writer.assign(appearance, writer.found())
    writer.observe(appearance)
