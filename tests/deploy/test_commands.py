"""Every command line and variable in the deployment files is one that `castline` takes."""

import re

import pytest

from castline.cli.kafka import PASSWORD
from tests.cli.parsing import CASTLINE, parse
from tests.deploy.files import DEPLOY, K8S, SITES, containers, instructions, services, variables, workloads
from tests.shared import ROOT


def settings_of(*commands):
    return {option.envvar for command in commands for option in getattr(command, "params", [])} | {PASSWORD}


def test_every_variable_that_is_named_exists():
    files = [DEPLOY / "Dockerfile", *DEPLOY.glob("*.yaml"), *K8S.rglob("*.yaml")]
    files += [ROOT / f"docs/operations/{page}.md" for page in ("deployment", "runbook", "upgrading")]
    named = {variable for file in files for variable in re.findall(r"CASTLINE_\w+", file.read_text())}
    assert "CASTLINE_KAFKA" in named
    assert named - settings_of(*CASTLINE.commands.values()) == set()


def test_the_dockerfile_runs_real_commands():
    [fetch] = [words[1:] for words in instructions("RUN") if words[0] == "castline"]
    parse(fetch, {})
    environment = dict(word.split("=", 1) for words in instructions("ENV") for word in words if "CASTLINE_" in word)
    defaults = [parse([word.strip("[]")], environment) for [word] in instructions("CMD")]
    assert environment.keys() <= settings_of(*defaults)


def test_compose_runs_real_commands():
    found = services("compose.yaml", "compose.gpu.yaml").values()
    ours = [service for service in found if service["image"].startswith("castline")]
    names = sorted(parse(service["command"], service["environment"]).name for service in ours)
    assert names == ["serve", "serve", "serve", "serve", "topics", "worker"]


@pytest.mark.parametrize("site", SITES)
def test_the_pods_run_real_commands(site):
    for workload in workloads(site).values():
        for container in containers(workload):
            command = parse(container["args"], variables(site, workload, container))
            assert {entry["name"] for entry in container.get("env", [])} <= settings_of(command)
