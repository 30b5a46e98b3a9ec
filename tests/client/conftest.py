from tests.transport.conftest import broker, embedded, on_kafka

__all__ = ["broker", "embedded", "on_kafka"]
