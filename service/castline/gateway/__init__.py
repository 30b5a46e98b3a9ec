"""The gateway: a read model folded from the updates, and the HTTP API, live feed and page that serve it."""

from castline.gateway.models import Cast, InvalidError, NotFoundError, People, Person, Stream
from castline.gateway.tokens import Tokens
from castline.gateway.view import View
from castline.gateway.web.app import create_app
from castline.gateway.web.corrections import CatchUp
from castline.gateway.web.guard import is_loopback
from castline.gateway.web.intake import Intake
from castline.gateway.web.operations import Probed, probe_app
from castline.gateway.web.photos import PhotoReader
from castline.gateway.web.server import serving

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
    "View",
    "create_app",
    "is_loopback",
    "probe_app",
    "serving",
]
