"""Writes what the directory is told, and remembers enough of it to know when there is news."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from castline.cast.state import Cast, State
from castline.cast.state.records import Portrayal
from castline.cast.state.state import ONLY
from castline.cast.writer.outbox import public_id
from castline.messages.portraits import Beginning, Departure, FromCast, Portrait, Return


class PortraitWriter:
    def __init__(self, name: str, state: State, cast: Cast) -> None:
        self._name, self._state, self._cast = name, state, cast
        self.changed: set[int] = set()
        """The people whose totals this message changed."""
        self.gone: list[int] = []
        """Those whom it removed, if the directory has heard of them."""
        self._bulletins: list[FromCast] = []

    def take(self) -> list[FromCast]:
        bulletins, self._bulletins = self._bulletins, []
        self.changed.clear()
        self.gone.clear()
        return bulletins

    def begin(self) -> None:
        self._send(Beginning)

    def draw(self, key: int, apart: list[int], parted_from: int) -> None:
        person, said = self._cast.people[key], self._cast.description(key)
        evidence = person.evidence.astype(np.float32)
        portrayal = Portrayal(evidence, apart, person.listed, said.name, said.watched, role=said.role)
        self._state.people.change(key, portrayal=portrayal)
        self._send(
            Portrait,
            person=public_id(key),
            model=self._cast.header.model,
            evidence=evidence.tobytes(),
            width=len(evidence),
            listed=person.listed,
            apart=[public_id(other) for other in apart],
            name=said.name,
            watched=said.watched,
            role=said.role,
            automatic=said.automatic,
            parted_from=public_id(parted_from),
        )

    def withdraw(self, key: int, portrayal: Portrayal) -> None:
        self._state.people.change(key, portrayal=replace(portrayal, withdrawn=True))
        self._send(Departure, person=public_id(key), cause="withdrawn")

    def see_off(self, key: int, heir: int, by: str | None) -> None:
        cause = "merged" if heir else "expired"
        self._send(Departure, person=public_id(key), cause=cause, into=public_id(heir), by=by)

    def bring_back(self, merged: str, new_id: str) -> None:
        self._send(Return, merged=merged, new_id=new_id)

    def erase(self, person: str) -> None:
        """By the public id, which may be of someone whom the engine no longer knows."""
        self._send(Departure, person=person, cause="erased")

    def mark_considered(self, up_to: int) -> None:
        self._state.headers.change(ONLY, considered=up_to)

    def _send(self, kind: type[FromCast], **fields: Any) -> None:
        header = self._cast.header
        self._state.headers.change(ONLY, bulletins=header.bulletins + 1)
        self._bulletins.append(kind(cast=self._name, number=header.bulletins, seq=header.seq, **fields))
