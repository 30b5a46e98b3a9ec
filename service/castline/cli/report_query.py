"""Turns what people type for `castline report` into the names and ids that a query takes."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from castline.cli.report_sources import Source
from castline.errors import CastlineError
from castline.messages.airtime import BY_ATTRIBUTE, GROUPINGS
from castline.messages.text import plain_name, searchable

M = TypeVar("M", bound=BaseModel)

MAX_OFFERED = 10


def checked(model: type[M], **fields: Any) -> M:
    try:
        return model(**fields)
    except ValidationError as error:
        fault = error.errors()[0]
        options = f"--{fault['loc'][0]}".replace("_", "-") if fault["loc"] else "--start or --end"
        raise CastlineError(f"{fault['msg'].removeprefix('Value error, ')}; correct {options}") from None


def groupings(source: Source, typed: Sequence[str]) -> Iterator[str]:
    """`party` stands for `attribute:party`, unless a grouping is called so."""
    for word in filter(None, (part.strip() for each in typed for part in each.split(","))):
        if word.lower() in GROUPINGS or word.lower().startswith(BY_ATTRIBUTE):
            yield word
        elif plain_name(word) in map(plain_name, keys := source.choices().attributes):
            yield BY_ATTRIBUTE + word
        else:
            known = ", ".join([*GROUPINGS, *(f"{BY_ATTRIBUTE}{key}" for key in list(keys)[:MAX_OFFERED])])
            raise CastlineError(f"--by: {word!r} is no grouping, and nobody has such an attribute; choose from {known}")


def people(source: Source, cast: str | None, typed: Sequence[str]) -> dict[str, list[str]]:
    """A query's `identity` and `person`, from names, identities' ids, `CAST/p5`, or `p5` of the command's cast."""
    identities, persons = [], []
    for text in typed:
        similar = source.identities(text[:200])
        exact = [each.id for each in similar if text == each.id or plain_name(text) == plain_name(each.label)]
        if found := exact or [each.id for each in similar if searchable(text) == searchable(each.label)]:
            identities += found
        elif re.fullmatch(r"(.+/)?p\d+", text) and ("/" in text or cast):
            persons.append(text if "/" in text else f"{cast}/{text}")
        else:
            names = ", ".join(repr(each.label) for each in similar[:MAX_OFFERED])
            remedy = f"choose from {names}" if names else "give a name or an id that `castline identities` lists"
            raise CastlineError(f"--person: nobody is called {text!r}; {remedy}")
    return {"identity": identities, "person": persons}
