"""Gives an archive its identities and its schedule, as the directory and an analyst would."""

import uuid
from urllib.parse import parse_qs

from castline.archive import reports
from castline.archive.directory.projection import project
from castline.directory import Changes, Identity, Member
from castline.messages import letters
from castline.messages.airtime import AirtimeQuery
from castline.messages.schedule import Change, Listing


def link(archive, identity, people, name=None, **attributes):
    """Each of the people is `CAST/ID`."""
    members = {
        each: Member(each, identity, "test", None, cast=cast, life=1, person=person)
        for each in people
        for cast, person in [each.split("/")]
    }
    with archive.writing() as session:
        project(session, Changes({}, set(), members, {identity: Identity(identity, name=name, attributes=attributes)}))


def schedule(archive, channel, kind, airings):
    """They take the place of all that the channel has of that kind. Times are seconds."""
    listing = Listing(channel, kind, [(0, 4 * 10**12)], [(1000 * a, 1000 * b, title) for a, b, title in airings])
    archive.apply([], letters=list(map(letters.of_schedule, Change([listing]).pieces(uuid.uuid4().hex))))


def report(archive, **asked):
    with archive.network() as network:
        return reports.report(network, AirtimeQuery(**asked))


def query_behind(row):
    is_list = {name: isinstance(field.default, list) for name, field in AirtimeQuery.model_fields.items()}
    return AirtimeQuery(**{name: each if is_list[name] else each[0] for name, each in parse_qs(row.behind).items()})
