import ast

import pytest

from tests.shared import ROOT

BASE = {"errors", "messages", "settings"}
MAY_IMPORT = {
    "clustering": set(),
    "messages": {"errors"},
    "cast": BASE | {"clustering"},
    "vision": {"errors", "messages"},
    "simulator": {"errors", "messages"},
    "gateway": BASE,
    "transport": BASE | {"cast", "clusterer", "metrics"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    files = list((ROOT / "service" / "castline" / layer).rglob("*.py"))
    imports = [node for file in files for node in ast.walk(ast.parse(file.read_text())) if type(node) is ast.ImportFrom]
    used = {node.module.split(".")[1] for node in imports if node.module.startswith("castline.")}
    assert files
    assert used - {layer} <= MAY_IMPORT[layer]
