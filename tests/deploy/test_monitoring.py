import re

import pytest
import yaml

from tests.deploy.files import DEPLOY, K8S, alerts, queries
from tests.deploy.programs import run
from tests.shared import ROOT

PROMETHEUS = DEPLOY / "prometheus"


def test_the_alerts_pass_their_promtool_tests():
    assert "SUCCESS" in run("promtool", "test", "rules", PROMETHEUS / "alerts.test.yml")


def test_each_alert_is_seen_to_fire_and_to_keep_quiet():
    tests = yaml.safe_load((PROMETHEUS / "alerts.test.yml").read_text())["tests"]
    seen = {(case["alertname"], "exp_alerts" in case) for test in tests for case in test["alert_rule_test"]}
    assert seen == {(rule["alert"], fires) for rule in alerts() for fires in (True, False)}


def test_the_runbook_covers_each_alert():
    headings = re.findall(r"^### (Castline\w+)$", (ROOT / "docs/operations/runbook.md").read_text(), re.MULTILINE)
    assert headings == [rule["alert"] for rule in alerts()]


@pytest.mark.parametrize("name", ["compose.yml", "kubernetes.yml"])
def test_prometheus_accepts_its_configuration(name, tmp_path):
    configuration = yaml.safe_load((PROMETHEUS / name).read_text())
    configuration["rule_files"] = [str(PROMETHEUS / file) for file in configuration["rule_files"]]
    configuration["scrape_configs"][0].pop("kubernetes_sd_configs", None)  # Debian's promtool is built without it.
    (tmp_path / name).write_text(yaml.safe_dump(configuration))
    assert f"{len(alerts())} rules found" in run("promtool", "check", "config", tmp_path / name)


def test_every_query_parses(tmp_path):
    rules = [{"record": f"query_{number}", "expr": query} for number, (query, _) in enumerate(queries())]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "all", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run("promtool", "check", "rules", tmp_path / "rules.yml")


def test_the_adapter_serves_the_metric_that_the_autoscaler_asks_for():
    [rule] = yaml.safe_load((PROMETHEUS / "adapter.yml").read_text())["externalRules"]
    metrics = yaml.safe_load((K8S / "components/autoscale/autoscaler.yaml").read_text())["spec"]["metrics"]
    assert [metric["external"]["metric"]["name"] for metric in metrics if "external" in metric] == [rule["name"]["as"]]
