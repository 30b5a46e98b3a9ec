"""The errors that Castline shows to its users."""


class CastlineError(Exception):
    """A problem that the user can mend. Its text names the place, the cause and the remedy."""


class MessageError(CastlineError):
    """One message cannot be accepted. Nothing has changed, and the stream goes on."""
