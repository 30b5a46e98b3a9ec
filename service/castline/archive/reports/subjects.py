"""Whose airtime each person's is, and who counts for a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from castline.archive.queries.network import Network
from castline.archive.queries.reading import SHOWN_NAME
from castline.archive.reports.choices import attributes_in
from castline.archive.reports.question import Question
from castline.archive.rows import cast_of
from castline.messages.api import label_of
from castline.messages.identities import label_of_identity
from castline.messages.text import plain_name

_PEOPLE = f"""SELECT people.key, people.id, identities.id, names.name, content,
    CASE WHEN identities.id IS NULL THEN (SELECT nullif(trim(name), '') FROM names WHERE key = {SHOWN_NAME}) END
    FROM people LEFT JOIN identities ON identities.id = (SELECT identity FROM members WHERE person = people.key LIMIT 1)
    LEFT JOIN names ON names.key = identities.name LEFT JOIN slots ON slots.key = identities.attributes
    WHERE people.key IN :keys AND NOT (hidden OR not_a_face) AND (listed OR identities.name IS NOT NULL)"""


class Who(NamedTuple):
    """The subjects who share a row. What the report is not grouped by is None."""

    values: tuple[str | None, ...]
    """Of the attributes, by their `plain_name`."""
    identity: str | None = None
    person: str | None = None
    name: str | None = None


@dataclass(eq=False, slots=True)
class Subject:
    """An identity, or a person who has none yet."""

    identity: str | None
    name: str
    attributes: dict[str, str]
    who: Who
    people: dict[int, str] = field(default_factory=dict)
    """The ids, by key, of those of its people who have been met."""


class Subjects:
    """It looks people up as they are met, so it holds only those of one channel and range."""

    def __init__(self, network: Network, question: Question) -> None:
        self._network, self._question = network, question
        self._grouped_keys = list(map(plain_name, question.query.grouped_attributes))
        self._met: set[int] = set()
        self._of_identity: dict[str, Subject | None] = {}
        self.of_person: dict[int, Subject] = {}
        """Only of those who count."""

    def meet(self, people: Iterable[int]) -> None:
        new = set(people) - self._met
        self._met |= new
        if self._question.people is not None:
            new &= self._question.people
        for key, person, identity, name, slot, own_name in self._network.rows(_PEOPLE, keys=new) if new else ():
            if identity and identity not in self._of_identity:
                name = name or label_of_identity(identity)
                self._of_identity[identity] = self._subject(identity, None, name, attributes_in(slot))
            if subject := self._of_identity[identity] if identity else self._alone(key, person, own_name):
                subject.people[key] = person
                self.of_person[key] = subject

    def _alone(self, key: int, person: str, name: str | None) -> Subject | None:
        cast = self._network.casts[cast_of(key)].name
        label = label_of(person) if len(self._network.casts) == 1 else f"{label_of(person)} ({cast})"
        return self._subject(None, f"{cast}/{person}", name or label, {})

    def _subject(
        self, identity: str | None, person: str | None, name: str, attributes: dict[str, str]
    ) -> Subject | None:
        """None if the question is not about people with such attributes."""
        plain = {plain_name(key): plain_name(value) for key, value in attributes.items()}
        if any(plain.get(key) not in values for key, values in self._question.wanted_values.items()):
            return None
        values = tuple(map(plain.get, self._grouped_keys))
        who = Who(values, identity, person, name) if "person" in self._question.query.by else Who(values)
        return Subject(identity, name, attributes, who)
