"""The directory's part of the archive: the letters that wait for it, its records, and what the gateway reads."""
