"""Reads the names that the picture prints, and ties each to its face."""
