"""Writes sources files for the tests."""

import json


def tables(**sources):
    """Each source is its URL or path, or a dict of its settings."""
    text = ""
    for name, settings in sources.items():
        settings = {"name": name} | (settings if isinstance(settings, dict) else {"url": settings})
        text += "[[source]]\n" + "".join(
            f"{key} = {json.dumps(value, default=str)}\n" for key, value in settings.items()
        )
    return text
