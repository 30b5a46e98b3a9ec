"""Asks less and less often for what keeps failing."""

MAX_DOUBLINGS = 7


class BackOff:
    """After one failure it sits out no turn, then 1, 3, 7 and so on, up to 127."""

    def __init__(self) -> None:
        self.failures = 0
        self._turns = 0

    def fail(self) -> None:
        self._turns = 2 ** min(MAX_DOUBLINGS, self.failures) - 1
        self.failures += 1

    def succeed(self) -> None:
        self.failures = self._turns = 0

    def sits_out(self) -> bool:
        """Call it once a turn."""
        resting, self._turns = self._turns > 0, max(0, self._turns - 1)
        return resting
