from contextlib import ExitStack, closing

import pytest

from tests.manual.terminal import Terminal


@pytest.fixture
def open_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as opened:
        yield lambda stand_ins, **variables: opened.enter_context(closing(Terminal(stand_ins, **variables)))
