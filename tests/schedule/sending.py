"""Sends schedules to an archive, by the gateway's reader and the clusterer, with no server between."""

import uuid

from castline.archive.queries import schedule, schedule_listing
from castline.archive.queries.reading import FOREVER
from castline.clusterer import Clusterer
from castline.gateway import schedules
from castline.messages import parse_message
from castline.messages.times import zone_named
from castline.settings import Settings

HEADER = "channel,start,end,title"


def letters_of(archive, content, *choices, zone=None):
    """Also returns the receipt."""
    guide = schedules.read(content if isinstance(content, bytes) else content.encode(), zone and zone_named(zone))
    with archive.network() as network:
        change, receipt = schedules.planned(guide, choices, schedule_listing.known_channels(network))
    pieces = [parse_message(piece.to_json()) for piece in change.pieces(uuid.uuid4().hex)]
    return Clusterer(Settings()).handle(pieces).letters, receipt


def send(archive, content, *choices, zone=None):
    letters, receipt = letters_of(archive, content, *choices, zone=zone)
    archive.apply([], letters=letters)
    return receipt


def table(*rows, header=HEADER):
    return "\n".join([header, *rows])


def with_kinds(*rows):
    return table(*rows, header=f"{HEADER},kind")


def programmes(archive, channel="tv"):
    """Times are in seconds."""
    with archive.network() as network:
        slots = schedule.programmes(network, channel, -FOREVER, FOREVER)
    return [(title, start / 1000, stop / 1000) for title, start, stop in slots]


def breaks(archive, channel="tv", casts=None):
    with archive.network(casts) as network:
        return [(start / 1000, stop / 1000) for start, stop in schedule.breaks(network, channel, -FOREVER, FOREVER)]
