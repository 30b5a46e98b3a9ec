"""Takes a correction back, step by step.

It is refused while a later correction builds on it. Whatever a cast or the linker has changed since stays as it is now.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from castline.directory.records import Identity, PastCorrection, Step, merge_key
from castline.directory.register import Register
from castline.directory.state import Shelf

_SAID = "own_name", "own_watch", "name", "watched_since", "identity", "successor"
"""The fields that hold what an analyst has said, besides the attributes."""
_FROM_THE_CAST = {"name": "cast_name", "watched_since": "cast_watched", "role": "cast_role"}
_IN_PASSING = "pinned", "doubt", "doubt_confidence"
"""What a link changes of those whom it is not about."""
_ALL = "*"

_Aspect = tuple[str, str]
"""The key of an identity or a member, and a field of it, an attribute, or all of it."""


def obstacle_to_undo(register: Register, corrections: Shelf[PastCorrection], past: PastCorrection) -> str | None:
    """Why it cannot be undone now, without undoing something else too."""
    if not past.steps:
        return "that correction changed nothing, is undone already, or is final"
    changed = (merge_key(step.key) for step in past.steps if step.of_member and step.field not in _IN_PASSING)
    if register.merges_among(changed):
        return "one of its people has since been merged in their cast; undo that first, or correct the identity anew"
    members = filter(None, (register.members.find(step.key) for step in past.steps if step.of_member))
    lists = [each.corrections for each in identities_in(register, past.identity, past.steps)]
    lists += [each.corrections for each in members]
    related = filter(None, map(corrections.find, dict.fromkeys(key for each in lists for key in each)))
    reverted = set(_reverted_by_undo(past))
    for other in related:
        if other.number > past.number and any({each, (each[0], _ALL)} & reverted for each in _built_on_by(other)):
            return "a later correction has changed the same thing or builds on it; undo the later one first"
        if _name_one_identity(register, past, other):
            return "they have since been joined with an identity that was given the same name; rename them instead"
    return None


def identities_in(register: Register, identity: str | None, steps: Sequence[Step]) -> list[Identity]:
    """Those that a correction was about, changed, or moved people between, as they are now."""
    ids = [identity, *(step.key for step in steps if not step.of_member)]
    ids += [each for step in steps if step.field == "identity" for each in (step.before, step.after)]
    return list({found.id: found for found in filter(None, map(register.resolve, dict.fromkeys(ids)))}.values())


def _changed_by(past: PastCorrection) -> Iterator[_Aspect]:
    for step in past.steps:
        if step.field == "attributes":
            names = step.before | step.after
            yield from ((step.key, f"={name}") for name in names if step.before.get(name) != step.after.get(name))
        elif step.field in _SAID:
            yield step.key, step.field
        if step.field == "identity" and step.before:  # A photo has no earlier identity.
            yield from ((each, "members") for each in (step.before, step.after))


def _reverted_by_undo(past: PastCorrection) -> Iterator[_Aspect]:
    yield from _changed_by(past)
    yield past.identity or "", "successor"  # Once it is merged, the undo would fall on its heir.
    for step in past.steps:
        if step.field == "name":
            yield past.identity or "", "own_name"
        elif step.field == "identity":
            yield step.key, _ALL
            if step.after != past.identity:  # An unlink founded it, and the undo dissolves it.
                yield step.after, _ALL


def _built_on_by(past: PastCorrection) -> Iterator[_Aspect]:
    """A move counts on the names of both identities, and what was said of a merged one is said of its heir."""
    heirs = {step.key: step.after for step in past.steps if step.field == "successor"}
    for key, field in _changed_by(past):
        yield from ((key, field), (heirs.get(key, key), field))
    moves = (step for step in past.steps if step.field == "identity")
    yield from ((each, "own_name") for step in moves for each in (step.before, step.after))


def _name_one_identity(register: Register, past: PastCorrection, other: PastCorrection) -> bool:
    """Whether they gave one name to two identities, which the linker has joined since."""
    first, second = (
        {step.after for step in each.steps if step.field == "own_name" and step.after}
        if all(step.field != "successor" for step in each.steps)
        else set()
        for each in (past, other)
    )
    is_one = register.resolve(past.identity) is register.resolve(other.identity)
    return past.identity != other.identity and is_one and bool(first & second)


def undo(register: Register, steps: Sequence[Step]) -> None:
    # Identities come back to life before their members return to them, and lose their names only after that.
    for step in steps:
        if (
            step.field == "successor"
            and (identity := register.identities.find(step.key))
            and register.resolve(step.key)
        ):
            register.describe(identity.id, successor=None)
    for step in reversed(steps):
        if step.of_member and register.members.find(step.key):
            _undo_for_member(register, step)
    identities = [step for step in reversed(steps) if not step.of_member and step.field != "successor"]
    for step in identities:
        if found := register.resolve(step.key):
            register.describe(found.id, **{step.field: _before(step, getattr(found, step.field))})
    for step in steps:
        found = None if step.of_member else register.identities.find(step.key)
        if found and not (found.members or found.own_name or found.successor):
            _close(register, found.id, step)


def _undo_for_member(register: Register, step: Step) -> None:
    member = register.members[step.key]
    if step.field in _FROM_THE_CAST and step.before and not getattr(member, _FROM_THE_CAST[step.field]):
        return  # The cast has taken it back meanwhile.
    if step.field != "identity":
        register.change(member.key, **{step.field: _before(step, getattr(member, step.field))})
    elif step.before is None:
        register.remove(member.key)
    elif getattr(register.resolve(step.after), "id", None) == member.identity:
        home = register.resolve(step.before)
        register.move([member.key], home.id if home else register.found())


def _close(register: Register, identity: str, step: Step) -> None:
    """Nobody came back to it, or it was only a name."""
    if step.field == "successor" and register.resolve(step.after):
        register.describe(identity, successor=step.after)
    else:
        register.erase(identity)


def _before(step: Step, now: Any) -> Any:
    if isinstance(now, list):
        return sorted({*now, *step.before} - (set(step.after) - set(step.before)))
    if isinstance(now, dict):
        untouched = [name for name in step.before | step.after if now.get(name) == step.after.get(name)]
        merged = now | {name: step.before.get(name) for name in untouched}
        return {name: value for name, value in merged.items() if value is not None}
    return step.before if now == step.after else now
