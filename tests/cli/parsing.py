"""Reads a command line as `castline` would, without running it."""

import os
from unittest.mock import patch

from typer.main import get_command

from castline.cli.main import app

CASTLINE = get_command(app)


def command_of(arguments):
    """The subcommand that the first words name, and the other words."""
    command, rest = CASTLINE, list(arguments)
    while rest and rest[0] in getattr(command, "commands", ()):
        command = command.commands[rest.pop(0)]
    return command, rest


def parse(arguments, environment=()):
    """Returns the subcommand."""
    command, rest = command_of(arguments)
    assert not hasattr(command, "commands"), f"there is no such command: {arguments}"
    with patch.dict(os.environ, environment):
        command.make_context(command.name, rest)
    return command
