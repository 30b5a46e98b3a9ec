"""Castline clusters faces by identity while video arrives."""
