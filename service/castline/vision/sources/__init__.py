"""Files and live feeds, as decoded frames."""
