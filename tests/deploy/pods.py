"""Runs a site's pods as plain processes on loopback."""

import tomllib
import uuid
from contextlib import ExitStack, contextmanager
from urllib.request import Request

from tests.cli.forked import Forked
from tests.deploy.files import DEPLOY, containers, variables, workloads
from tests.deploy.programs import run
from tests.transport.broker import new_broker


@contextmanager
def running_pods(folder, sources=None, models="", site="base", webhooks="", **addresses):
    """Yield the processes by role. Only the addresses, the topics' names and the paths differ from the pods'.

    Without `sources` there is no worker. `addresses` replace variables in the pods that have them. `webhooks` is the
    text of that optional Secret, and goes to whichever process runs the directory.
    """
    run(DEPLOY / "make-secrets", folder)
    (folder / "sources/sources.toml").write_text(sources or "")
    (folder / "webhooks").mkdir()
    if webhooks:
        (folder / "webhooks" / "webhooks.toml").write_text(webhooks)
    with ExitStack() as stack:
        here = {
            "CASTLINE_KAFKA": stack.enter_context(new_broker(folder / "broker")).hosts,
            "CASTLINE_TOPIC_PREFIX": f"test-{uuid.uuid4().hex[:8]}",
            "CASTLINE_HOST": "127.0.0.1",
            "CASTLINE_PORT": "0",
            "CASTLINE_MODELS": str(models),
            "ORT_DISABLE_TELEMETRY": "1",  # As in the images.
            "no_proxy": "127.0.0.1",
        }

        def start(workload, container):
            paths = {path: str(folder / key) for path, key in secret_files(workload, container)}
            arguments = [paths.get(word, word) for word in container["args"]]
            told = {name: paths.get(value, value) for name, value in variables(site, workload, container).items()}
            told |= {name: value for name, value in addresses.items() if name in told}
            if "CASTLINE_WEBHOOKS" in told or ("gateway" in arguments and "CASTLINE_DATABASE" not in told):
                told["CASTLINE_WEBHOOKS"] = str(folder / "webhooks")
            for secret in logins(container):
                told |= login(folder, secret.removeprefix("castline-"))
            process = Forked(folder, *arguments, **told | here)
            stack.callback(process.kill)
            return process

        processes = {}
        # The clusterer's pod makes the topics. In a cluster the others restart until it has.
        for role, workload in sorted(workloads(site).items(), key=lambda each: each[0] != "clusterer"):
            if role == "worker" and not sources:
                continue
            *before, main = containers(workload)
            for container in before:
                process = start(workload, container)
                assert process.wait() == 0, process.stderr
            processes[role] = start(workload, main)
        yield processes


def logins(container):
    """The Secrets whose variables let it into the archive's stores."""
    found = [source["secretRef"]["name"] for source in container["envFrom"] if "secretRef" in source]
    return [name for name in found if name != "castline-kafka"]


def login(folder, role):
    """A role's variables for PostgreSQL and S3, as make-secrets wrote them."""
    return dict(line.split("=", 1) for line in (folder / f"{role}.env").read_text().splitlines())


def secret_files(workload, container):
    """Where the container sees each file or folder of make-secrets."""
    volumes = {volume["name"]: volume for volume in workload["spec"]["template"]["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        if mount["name"] == "sources":
            yield mount["mountPath"], "sources"
        for item in volumes[mount["name"]].get("secret", {}).get("items", []):
            yield f"{mount['mountPath']}/{item['path']}", item["key"]


def as_editor(url, folder):
    _, editor = tomllib.loads((folder / "tokens.toml").read_text())["token"]
    return Request(url, headers={"Authorization": f"Bearer {editor['secret']}"})
