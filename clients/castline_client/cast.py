"""One cast of a gateway."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from castline.messages import Update
from castline.messages.api import (
    MAX_PAGE,
    Appearance,
    Appearances,
    Duplicate,
    Duplicates,
    Match,
    Matches,
    People,
    Person,
    Report,
    Selection,
    Suggestion,
    Suggestions,
    Trail,
    TrailEntry,
)
from castline_client import feed
from castline_client.expecting import Seen, expecting
from castline_client.faces import Face, given
from castline_client.http import ApiError, Http

M = TypeVar("M", bound=BaseModel)

LEAST_PAUSE_SECONDS = 0.2


class CastClient:
    """A `query` is the route's own parameters, such as `start`, `end`, `stream`, `min_confidence` or `q`."""

    def __init__(self, http: Http, name: str, by: str | None) -> None:
        self._http, self._path, self._by = http, f"/v1/casts/{quote(name, safe='')}", by

    def people(self, **query: Any) -> People:
        """All pages in one, as of the first page's `seq`."""
        if unknown := query.keys() - Selection.model_fields.keys():
            raise TypeError(f"there is no filter {min(unknown)!r}; choose from {', '.join(Selection.model_fields)}")
        page = first = self._get(People, "people", limit=MAX_PAGE, **query)
        people = {person.id: person for person in page.people}
        while page.next_offset is not None:
            page = self._get(People, "people", limit=MAX_PAGE, offset=page.next_offset, **query)
            people |= {person.id: person for person in page.people}
        return first.model_copy(update={"people": list(people.values()), "next_offset": None})

    def person(self, person: str) -> Person:
        return self._get(Person, f"people/{quote(person, safe='')}")

    def appearances(self, person: str, **query: Any) -> list[Appearance]:
        return self._get(Appearances, f"people/{quote(person, safe='')}/appearances", **query).appearances

    def suggestions(self) -> list[Suggestion]:
        return self._get(Suggestions, "suggestions").suggestions

    def duplicates(self) -> list[Duplicate]:
        return self._get(Duplicates, "duplicates").duplicates

    def trail(self, **query: Any) -> list[TrailEntry]:
        return self._get(Trail, "corrections", **query).corrections

    def report(self, **query: Any) -> Report:
        return self._get(Report, "report", **query)

    def report_csv(self, **query: Any) -> str:
        return self._http.get(f"{self._path}/report.csv", **query).text

    def captions(self, **query: Any) -> str:
        return self._http.get(f"{self._path}/captions.vtt", **query).text

    def search(self, face: Face, limit: int = 10) -> list[Match]:
        response = self._http.request("POST", f"{self._path}/search", json=given(face) | {"limit": limit})
        return Matches.model_validate_json(response.content).matches

    def updates(self, after: People | None = None) -> Iterator[Update]:
        """Every update since that snapshot, or from now, with no gap. If there would be one, it raises `resync`."""
        after = after or self._get(People, "people", limit=1)
        return filter(None, feed.updates(self._http, self._path, after.epoch, after.seq))

    def follow(self, **query: Any) -> Iterator[People]:
        """The people now, and again whenever they have changed. It waits out restarts, and for the cast to begin."""
        shown = None
        while True:
            try:
                people = self.people(**query)
                if shown is None or people.people != shown.people:
                    yield (shown := people)
                time.sleep(LEAST_PAUSE_SECONDS)
                next(feed.updates(self._http, self._path, people.epoch, people.seq))
            except ApiError as error:
                if error.code not in (*feed.PASSING, "resync"):
                    raise
                time.sleep(feed.RETRY_SECONDS)

    def name(self, person: str, name: str | None, *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="name", person=person, name=name)

    def reject_name(self, person: str, name: str, *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="reject_name", person=person, name=name)

    def merge(self, person: str, into: str, *, force: bool = False, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="merge", person=person, into=into, force=force)

    def distinct(self, person: str, other: str, *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="distinct", person=person, other=other)

    def split(self, person: str, appearances: Sequence[str], *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="split", person=person, appearances=appearances)

    def not_this_person(
        self, person: str, appearances: Sequence[str], *, to: str | None = None, expect: Seen = ()
    ) -> TrailEntry:
        """Without `to`, each appearance goes to whoever else it fits, or to someone new."""
        chosen = {"to": to} if to else {}
        return self._correct(expect, action="not_this_person", person=person, appearances=appearances, **chosen)

    def not_a_face(
        self, person: str, appearances: Sequence[str] | None = None, *, not_a_face: bool = True, expect: Seen = ()
    ) -> TrailEntry:
        """Without `appearances`, the whole person. `not_a_face=False` makes them a face again."""
        back = {} if not_a_face else {"not_a_face": False}
        return self._correct(expect, action="not_a_face", person=person, appearances=appearances, **back)

    def hide(self, person: str, *, hidden: bool = True, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="hide", person=person, hidden=hidden)

    def watch(self, person: str, *, watched: bool = True, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="watch", person=person, watched=watched)

    def erase(self, person: str, *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="erase", person=person)

    def undo(self, correction: str, *, expect: Seen = ()) -> TrailEntry:
        return self._correct(expect, action="undo", correction=correction)

    def enrol(
        self,
        name: str,
        faces: Sequence[Face],
        model: str | None = None,
        *,
        force: bool = False,
        person: str | None = None,
    ) -> TrailEntry:
        """If the face and the name plainly disagree, the error's code is `confirm`: give `force` or `person`."""
        answers = {key: value for key, value in {"force": force, "person": person}.items() if value}
        return self._post("watchlist", name=name, faces=list(map(given, faces)), model=model, **answers)

    def _get(self, answer: type[M], route: str, **query: Any) -> M:
        return answer.model_validate_json(self._http.get(f"{self._path}/{route}", **query).content)

    def _correct(self, seen: Seen, **request: Any) -> TrailEntry:
        return self._post("corrections", **request, **expecting(seen))

    def _post(self, route: str, **request: Any) -> TrailEntry:
        return TrailEntry.model_validate_json(self._http.correct(f"{self._path}/{route}", request | {"by": self._by}))
