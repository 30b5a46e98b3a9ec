"""The read model: every cast's public state, folded from its updates."""

from castline.gateway.view.backlog import Backlog, Cursor
from castline.gateway.view.view import View

__all__ = ["Backlog", "Cursor", "View"]
