"""Each role as a running process: its parts, their supervision, its share of the work and its probes."""
