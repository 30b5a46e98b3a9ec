import json
from itertools import islice

import pytest
from jsonschema import Draft202012Validator

from castline.cast import Engine
from castline.errors import MessageError
from castline.messages import parse_shot
from castline.messages.schemas import schemas
from castline.simulator import Broadcast
from tests.shared import ROOT

PUBLISHED = {path.name: path.read_text() for path in (ROOT / "docs" / "schemas").iterdir()}
SHOTS = list(islice(Broadcast("news", seed=1, dimension=16), 20))


def validator(name):
    return Draft202012Validator(json.loads(PUBLISHED[name]))


def test_the_published_schemas_are_current():
    assert schemas() == PUBLISHED, "run: python -m castline.messages.schemas docs/schemas"


def test_real_messages_fit_them():
    engine, shots, updates = Engine("news"), validator("shot.json"), validator("update.json")
    for shot in SHOTS:
        shots.validate(json.loads(shot.to_json()))
        for update in engine.handle(shot):
            updates.validate(json.loads(update.to_json()))


@pytest.mark.parametrize("fault", [{"v": 2}, {"start": "1"}, {"id": ""}, {"tracks": [{}]}, {"must_link": [["t1"]]}])
def test_the_schema_refuses_what_castline_refuses(fault):
    message = json.loads(SHOTS[0].to_json()) | fault
    assert not validator("shot.json").is_valid(message)
    with pytest.raises(MessageError):
        parse_shot(json.dumps(message))
