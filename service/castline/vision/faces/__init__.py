"""Finds, follows and describes the faces in examined pictures."""
