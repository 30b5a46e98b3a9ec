"""Takes a correction back, step by step. Whatever has changed again since then stays as it is now."""

from collections.abc import Sequence
from typing import Any

from castline.directory.records import Step
from castline.directory.register import Register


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
