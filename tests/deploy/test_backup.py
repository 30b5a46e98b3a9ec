import asyncio
from contextlib import closing
from itertools import islice

from castline.simulator import Broadcast
from tests.cli.command import eventually, fetch
from tests.transport.sites import KafkaSite, unbroken


async def load(site, topic, records):
    async with site.connection.producer() as producer:
        sent = [await producer.send(site.topics[topic], r.value, r.key, r.partition, r.timestamp) for r in records]
        await asyncio.gather(*sent)


def test_the_runbooks_backup_brings_a_cast_back_as_it_was(tmp_path, hosts):
    shots = list(islice(Broadcast("news", seed=1), 60))
    saved, whole = unbroken(shots[:40]), unbroken(shots)
    with (
        closing(KafkaSite(tmp_path, hosts, partitions=2)) as old,
        closing(KafkaSite(tmp_path, hosts, partitions=2)) as new,
    ):
        old.send(shots[:40])
        clusterer = old.serve("--role", "clusterer")
        old.must_come_to(saved)
        clusterer.stop()
        for topic in "state", "history", "faces":
            asyncio.run(load(new, topic, old.read(topic)))

        service = new.serve()
        people = fetch(f"{service.url}/v1/casts/news/people")
        assert people["seq"] == len(saved["news"])
        assert eventually(lambda: fetch(f"{service.url}/v1/casts/news/people")["people"][0]["thumbnail"])
        new.send(shots[40:])
        new.must_come_to({"news": whole["news"][len(saved["news"]) :]})
