"""The pytest plugin's entry point. Any pytest in the environment loads it, so it uses nothing new or slow."""

import pytest

OPTIONS = {
    "guard": "your guard, as package.module:function or a command that speaks JSON",
    "pipeline": "your pipeline, as package.module:function or a command that speaks JSON",
    "rule": "the rule to check, or to hold your guard to",
    "policy": "the policy to check, or to hold your pipeline to",
    "timeout": "the seconds that a command may take for one answer",
}


def pytest_addoption(parser: "pytest.Parser") -> None:
    group = parser.getgroup("refine-replay", "regression fixtures of refine-replay")
    for name, meaning in OPTIONS.items():
        group.addoption(f"--refine-{name}", metavar=name.upper(), help=meaning)
        parser.addini(f"refine_{name}", meaning)


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line("markers", "refine_fixture: a check of a refine-replay fixture")
    if _collects_folders():
        config.pluginmanager.import_plugin("refine_replay.curation.collecting")


def pytest_report_header() -> list[str]:
    return [] if _collects_folders() else ["refine-replay: fixtures are NOT collected; that takes pytest 8"]


def _collects_folders() -> bool:
    return hasattr(pytest, "Directory")
