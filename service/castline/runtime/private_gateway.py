"""The whole service over a data folder, for the length of one command, behind a gateway that only it can use."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from castline.gateway import PhotoReader, Tokens, create_app, serving
from castline.gateway.tokens import ANYONE
from castline.runtime.directory import directing
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process
from castline.runtime.webhooks import Webhooks
from castline.settings import Settings


@contextmanager
def private_gateway(
    data: Path, keeping: Keeping, photos: Callable[[], PhotoReader], webhooks: Webhooks
) -> Iterator[tuple[str, str]]:
    """Yields its URL and its token."""
    with (
        one_process(data, Settings(), keeping=keeping) as (transport, archive),
        directing(archive, webhooks) as director,
        start_blocking_portal() as portal,
    ):
        director.catch_up()
        app = create_app(archive, transport, tokens=Tokens({(token := secrets.token_hex()): ANYONE}), photos=photos)
        with portal.wrap_async_context_manager(serving(app, "127.0.0.1", 0)) as url:
            yield url, token
        director.catch_up()
