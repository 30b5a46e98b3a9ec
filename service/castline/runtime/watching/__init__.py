"""Runs the worker over a list of sources that may change: feeds, files and folders."""
