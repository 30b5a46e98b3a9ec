"""The directory: one identity for each human, across casts. It is a pure state machine, like a cast's engine."""

from castline.directory.directory import Directory
from castline.directory.linking import Candidate
from castline.directory.outcome import Outcome
from castline.directory.records import Identity, Member
from castline.directory.state import Changes

__all__ = ["Candidate", "Changes", "Directory", "Identity", "Member", "Outcome"]
