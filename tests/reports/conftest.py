from tests.gateway.conftest import client, intake

__all__ = ["client", "intake"]
