"""Producers in other languages, with their clients' default partitioners."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from castline.messages import Rename, Shot, Track
from tests.cast.studio import Studio
from tests.cli.command import eventually, fetch
from tests.shared import ROOT
from tests.transport.broker import java, needs_apache
from tests.transport.channels import CASTS
from tests.transport.sites import unbroken

PRODUCERS = Path(__file__).with_name("producers")


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(java(PRODUCERS / "Producer.java"), id="java", marks=needs_apache),
        pytest.param([sys.executable, PRODUCERS / "producer.py"], id="librdkafka"),
    ],
)
def test_a_producer_that_knows_only_the_schemas_gets_the_same_cast(on_kafka, tmp_path, command):
    studio, people = Studio(), ["ada", "bo", "cy"] * 8
    faces = [(cast, 2 * n, 2 * n + 2, *studio.face(name).tolist()) for n, name in enumerate(people) for cast in CASTS]
    (tmp_path / "faces.csv").write_text("".join(",".join(map(str, face)) + "\n" for face in faces))
    subprocess.run([*command, on_kafka.connection.hosts, on_kafka.topics["shots"], tmp_path / "faces.csv"], check=True)

    schemas = {kind: json.loads((ROOT / f"docs/schemas/{kind}.json").read_text()) for kind in ("shot", "correction")}
    for message in (json.loads(record.value) for record in on_kafka.read("shots")):
        jsonschema.Draft202012Validator(schemas[message.get("type", "shot")]).validate(message)

    def shot(number, cast, start, end, *embedding):
        track = Track(id=f"t{number}", start=start, end=end, embedding=embedding)
        return Shot(stream=cast, id=f"s{number}", start=start, end=end, model="theirs", tracks=[track])

    naming = Rename(cast="news", id="c1", by="desk", at=0, person="p1", name="Zoë")
    process = on_kafka.serve()
    on_kafka.must_come_to(unbroken([*(shot(number, *face) for number, face in enumerate(faces)), naming]))

    def names():
        return [person["name"] for person in fetch(f"{process.url}/v1/casts/news/people")["people"]]

    eventually(lambda: len(fetch(f"{process.url}/v1/casts")["casts"]) == 4 and names() == ["Zoë", None, None])
