"""The options that say how to reach Kafka, which several commands share."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.transport.kafka import Connection

PASSWORD = "CASTLINE_KAFKA_PASSWORD"
"""No option takes it, since anyone on the machine can read a command line."""


def _option(name: str, text: str, metavar: str | None = None) -> Any:
    variable = f"CASTLINE_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", envvar=variable, help=text, metavar=metavar, rich_help_panel="Kafka")


def _connection(
    kafka: Annotated[str | None, _option("kafka", "The brokers, as HOST:PORT with commas between.", "HOSTS")] = None,
    topic_prefix: Annotated[str, _option("topic-prefix", "Starts every topic's and group's name.")] = "castline",
    kafka_tls: Annotated[bool, _option("kafka-tls", "Use TLS. Each of the next three implies it.")] = False,
    kafka_ca: Annotated[Path | None, _option("kafka-ca", "Trust these certificates, not the system's.", "PEM")] = None,
    kafka_cert: Annotated[Path | None, _option("kafka-cert", "The client's certificate.", "PEM")] = None,
    kafka_key: Annotated[Path | None, _option("kafka-key", "Its private key.", "PEM")] = None,
    kafka_sasl: Annotated[str | None, _option("kafka-sasl", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.", "NAME")] = None,
    kafka_user: Annotated[str | None, _option("kafka-user", f"The SASL user. Set {PASSWORD} too.", "NAME")] = None,
) -> "Connection | None":
    if kafka is None:
        return None
    from castline.transport.kafka import Connection

    return Connection(
        hosts=kafka,
        prefix=topic_prefix,
        tls=kafka_tls,
        ca=kafka_ca,
        cert=kafka_cert,
        key=kafka_key,
        sasl=kafka_sasl,
        user=kafka_user,
        password=os.environ.get(PASSWORD),
    )


def with_kafka(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the Kafka options. Its first parameter gets their `Connection`, or None without `--kafka`."""
    shared = inspect.signature(_connection).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(**options: Any) -> None:
        command(_connection(**{name: options.pop(name) for name in shared}), **options)

    del run.__wrapped__
    vars(run)["__signature__"] = inspect.Signature([*own, *shared.values()])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared.values()]}
    return run


def required(kafka: "Connection | None") -> "Connection":
    if kafka is None:
        raise CastlineError("this command needs a broker; give --kafka HOST:PORT, or set CASTLINE_KAFKA")
    return kafka


def one_transport(kafka: "Connection | None", data: Path | None) -> "Connection | Path":
    if kafka and data:
        raise CastlineError("--data and --kafka are two places to keep the same things; give only one of them")
    if store := kafka or data:
        return store
    raise CastlineError("say where the casts are kept, with --data DIR or --kafka HOST:PORT")
