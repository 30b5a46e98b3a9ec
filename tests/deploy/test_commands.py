"""Every command line and variable in the deployment files is one that `castline` takes."""

import re

import pytest
from typer.main import get_command

from castline.cli.kafka import PASSWORD
from castline.cli.main import app
from tests.deploy.files import DEPLOY, K8S, SITES, containers, instructions, services, variables, workloads
from tests.shared import ROOT

COMMANDS = get_command(app).commands


def settings_of(*commands):
    return {option.envvar for command in commands for option in getattr(command, "params", [])} | {PASSWORD}


@pytest.fixture
def parse(monkeypatch):
    """Read a command line and its variables as `castline` would, without running it. Returns the command."""

    def parse(arguments, environment):
        name, *rest = arguments
        command = COMMANDS[name]
        if hasattr(command, "commands"):
            command = command.commands[rest.pop(0)]
        with monkeypatch.context() as patch:
            for variable, value in environment.items():
                patch.setenv(variable, value)
            command.make_context(name, rest)
        return command

    return parse


def test_every_variable_that_is_named_exists():
    files = [DEPLOY / "Dockerfile", *DEPLOY.glob("*.yaml"), *K8S.rglob("*.yaml")]
    files += [ROOT / f"docs/operations/{page}.md" for page in ("deployment", "runbook", "upgrading")]
    named = {variable for file in files for variable in re.findall(r"CASTLINE_\w+", file.read_text())}
    assert "CASTLINE_KAFKA" in named
    assert named - settings_of(*COMMANDS.values()) == set()


def test_the_dockerfile_runs_real_commands(parse):
    [fetch] = [words[1:] for words in instructions("RUN") if words[0] == "castline"]
    parse(fetch, {})
    environment = dict(word.split("=", 1) for words in instructions("ENV") for word in words if "CASTLINE_" in word)
    defaults = [parse([word.strip("[]")], environment) for [word] in instructions("CMD")]
    assert environment.keys() <= settings_of(*defaults)


def test_compose_runs_real_commands(parse):
    found = services("compose.yaml", "compose.gpu.yaml").values()
    ours = [service for service in found if service["image"].startswith("castline")]
    names = sorted(parse(service["command"], service["environment"]).name for service in ours)
    assert names == ["serve", "serve", "serve", "serve", "topics", "worker"]


@pytest.mark.parametrize("site", SITES)
def test_the_pods_run_real_commands(parse, site):
    for workload in workloads(site).values():
        for container in containers(workload):
            command = parse(container["args"], variables(site, workload, container))
            assert {entry["name"] for entry in container.get("env", [])} <= settings_of(command)
