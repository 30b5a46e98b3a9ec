"""Sends shots and a correction with librdkafka, knowing only docs/schemas. It takes the arguments of Producer.java."""

import csv
import json
import sys
from pathlib import Path

from confluent_kafka import Producer

hosts, topic, faces = sys.argv[1:]
producer = Producer({"bootstrap.servers": hosts, "enable.idempotence": True})
for number, (cast, start, end, *embedding) in enumerate(csv.reader(Path(faces).read_text().splitlines())):
    span = {"start": float(start), "end": float(end)}
    track = {"id": f"t{number}", "embedding": list(map(float, embedding)), **span}
    shot = {"stream": cast, "id": f"s{number}", "model": "theirs", "tracks": [track], **span}
    producer.produce(topic, json.dumps(shot), cast)
naming = {"cast": "news", "id": "c1", "by": "desk", "at": 0, "person": "p1", "name": "Zoë"}
producer.produce(topic, json.dumps({"type": "correction", "action": "name", **naming}), "news")
sys.exit(producer.flush(60))
