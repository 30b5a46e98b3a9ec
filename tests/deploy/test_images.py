"""No container engine is needed here, so these check what can be known without building or starting anything."""

import re
import shutil
import stat
import sys
import tomllib
from pathlib import Path

import yaml

from castline.runtime.watching.source_file import file_at, read_sources
from castline.runtime.webhooks import Webhooks
from tests.deploy.files import DEPLOY, LOGINS, ROLES, containers, instructions, services, workloads
from tests.deploy.pods import login
from tests.deploy.programs import run
from tests.shared import ROOT


def test_the_wheel_builds_from_what_the_dockerfile_copies(tmp_path):
    let_in = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    copied = [name for words in instructions("COPY") if not words[0].startswith("--from") for name in words[:-1]]
    assert sorted(copied) == sorted(let_in)
    for name in copied:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=tmp_path)


def test_the_extras_that_the_dockerfile_installs_exist():
    [extra] = re.findall(r"\.\[(\w+)\]", (DEPLOY / "Dockerfile").read_text())
    assert extra in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_the_images_run_as_the_user_that_the_pods_ask_for():
    [[user]] = instructions("USER")
    for workload in workloads("overlays/archive").values():
        security = workload["spec"]["template"]["spec"]["securityContext"]
        assert user == f"{security['runAsUser']}:{security['runAsGroup']}" != "0:0"


def test_the_gpu_image_finds_the_driver_where_gke_mounts_it():
    assert ["LD_LIBRARY_PATH=/usr/local/nvidia/lib64"] in instructions("ENV")


def test_compose_builds_the_images_that_the_manifests_name():
    found = services("compose.yaml", "compose.gpu.yaml").values()
    builds = {service["image"]: service["build"] for service in found if "build" in service}
    named = {container["image"] for found in workloads("overlays/gpu").values() for container in containers(found)}
    assert builds.keys() == named
    for build in builds.values():
        assert Path(build["context"], build["dockerfile"]) == DEPLOY / "Dockerfile"
        assert ["runtime", "AS", build["target"]] in instructions("FROM")


def test_compose_mounts_what_exists_and_publishes_on_loopback_only(tmp_path):
    found = services("compose.yaml").values()
    mounts = [mount["source"] for service in found for mount in service.get("volumes", []) if mount["type"] == "bind"]
    run(DEPLOY / "make-secrets", tmp_path)
    assert {Path(mount.replace(str(DEPLOY / "secrets"), str(tmp_path))).exists() for mount in mounts} == {True}
    assert {port["host_ip"] for service in found for port in service.get("ports", [])} == {"127.0.0.1"}


def test_prometheus_looks_for_every_role_of_the_compose_file():
    [job] = yaml.safe_load((DEPLOY / "prometheus/compose.yml").read_text())["scrape_configs"]
    assert set(job["dns_sd_configs"][0]["names"]) == set(ROLES) <= services("compose.yaml").keys()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_make_secrets_writes_what_compose_mounts_for_containers_alone(tmp_path):
    run(DEPLOY / "make-secrets", secrets := tmp_path / "secrets", umask=0o077)
    wanted = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["secrets"].values()
    mounted = {secrets.parent / secret["file"] for secret in wanted} | {secrets / "sources/sources.toml"}
    assert set(files_in(secrets)) == mounted | {secrets / "worker.env"}
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in (secrets, secrets / "sources")] == [0o700, 0o755]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files_in(secrets)} == {0o644}


def test_make_secrets_makes_each_secret_once(tmp_path):
    run(DEPLOY / "make-secrets", secrets := tmp_path)
    before = {path.name: path.read_text() for path in files_in(secrets)}
    tokens = tomllib.loads(before["tokens.toml"])["token"]
    assert [token["role"] for token in tokens] == ["read", "write"]
    made = {before["grafana-password"], *(token["secret"] for token in tokens)}
    assert [len(secret) for secret in made] == [48] * 3
    assert list(Webhooks.read(secrets / "webhooks.toml")) == []
    run(DEPLOY / "make-secrets", secrets)
    assert {path.name: path.read_text() for path in files_in(secrets)} == before


def test_make_secrets_adds_the_archives_to_an_older_folder(tmp_path):
    for name in "tokens.toml", "sources.txt", "s3.json":
        (tmp_path / name).write_text("mine")
    run(DEPLOY / "make-secrets", tmp_path)
    assert [source.name for source in read_sources(file_at(tmp_path / "sources"))] == ["mine"]
    assert login(tmp_path, "worker")["AWS_SECRET_ACCESS_KEY"] in (tmp_path / "s3.json").read_text()
    assert (tmp_path / "s3.json.old").read_text() == "mine"
    assert (tmp_path / "tokens.toml").read_text() == "mine"
    logins = [login(tmp_path, role) for role in ("archiver", "gateway")]
    made = {each[name] for each in logins for name in ("PGPASSWORD", "AWS_SECRET_ACCESS_KEY")}
    assert [len(secret) for secret in {*made, (tmp_path / "postgres-password").read_text()}] == [48] * 5


def test_only_the_roles_with_a_login_reach_the_stores_in_compose():
    networks = {name: set(service["networks"]) for name, service in services("compose.yaml").items()}
    assert {name for name in networks if "archive" in networks[name]} == {*LOGINS, "postgres", "s3"}
    assert {name for name in networks if "media" in networks[name]} == {"worker", "s3"}
    assert (networks["postgres"], networks["s3"]) == ({"archive"}, {"archive", "media"})
