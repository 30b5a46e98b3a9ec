"""The messages' JSON Schemas. `python -m castline.messages.schemas docs/schemas` writes the published ones."""

import json
import sys
from pathlib import Path

from castline.messages.corrections import CORRECTION
from castline.messages.shots import Shot
from castline.messages.updates import UPDATE

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schemas() -> dict[str, str]:
    """The text of each schema, by file name."""
    models = {
        "shot": Shot.model_json_schema(),
        "correction": CORRECTION.json_schema(),
        "update": UPDATE.json_schema(mode="serialization"),
    }
    return {f"{name}.json": json.dumps({"$schema": DIALECT} | model, indent=2) + "\n" for name, model in models.items()}


if __name__ == "__main__":
    for file, text in schemas().items():
        (Path(sys.argv[1]) / file).write_text(text)
