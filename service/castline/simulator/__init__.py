"""A seeded, endless broadcast of made-up people, for the demo and the load benchmarks."""

from castline.simulator.broadcast import MODEL, Broadcast, true_person

__all__ = ["MODEL", "Broadcast", "true_person"]
