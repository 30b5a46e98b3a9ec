from tests.transport.conftest import embedded, on_kafka

__all__ = ["embedded", "on_kafka"]
