from tests.directory.conftest import folder_site
from tests.transport.conftest import on_kafka

__all__ = ["folder_site", "on_kafka"]
