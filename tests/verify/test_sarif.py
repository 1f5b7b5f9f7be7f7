from refine_replay.model.verdicts import Finding
from refine_replay.verify.sarif import sarif_log


def test_defects_are_results_and_unverified_checks_are_not():
    findings = [
        Finding("syntax", "blocker", "src/a b#.js", 3, "close rows[0](x)"),
        Finding("render", "blocker", "html", 0, "blank"),
        Finding("packages", "warning", "a.py", 1, "declare it"),
        Finding("tsc", "unverified", "", 0, "not installed"),
    ]
    [run] = sarif_log(findings, "web")["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "error", "warning"]
    assert [result["locations"][0]["physicalLocation"] for result in run["results"][:2]] == [
        {"artifactLocation": {"uri": "web/src/a%20b%23.js"}, "region": {"startLine": 3}},
        {"artifactLocation": {"uri": "web/html"}, "region": {"startLine": 1}},
    ]
    assert all(run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in run["results"])
    assert "](" not in run["results"][0]["message"]["text"]
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"] is True
    assert (
        invocation["toolExecutionNotifications"][0]["message"]["text"] == "tsc is unverified: not installed"
    )
