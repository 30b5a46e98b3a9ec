"""Where the guessing of names was first released."""

from castline.archive.naming import CONFIDENT, Caption, Guess, guess_names

__all__ = ["CONFIDENT", "Caption", "Guess", "guess_names"]
