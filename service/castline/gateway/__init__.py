"""The gateway: the HTTP API, the live feed and the page, which read the archive and keep no state of their own."""

from castline.errors import InvalidError, NotFoundError
from castline.gateway.tokens import Tokens
from castline.gateway.web.app import create_app
from castline.gateway.web.desk import CatchUp
from castline.gateway.web.embedder import PhotoReader
from castline.gateway.web.guard import is_loopback
from castline.gateway.web.intake import Intake
from castline.gateway.web.operations import Probed, probe_app
from castline.gateway.web.server import serving
from castline.messages.api import Cast, People, Person, Stream

__all__ = [
    "Cast",
    "CatchUp",
    "Intake",
    "InvalidError",
    "NotFoundError",
    "People",
    "Person",
    "PhotoReader",
    "Probed",
    "Stream",
    "Tokens",
    "create_app",
    "is_loopback",
    "probe_app",
    "serving",
]
