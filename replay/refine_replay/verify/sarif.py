"""Findings as SARIF 2.1.0, for code scanning services and editors."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from refine_replay.model.verdicts import Finding
from refine_replay.settings import PROGRAM

_LEVELS = {"blocker": "error", "warning": "warning", "style": "note"}


def sarif_log(findings: Sequence[Finding], folder: str = "") -> dict[str, Any]:
    """`folder` comes before each field's name. A check that could not run is a notification, not a defect."""
    defects = [found for found in findings if found.severity in _LEVELS]
    rules = sorted({found.check for found in defects})
    results = [
        {"ruleId": found.check, "ruleIndex": rules.index(found.check), "level": _LEVELS[found.severity]}
        | _message_and_place(found, found.message, folder)
        for found in defects
    ]
    notifications = [
        {"level": "warning"}
        | _message_and_place(found, f"{found.check} is unverified: {found.message}", folder)
        for found in findings
        if found.severity not in _LEVELS
    ]
    run = {
        "tool": {
            "driver": {"name": PROGRAM, "version": version(PROGRAM), "rules": [{"id": r} for r in rules]}
        },
        # Code scanning drops the results of a failed run, and a run with an unverified check has not failed.
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message_and_place(found: Finding, message: str, folder: str) -> dict[str, Any]:
    # Viewers read `[text](target)` as a link, and messages quote the app's code.
    said: dict[str, Any] = {"message": {"text": message.replace("](", "] (")}}
    if found.field:
        uri = quote(f"{folder}/{found.field}" if folder else found.field, errors="replace")
        place = {"artifactLocation": {"uri": uri}, "region": {"startLine": max(found.line, 1)}}
        said["locations"] = [{"physicalLocation": place}]
    return said
