"""The errors that Castline shows to its users."""


class CastlineError(Exception):
    """A problem that the user can mend. Its text names the place, the cause and the remedy."""


class MessageError(CastlineError):
    """One message cannot be accepted. Nothing has changed, and the stream goes on."""


class NotFoundError(CastlineError):
    """No such cast, person or thumbnail is known."""


class InvalidError(CastlineError):
    """The request cannot be met as it stands."""


class AwayError(CastlineError):
    """A store cannot be used for now. Trying the same again is safe."""


class FullError(AwayError):
    """A store's disk has no room."""
