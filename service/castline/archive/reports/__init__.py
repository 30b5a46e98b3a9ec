"""The airtime report. docs/reference/reports.md defines what it counts.

A `Question` is a query checked against the archive. For each channel, `stretches` cuts the range into the time that
counts for each programme, hour and day, `subjects` says whose airtime each person's is, and `tally` adds it up.
"""

from castline.archive.reports.appearances import counted, counted_page
from castline.archive.reports.choices import choices
from castline.archive.reports.table import report

__all__ = ["choices", "counted", "counted_page", "report"]
