"""The clusterer's metrics, on any transport. No label holds text from a message."""

from prometheus_client import Counter, Gauge, Histogram

_QUICK = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5
_SLOW = 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300

SHOTS = Counter("castline_shots", "Shots committed, repeats left out.")
TRACKS = Counter("castline_tracks", "Tracks committed.")
RELABELS = Counter("castline_relabels", "Tracks that were moved after their first answer.")
DEAD_LETTERS = Counter("castline_dead_letters", "Messages that were not taken.", ["reason"])
LOST = Counter("castline_lost_messages", "Messages that Kafka had taken, and no longer had when they were due.")
COMMIT_FAILURES = Counter("castline_commit_failures", "Batches that could not be committed.")

PEOPLE = Gauge("castline_people", "People in this process's casts, listed or not.")
CASTS = Gauge("castline_casts", "Casts in this process.")
LAG = Gauge("castline_consumer_lag_messages", "Messages that wait in a partition.", ["partition"])
PARTITIONS = Gauge("castline_partitions", "This process's partitions, by state.", ["state"])

LATENCY = Histogram("castline_shot_latency_seconds", "From a shot's sending to its updates' commit.", buckets=_SLOW)
REPARTITION = Histogram("castline_repartition_seconds", "Time for a shot that re-partitions.", buckets=_QUICK)
COMMIT = Histogram("castline_commit_seconds", "Time to commit a batch.", buckets=_QUICK)
RESTORE = Histogram("castline_restore_seconds", "Time to restore a partition.", buckets=_SLOW)

# A series that first appears at 1 shows no increase, and would raise no alert.
for _reason in "invalid", "too_large", "refused":
    DEAD_LETTERS.labels(_reason)
