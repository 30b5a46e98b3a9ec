"""`castline identities`: who is who across casts, as CSV."""

import csv
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from castline.cli import gateways, options
from castline.cli.outputs import warn
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.messages.identities import Identity

_EVERYONE: dict[str, Any] = {"unlisted": True, "order": "name"}


def identities(url: gateways.Url = None, data: options.StoredData = None, database: options.Database = None) -> None:
    """Print a CSV row for each person of each identity. Someone who has not aired has a row with no cast."""
    if gateways.is_remote(url, data, database):
        with gateways.connected(url) as client:
            _print(client.directory().identities(**_EVERYONE))
    else:
        _print(list(_stored(data, database)))


def _stored(data: Path | None, database: str | None) -> Iterator["Identity"]:
    from castline.archive.directory import adoption, inbox
    from castline.archive.queries import identities as queries
    from castline.messages.identities import IdentitySelection
    from castline.runtime.keeping import Keeping
    from castline.runtime.local import stored_archive

    with stored_archive(data, None, Keeping(database=database)) as archive, archive.network() as network:
        if network.casts and adoption.place(network.session) != adoption.DONE:
            raise CastlineError(f"{data or 'the database'}: no directory has read it yet; run `castline serve` on it")
        if inbox.waiting(network.session, 1):
            warn("The directory has not read everything yet, so some links may be missing.")
        yield from queries.described(network, queries.ranked(network, IdentitySelection(**_EVERYONE))).values()


def _print(found: Iterable["Identity"]) -> None:
    from castline.messages import spreadsheet_text

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["identity", "name", "cast", "person"])
    for identity in found:
        for place in sorted((each.cast, each.person.id) for each in identity.people) or [("", "")]:
            writer.writerow(map(spreadsheet_text, (identity.id, identity.name or "", *place)))
