from tests.cli.test_watch import anchor, index
from tests.transport.conftest import on_kafka

__all__ = ["anchor", "index", "on_kafka"]
