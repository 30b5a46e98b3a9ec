"""Step 2, place: gives each new face its first answer."""

import math
from collections.abc import Callable

from castline.cast.rules import apart
from castline.cast.rules.candidates import Option, matches_a_merged_look, options_for
from castline.cast.rules.confidence import confidence_of
from castline.cast.rules.listing import can_found
from castline.cast.state import Cast
from castline.cast.state.records import Appearance
from castline.cast.steps.reunite import reunite
from castline.cast.writer import Writer


def place(cast: Cast, writer: Writer, appearances: list[Appearance]) -> None:
    """Place a shot's faces together: the surest first, so that a doubtful face cannot take another's person."""
    options = {
        appearance.id: options_for(cast, appearance, apart.forbidden(cast, appearance)) for appearance in appearances
    }
    people_before = cast.header.people
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, options[appearance.id])):
        ranked, forbidden = options[appearance.id], apart.forbidden(cast, appearance)
        # It may be someone whom this shot has just founded, or its only option may have been taken.
        if cast.header.people > people_before or (len(ranked) == 1 and ranked[0].person in forbidden):
            ranked = options[appearance.id] = options_for(cast, appearance, forbidden)
        _choose(cast, writer, appearance, [option for option in ranked if option.person not in forbidden])
    for appearance in appearances:
        writer.arrivals.add_doubt(appearance.stream, 1 - (appearance.confidence or 0.5))
        if (ranked := options[appearance.id]) and ranked[0].score > 0 and ranked[0].person != appearance.person:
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
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, options_for(cast, appearance, ()))):
        ranked, people_before = options_for(cast, appearance, None), cast.header.people
        forbidden = apart.forbidden(cast, appearance)
        allowed = [each for each in ranked if not (each.person in forbidden or ruled_out(appearance, each.person))]
        _choose(cast, writer, appearance, allowed)
        on_placed(appearance)
        if ranked and ranked[0].score > 0 and appearance.person > people_before:
            passed_over[appearance.person] = ranked[0].person
    return passed_over


def _doubt(appearance: Appearance, ranked: list[Option]) -> tuple[float, float]:
    return min(-ranked[0].score, 0.0) if ranked else 0.0, -appearance.quality


def _choose(cast: Cast, writer: Writer, appearance: Appearance, ranked: list[Option]) -> None:
    """Join the best of these allowed people, or else found one."""
    limits, scores = cast.tuning.placement, [option.score for option in ranked[:2]] + [-math.inf] * 2
    if scores[0] > 0:
        if ranked[0].resemblance > limits.repeat_similarity:
            writer.discount(appearance, limits.repeat_weight)
        writer.assign(appearance, ranked[0].person)
        writer.rate(appearance, confidence_of(cast, appearance, scores[0], scores[1]))
        if matches_a_merged_look(cast, appearance):
            writer.pin(appearance)
    elif can_found(appearance, cast.tuning):
        writer.assign(appearance, writer.found())
        writer.rate(appearance, confidence_of(cast, appearance, -math.inf, scores[0]))
