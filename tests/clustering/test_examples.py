import doctest
import inspect

import pytest

from castline import clustering
from tests.shared import ROOT

FUNCTIONS = [name for name in clustering.__all__ if inspect.isfunction(getattr(clustering, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_public_function_has_an_example_that_runs(name):
    [examples] = doctest.DocTestFinder().find(getattr(clustering, name))
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > failed == 0


def test_the_manual_names_the_whole_api():
    pages = [ROOT / "docs/reference" / name for name in ("clustering.md", "groups.md")]
    manual = "".join(page.read_text() for page in pages)
    assert [name for name in clustering.__all__ if f"`{name}" not in manual] == []
