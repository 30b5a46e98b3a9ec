"""Turns a schedule's file, in XMLTV or CSV, into a change to the schedule."""

from castline.gateway.schedules.files import read
from castline.gateway.schedules.leftovers import leftover_notes
from castline.gateway.schedules.planning import planned

__all__ = ["leftover_notes", "planned", "read"]
