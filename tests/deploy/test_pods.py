"""The three roles, run as their pods would run them, against their probes and against the queries on their metrics."""

import re
from collections import defaultdict
from itertools import islice

import pytest
from prometheus_client.parser import text_string_to_metric_families

from castline.simulator import Broadcast
from tests.cli.command import eventually, fetch, lines_of
from tests.deploy.files import containers, queries, workloads
from tests.deploy.pods import as_editor, running_pods
from tests.transport.sites import metric, status_of
from tests.vision.clips import scenery, write
from tests.vision.servers import free_port
from tests.watching.lists import tables
from tests.webhooks.receivers import Receiver

ADDED_BY_PROMETHEUS = {"job", "instance", "role", "namespace"}


def served_labels(processes):
    """The label names of every series that any role serves, by metric."""
    labels = defaultdict(set, up=set())
    for process in processes:
        for family in text_string_to_metric_families(fetch(f"{process.url}/metrics").decode()):
            for sample in family.samples:
                labels[sample.name] |= sample.labels.keys()
    return labels


def unknown_names(query, template, served):
    metrics = set(re.findall(r'(?<!")\b(?:castline_\w+|process_\w+|up)\b', query)) or {"any metric"}
    labels = {*re.findall(r'(\w+)(?:=|!=|=~|!~)"', query), *re.findall(r"{{(?: \$labels\.)?(\w+)", template)}
    for group in re.findall(r"\b(?:by|without|on|ignoring) \((.*?)\)", query):
        labels |= set(re.findall(r"\w+", group))
    known = ADDED_BY_PROMETHEUS.union(*(served.get(name, ()) for name in metrics))
    return (metrics - served.keys()) | (labels - known)


@pytest.mark.parametrize(
    ("query", "template", "unknown"),
    [
        ('sum by (state) (castline_partitions{job="castline"})', "{{state}}", set()),
        ("rate(castline_partition[1m])", "", {"castline_partition"}),
        ('castline_partitions{status="failed"}', "", {"status"}),
        ("sum by (state, cast) (castline_partitions)", "{{ $labels.stream }}", {"cast", "stream"}),
    ],
)
def test_a_wrong_name_in_a_query_would_be_noticed(query, template, unknown):
    assert unknown_names(query, template, {"castline_partitions": {"state"}}) == unknown


def test_the_pods_pass_their_probes_and_serve_what_the_queries_ask_for(tmp_path, shared):
    clip = write(tmp_path / "clip.mp4", scenery(25))
    sources = tables(clip=clip, dead=f"tcp://127.0.0.1:{free_port()}")
    with Receiver() as desk, running_pods(tmp_path, sources, shared / "models", webhooks=desk.table()) as pods:
        for role, workload in workloads("base").items():
            main = containers(workload)[-1]
            for probe in "startupProbe", "readinessProbe", "livenessProbe":
                url = pods[role].url + main[probe]["httpGet"]["path"]
                eventually(lambda url=url: status_of(url) == 200)
        assert metric(pods["gateway"], "castline_archive_fold_seconds_count") > 0  # So the alerts want no archiver.

        shots = lines_of(islice(Broadcast("news", seed=1), 5)).encode()
        assert fetch(as_editor(f"{pods['gateway'].url}/v1/shots", tmp_path), shots)["accepted"] == 5
        for stream in "clip", "news":
            eventually(lambda s=stream: metric(pods["gateway"], "castline_stream_last_shot_age_seconds", stream=s))
        eventually(lambda: "castline_consumer_lag_messages" in served_labels([pods["clusterer"]]))

        served = served_labels(pods.values())
        assert {query: names for query, shown in queries() if (names := unknown_names(query, shown, served))} == {}
        for process in pods.values():
            process.stop()
