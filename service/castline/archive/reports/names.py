"""Turns the names that people type in a query into the channels and ids that they stand for."""

import re
from collections.abc import Collection

from castline.archive.queries import identities
from castline.archive.queries.network import Network
from castline.archive.reports.choices import MAX_OFFERED, NO_VIDEO, unknown
from castline.errors import InvalidError
from castline.messages.airtime import AirtimeQuery
from castline.messages.identities import IdentitySelection
from castline.messages.text import plain_name, searchable


def exact(network: Network, query: AirtimeQuery, channels: Collection[str]) -> AirtimeQuery:
    """The same query, with channels as their streams spell them, and each person as an identity or `CAST/ID`."""
    casts = {reading.name for reading in network.casts.values()}
    ids, people = list(query.identity), []
    for text in query.person:
        if text.rpartition("/")[0] in casts:
            people.append(text)
        elif found := _identities_called(network, text):
            ids += found
        elif re.fullmatch(r"p\d+", text) and len(query.cast) == 1:
            people.append(f"{query.cast[0]}/{text}")
        else:
            raise _nobody_called(network, text, casts)
    spelt = [_channel(name, channels) for name in query.channel]
    return query.model_copy(update={"channel": spelt, "identity": list(dict.fromkeys(ids)), "person": people})


def _channel(name: str, channels: Collection[str]) -> str:
    alike = [name] if name in channels else [each for each in channels if plain_name(each) == plain_name(name)]
    if len(alike) != 1:
        raise unknown("channel", name, alike or channels, NO_VIDEO)
    return alike[0]


def _identities_called(network: Network, text: str) -> list[str]:
    """Accents count only if someone's name has exactly these."""
    labels = _labels_holding(network, text)
    found = [key for key, label in labels.items() if text == key or plain_name(text) == plain_name(label)]
    return sorted(found or (key for key, label in labels.items() if searchable(text) == searchable(label)))


def _labels_holding(network: Network, text: str) -> dict[str, str]:
    return identities.labels(network, identities.ranked(network, IdentitySelection(q=text[:200], order="name")))


def _nobody_called(network: Network, text: str, casts: Collection[str]) -> InvalidError:
    if parts := re.fullmatch(r"(.+)/p\d+", text):
        return unknown("cast", parts[1], sorted(casts), NO_VIDEO)
    names = ", ".join(map(repr, sorted(_labels_holding(network, text).values())[:MAX_OFFERED]))
    remedy = f"choose from {names}" if names else "give a name, an identity's id, or a cast and an id, as in news/p5"
    return InvalidError(f"nobody is called {text[:100]!r}; {remedy}")
