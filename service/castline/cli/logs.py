"""The services' log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter


def log_as_json() -> None:
    handler = logging.StreamHandler()
    renamed = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=renamed, timestamp="time"))
    # The libraries stay at warnings: below that, aiokafka logs the messages themselves, faces included.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("castline").setLevel(logging.INFO)
    logging.captureWarnings(True)
