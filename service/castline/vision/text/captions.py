"""Picks out the name captions among the lines on the screen, each with its role line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from castline.vision.text import judge
from castline.vision.text.rectangles import Rectangle
from castline.vision.text.roles import Verdict, is_a_credit, marks_someone_unseen, verdict_on
from castline.vision.text.screen import Line, Screen

MIN_LENGTH, MAX_LENGTH = 1.6, 28
"""Of a line that may hold a name, in heights."""
MIN_CERTAINTY, MIN_ROLE_CERTAINTY, SURE_READING = 0.7, 0.55, 0.9
WITH_A_JOB, WITH_A_LINE = 3.5, 1.0
"""What the layout adds to the log of the odds."""
WITHOUT_A_JOB, IN_A_BLOCK = 0.95, 0.85
"""Even a perfect name may be a brand's or a programme's, or one line of a headline in a block of equal lines."""
WITH_AN_UNCLEAR_LINE = 0.67
"""The most for a name whose other line may be a role or a headline. However often it recurs, it stays under 0.9."""
MAX_MARK_LENGTH, MARK_REACH = 14, 1.7
"""How long a mark such as "On the phone" may be, in its heights, and how far from the name, in the name's."""
MIN_CHANCE = 0.7
MAX_CHARACTERS = 200

_may_open_a_name = lru_cache(maxsize=512)(judge.may_open_a_name)
_names_a_job = lru_cache(maxsize=512)(judge.names_a_job)


@dataclass(frozen=True, repr=False)
class Caption:
    line: Line
    name: str
    role: str | None
    chance: float
    """That it is a name, and is read right."""


def captions_among(lines: list[Line], screen: Screen) -> Iterator[Caption]:
    roles: set[Line] = set()
    for line in sorted(lines, key=lambda line: line.box.top):
        if line not in roles and (caption := _caption(line, lines, screen)):
            roles.update(other for other in lines if _is_role_line(other.box, line.box) and other.box.y > line.box.y)
            yield caption


def _caption(line: Line, lines: list[Line], screen: Screen) -> Caption | None:
    if not (MIN_LENGTH <= line.length <= MAX_LENGTH and _may_open_a_name(screen.opening(line).text)):
        return None
    if not _possible_name(screen.whole(line).text):
        return None
    text, certainty = screen.carefully(line)
    if certainty < MIN_CERTAINTY or not (judged := _possible_name(text)):
        return None
    role = _role(line, lines, screen)
    verdict = min((verdict_on(each) for each in (role, judged.role) if each), default=Verdict.ROLE)
    if verdict == Verdict.ELSEWHERE or is_a_credit(text) or _is_marked_as_unseen(line, lines, screen):
        return None
    if judged.role and not (role and _names_a_job(role)):
        role = judged.role
    if _is_in_a_subtitle(line, lines, screen) or (judged.role and _is_prose(judged.role)):
        return None
    has_job = bool(role and _names_a_job(role))
    chance = _chance(judged.score + (WITH_A_JOB if has_job else WITH_A_LINE if role else 0))
    if chance < MIN_CHANCE:
        return None
    if not has_job:
        is_in_a_block = any(_is_stacked(other.box, line.box) and _is_as_large(other.box, line.box) for other in lines)
        chance *= IN_A_BLOCK if is_in_a_block else WITHOUT_A_JOB
    if verdict == Verdict.UNCLEAR:
        chance = min(chance, WITH_AN_UNCLEAR_LINE)
    return Caption(line, judged.name, role, chance * min(1, 0.5 + 0.5 * certainty / SURE_READING))


@lru_cache(maxsize=512)
def _possible_name(text: str) -> judge.Judged | None:
    judged = judge.name_in(text) if len(text) <= MAX_CHARACTERS else None
    return judged if judged and _chance(judged.score + WITH_A_JOB) >= MIN_CHANCE else None


def _role(name: Line, lines: list[Line], screen: Screen) -> str | None:
    """The line under the name, or else a job above or beside it."""
    near = [line for line in lines if line is not name and line.length <= 2 * MAX_LENGTH]
    near = [line for line in near if _is_role_line(line.box, name.box) or _is_beside(line.box, name.box)]
    for line in sorted(near, key=lambda line: (line.box.y < name.box.bottom, line.box.y, line.box.left)):
        text, certainty = screen.whole(line)
        is_legible = (certainty >= MIN_ROLE_CERTAINTY and len(text) > 1) or verdict_on(text) == Verdict.ELSEWHERE
        if _names_a_job(text) or (line.box.y >= name.box.bottom and is_legible):
            return text[:MAX_CHARACTERS]
    return None


def _is_marked_as_unseen(name: Line, lines: list[Line], screen: Screen) -> bool:
    return any(
        marks_someone_unseen(screen.whole(line).text)
        for line in lines
        if line is not name and line.length <= MAX_MARK_LENGTH
        if line.box.gap_down(name.box) < MARK_REACH * name.box.height
        and line.box.gap_across(name.box) < 1.5 * name.box.height
    )


def _is_role_line(box: Rectangle, name: Rectangle) -> bool:
    return _is_stacked(box, name) and box.height <= 1.2 * name.height


def _is_stacked(box: Rectangle, name: Rectangle) -> bool:
    is_aligned = min(abs(box.left - name.left), abs(box.x - name.x), abs(box.right - name.right)) < 1.5 * name.height
    return is_aligned and not box.is_level_with(name) and box.gap_down(name) < 0.7 * name.height


def _is_beside(box: Rectangle, name: Rectangle) -> bool:
    return box.is_level_with(name) and box.x > name.right and box.gap_across(name) < 1.5 * name.height


def _is_as_large(box: Rectangle, name: Rectangle) -> bool:
    return box.height >= 0.9 * name.height


def _is_in_a_subtitle(name: Line, lines: list[Line], screen: Screen) -> bool:
    """Whether it is centred on a sentence in the same type."""
    return any(
        _is_prose(screen.whole(line).text)
        for line in lines
        if _is_stacked(line.box, name.box) and abs(line.box.x - name.box.x) < name.box.height / 2
        if line.box.y < name.box.y or _is_as_large(line.box, name.box)
    )


def _is_prose(text: str) -> bool:
    words = text.split()
    return len(words) > 2 and sum(map(str.islower, words)) > len(words) / 2 and not _names_a_job(text)


def _chance(score: float) -> float:
    return 1 / (1 + math.exp(-score))
