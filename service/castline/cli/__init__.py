"""Argument parsing and wiring. Nothing imports this package."""
