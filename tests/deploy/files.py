"""The deployment files, as the programs that use them read them."""

import json
import shlex
from functools import cache

import yaml

from tests.deploy.programs import run
from tests.shared import ROOT

DEPLOY, K8S = ROOT / "deploy", ROOT / "k8s"
SITES = ["base", *sorted(f"overlays/{path.name}" for path in (K8S / "overlays").iterdir())]
ROLES = "archiver", "clusterer", "directory", "gateway", "worker"
LOGINS = {"archiver": "archiver", "directory": "archiver", "gateway": "gateway"}
"""Whose login each role has for the database and the media store."""


@cache
def manifests(site):
    return run("kustomize", "build", K8S / site)


def resources(site, *kinds):
    return [resource for resource in yaml.safe_load_all(manifests(site)) if resource["kind"] in kinds]


def workloads(site):
    """The Deployments and the StatefulSet, by role."""
    found = resources(site, "Deployment", "StatefulSet")
    return {workload["metadata"]["name"].removeprefix("castline-"): workload for workload in found}


def containers(workload):
    pod = workload["spec"]["template"]["spec"]
    return [*pod.get("initContainers", []), *pod["containers"]]


def variables(site, workload, container, index=0):
    """What the kubelet would set in the pod with this index, short of the Secrets."""
    maps = {found["metadata"]["name"]: found["data"] for found in resources(site, "ConfigMap")}
    labels = workload["spec"]["template"]["metadata"]["labels"] | {"apps.kubernetes.io/pod-index": str(index)}
    fields = {f"metadata.labels['{name}']": value for name, value in labels.items()}
    found = {}
    for source in container["envFrom"]:
        if "configMapRef" in source:
            found |= maps[source["configMapRef"]["name"]]
    for entry in container.get("env", []):
        found[entry["name"]] = entry.get("value") or fields[entry["valueFrom"]["fieldRef"]["fieldPath"]]
    return found


@cache
def services(*files):
    """The services of these compose files, with every profile on."""
    choices = [f"--file={DEPLOY / file}" for file in files]
    config = "config", "--format=json", "--no-env-resolution"  # The secrets may not have been made.
    return json.loads(run("docker-compose", *choices, "--profile=*", *config))["services"]


def instructions(name):
    """The words of each of the Dockerfile's instructions of one kind."""
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith(f"{name} ")]


def alerts():
    groups = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def queries():
    """Every PromQL query, with the template that shows its result."""
    found = [(rule["expr"], rule["annotations"]["summary"]) for rule in alerts()]
    for panel in json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]:
        for target in panel.get("targets", []):
            found.append((target["expr"].replace("$__rate_interval", "1m"), target.get("legendFormat", "")))
    [rule] = yaml.safe_load((DEPLOY / "prometheus/adapter.yml").read_text())["externalRules"]
    found.append((rule["seriesQuery"], ""))
    found.append((rule["metricsQuery"].replace("<<.LabelMatchers>>", 'namespace="castline"'), ""))
    return found
