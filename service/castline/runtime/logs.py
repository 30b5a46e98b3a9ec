"""The services' log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter

REPEAT_SECONDS = 30


class _OnceInAWhile(logging.Filter):
    """While a broker is away, aiokafka says so ten times a second for each client."""

    def __init__(self) -> None:
        super().__init__()
        self._said_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "asyncio" and record.exc_info and record.exc_info[0].__module__ == "aiokafka.errors":
            return False  # A failed client leaves copies of its error behind, which Castline has reported.
        if not record.name.startswith("aiokafka"):
            return True
        if record.getMessage().endswith("GroupCoordinatorNotAvailableError"):
            return False  # A new cluster answers so until it has made its own topics.
        line = record.pathname, record.lineno
        if is_due := record.created - self._said_at.get(line, 0) > REPEAT_SECONDS:
            self._said_at[line] = record.created
        return is_due


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_OnceInAWhile())
    renamed = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=renamed, timestamp="time"))
    # The libraries stay at warnings: below that, aiokafka logs the messages themselves, faces included.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("castline").setLevel(logging.INFO)
    logging.captureWarnings(True)
