"""Runs the base's pods as plain processes on loopback."""

import tomllib
import uuid
from contextlib import ExitStack, contextmanager
from urllib.request import Request

from tests.cli.forked import Forked
from tests.deploy.files import DEPLOY, containers, variables, workloads
from tests.deploy.programs import run
from tests.transport.broker import new_broker


@contextmanager
def running_pods(folder, sources, models):
    """Yield the processes by role. Only the addresses, the topics' names and the paths differ from the pods'."""
    run(DEPLOY / "make-secrets", folder)
    (folder / "sources.txt").write_text(sources)
    with ExitStack() as stack:
        here = {
            "CASTLINE_KAFKA": stack.enter_context(new_broker(folder / "broker")).hosts,
            "CASTLINE_TOPIC_PREFIX": f"test-{uuid.uuid4().hex[:8]}",
            "CASTLINE_HOST": "127.0.0.1",
            "CASTLINE_PORT": "0",
            "CASTLINE_MODELS": str(models),
            "ORT_DISABLE_TELEMETRY": "1",  # As in the images.
        }

        def start(workload, container):
            paths = {path: str(folder / key) for path, key in secret_files(workload, container)}
            arguments = [paths.get(word, word) for word in container["args"]]
            told = {name: paths.get(value, value) for name, value in variables("base", workload, container).items()}
            process = Forked(folder, *arguments, **told | here)
            stack.callback(process.kill)
            return process

        processes = {}
        for role, workload in workloads("base").items():
            *before, main = containers(workload)
            for container in before:
                process = start(workload, container)
                assert process.wait() == 0, process.stderr
            processes[role] = start(workload, main)
        yield processes


def secret_files(workload, container):
    """Where the container sees each key of a Secret."""
    volumes = {volume["name"]: volume for volume in workload["spec"]["template"]["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        for item in volumes[mount["name"]].get("secret", {}).get("items", []):
            yield f"{mount['mountPath']}/{item['path']}", item["key"]


def as_editor(url, folder):
    _, editor = tomllib.loads((folder / "tokens.toml").read_text())["token"]
    return Request(url, headers={"Authorization": f"Bearer {editor['secret']}"})
