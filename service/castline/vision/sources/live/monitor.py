"""How a feed tells of its state."""


class Monitor:
    """Hears how a feed fares, from any of its threads. Override what you need."""

    def up(self) -> None:
        """Video is arriving."""

    def down(self, cause: str, pause: float | None) -> None:
        """It is not. The feed connects again after `pause` seconds, or with None waits on its connection."""

    def shed(self) -> None:
        """A frame was dropped undecoded, to stay live."""

    def note(self, text: str) -> None:
        """Something to tell the operator, such as which programme was taken. It may be said again."""
