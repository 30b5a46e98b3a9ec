"""Judgements: each function reads the cast, or arrays taken from it, and changes nothing."""
