"""The types that the page's JavaScript is checked against are those of the API."""

import re

from castline.archive import Archive
from castline.gateway import create_app
from tests.gateway.parts import MemoryIntake
from tests.shared import ROOT


def test_every_field_that_the_page_expects_is_in_the_api():
    schemas = create_app(Archive(), MemoryIntake()).openapi()["components"]["schemas"]
    declared = (ROOT / "clients/castline_dashboard/static/models.d.ts").read_text()
    fields = [
        (model, field)
        for model, body in re.findall(r"^export interface (\w+) {(.*?)^}", declared, re.MULTILINE | re.DOTALL)
        for field in re.findall(r"^  (\w+):", body, re.MULTILINE)
    ]
    assert ("Alert", "late") in fields
    assert [(model, field) for model, field in fields if field not in schemas[model]["properties"]] == []
