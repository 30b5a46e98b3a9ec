import os

import pytest
import yaml

from tests.deploy.apiserver import api_server
from tests.deploy.files import K8S, LOGINS, SITES, containers, manifests, resources, variables, workloads
from tests.deploy.pods import logins

APPLY = "apply", "--filename=-"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    accounts = yaml.safe_dump_all(resources("base", "Namespace", "ServiceAccount"))
    with api_server(tmp_path_factory.mktemp("kubernetes")) as kubectl:
        assert kubectl(*APPLY, given=accounts).stderr == ""
        yield kubectl


def objection(kubectl, text):
    result = kubectl(*APPLY, "--dry-run=server", given=text)
    assert bool(result.returncode) == bool(result.stderr)
    return result.stderr


@pytest.mark.parametrize("site", SITES)
def test_the_api_server_accepts_the_manifests_and_admits_their_pods(kubectl, site):
    pods = [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": workload["metadata"],
            "spec": workload["spec"]["template"]["spec"],
        }
        for workload in workloads(site).values()
    ]
    assert objection(kubectl, f"{manifests(site)}---\n{yaml.safe_dump_all(pods)}") == ""


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("runAsNonRoot: true", "runAsNonRoot: false", 'violate PodSecurity "restricted'),
        ("readinessProbe", "readynessProbe", "unknown field"),
    ],
)
def test_the_api_server_would_notice_a_mistake(kubectl, right, wrong, complaint):
    assert complaint in objection(kubectl, manifests("base").replace(right, wrong))


def test_workers_cannot_roll_from_one_count_to_another(kubectl):
    one, three = (yaml.safe_dump(workloads(site)["worker"]) for site in ("base", "overlays/example"))
    remove = "delete", "--namespace=castline", "statefulset/castline-worker"
    assert kubectl(*APPLY, given=one).stderr == ""
    try:
        assert objection(kubectl, yaml.safe_dump(workloads("overlays/gpu")["worker"])) == ""
        assert "Forbidden: updates to statefulset spec" in objection(kubectl, three)
    finally:
        kubectl(*remove)
    assert objection(kubectl, three) == ""


@pytest.fixture
def own_site(tmp_path):
    """A user's overlay, in another folder, with counts that appear nowhere in the repository."""
    base = os.path.relpath(K8S / "base", tmp_path)
    settings = {"name": "castline", "namespace": "castline", "behavior": "merge", "literals": ["CASTLINE_PARTITIONS=7"]}
    overlay = {
        "resources": [f"{base}/../overlays/autoscale"],
        "replicas": [{"name": "castline-worker", "count": 5}],
        "configMapGenerator": [settings],
        "transformers": [f"{base}/counts"],
    }
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    return tmp_path


def test_every_worker_is_told_its_own_share(own_site):
    assert workloads(own_site)["worker"]["spec"]["replicas"] == 5
    for site in *SITES, own_site:
        worker = workloads(site)["worker"]
        count = worker["spec"]["replicas"]
        for index in range(count):
            told = variables(site, worker, containers(worker)[0], index)
            assert (told["CASTLINE_REPLICA"], told["CASTLINE_REPLICAS"]) == (str(index), str(count))


def test_the_autoscaler_owns_the_count_and_stops_at_the_partitions(own_site):
    for site, partitions in ("overlays/autoscale", 12), ("overlays/example", 24), (own_site, 7):
        [autoscaler], clusterer = resources(site, "HorizontalPodAutoscaler"), workloads(site)["clusterer"]
        assert autoscaler["spec"]["maxReplicas"] == partitions
        assert autoscaler["spec"]["scaleTargetRef"]["name"] == clusterer["metadata"]["name"]
        assert autoscaler["metadata"]["namespace"] == clusterer["metadata"]["namespace"]
        assert "replicas" not in clusterer["spec"]


@pytest.mark.parametrize("site", SITES)
def test_each_selector_picks_the_role_in_its_name(site):
    """The API server accepts a selector that matches nothing."""
    labels = {role: found["spec"]["template"]["metadata"]["labels"] for role, found in workloads(site).items()}
    for resource in resources(site, "Service", "PodDisruptionBudget", "NetworkPolicy"):
        selector = resource["spec"].get("selector") or resource["spec"]["podSelector"]
        wanted = selector.get("matchLabels", selector)
        picked = {role for role in labels if wanted.items() <= labels[role].items()}
        for rule in selector.get("matchExpressions", []):
            assert rule["operator"] == "In"
            picked = {role for role in picked if labels[role][rule["key"]] in rule["values"]}
        name = resource["metadata"]["name"].partition("-")[2]
        assert picked == {"": set(labels), "archive": set(LOGINS)}.get(name, {name})


@pytest.mark.parametrize("site", SITES)
def test_no_overlay_loses_what_the_pods_share(site):
    assert len(resources(site, "PodDisruptionBudget")) == len(workloads(site))
    for workload in workloads(site).values():
        pod = workload["spec"]["template"]["spec"]
        assert pod["enableServiceLinks"] is False
        assert pod["terminationGracePeriodSeconds"] > 30
        [main] = pod["containers"]
        assert {"startupProbe", "livenessProbe", "readinessProbe"} <= main.keys()
        for container in containers(workload):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["requests"]["memory"] == container["resources"]["limits"]["memory"]


@pytest.mark.parametrize("site", SITES)
def test_only_a_site_with_an_archiver_has_a_database_and_a_directory(site):
    found = workloads(site)
    assert ("archiver" in found) == ("directory" in found) == (site in ("overlays/archive", "overlays/example"))
    for role, workload in found.items():
        main, uses = containers(workload)[-1], "archiver" in found and role != "clusterer"
        assert ("CASTLINE_MEDIA" in variables(site, workload, main)) == uses
        assert logins(main) == [f"castline-{LOGINS.get(role, role)}"] * uses


@pytest.mark.parametrize("site", SITES)
def test_the_sources_are_mounted_so_that_they_follow_their_secret(site):
    [main] = containers(workloads(site)["worker"])
    [mount] = [mount for mount in main["volumeMounts"] if mount["mountPath"] == main["args"][-1]]
    assert "subPath" not in mount


def test_the_archive_leaves_the_other_roles_as_they_were():
    assert workloads("overlays/archive")["clusterer"] == workloads("base")["clusterer"]
    images = {role: containers(found)[-1]["image"] for role, found in workloads("overlays/example").items()}
    assert images["archiver"] == images["directory"] == images["gateway"] != images["worker"]
