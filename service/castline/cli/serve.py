"""`castline serve`: the clusterer, the archiver, the directory and the gateway, for shots that others send."""

from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.errors import CastlineError
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


class Role(StrEnum):
    ALL = "all"
    CLUSTERER = "clusterer"
    ARCHIVER = "archiver"
    DIRECTORY = "directory"
    GATEWAY = "gateway"


@with_kafka
def serve(
    kafka: "Connection | None",
    data: options.Data = None,
    role: Annotated[
        Role, typer.Option(envvar="CASTLINE_ROLE", case_sensitive=False, help="On Kafka, each role can run alone.")
    ] = Role.ALL,
    member: Annotated[
        str | None,
        typer.Option(envvar="CASTLINE_MEMBER", metavar="NAME", help="A fixed name in the group of clusterers."),
    ] = None,
    replica: Annotated[int, typer.Option(envvar="CASTLINE_REPLICA", min=0, help="Which archiver this is, from 0.")] = 0,
    replicas: Annotated[
        int, typer.Option(envvar="CASTLINE_REPLICAS", min=1, help="How many archivers share the partitions.")
    ] = 1,
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    tokens: options.Tokens = None,
    webhooks: options.WebhooksFile = None,
    accept_names: options.AcceptNames = None,
    models: options.Models = None,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
    database: options.Database = None,
    media: options.Media = None,
    face_days: options.FaceDays = None,
    record_days: options.RecordDays = None,
    log_days: options.LogDays = None,
) -> None:
    """Take shots from Kafka or over HTTP, and serve the cast."""
    from castline.runtime import roles
    from castline.runtime.logs import log_as_json
    from castline.runtime.running import Door, run_until_stopped
    from castline.transport.kafka import Member

    settings, photos = Settings(strictness=strictness, retention_days=retention_days), options.photo_reader(models)
    keeping = options.keeping(database, media, retention_days, face_days, record_days, log_days)
    receivers = options.webhooks(webhooks)
    log_as_json()
    if kafka:
        one_transport(kafka, data)
    elif role is not Role.ALL and (data or role is not Role.DIRECTORY):
        raise CastlineError(f"the {role} can run alone only on Kafka; give --kafka HOST:PORT, or leave out --role")
    if role is Role.DIRECTORY:
        run_until_stopped(roles.directory(keeping, receivers, host, port))
    elif not kafka:
        door = Door(host, port, tokens)
        run_until_stopped(roles.embedded(data, settings, keeping, door, photos, receivers, accept_names))
    elif role is Role.CLUSTERER:
        run_until_stopped(roles.clusterer(kafka, member, settings, host, port))
    elif role is Role.ARCHIVER:
        run_until_stopped(roles.archiver(kafka, keeping, replica, replicas, host, port))
    else:
        clusterer = partial(Member, settings=settings, name=member) if role is Role.ALL else None
        door = Door(host, port, tokens)
        run_until_stopped(roles.gateway(kafka, keeping, door, photos, receivers, clusterer, accept_names))
