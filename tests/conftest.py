import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from refine_replay.demo import demo_events
from refine_replay.store import Snapshot, importing
from refine_replay_tui.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads the settings, or writes the data folder, of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    (home / "settings.toml").touch()
    for name in [name for name in os.environ if name.startswith("REFINE_REPLAY_")]:
        if name != "REFINE_REPLAY_BROWSER":
            monkeypatch.delenv(name)
    monkeypatch.setenv("REFINE_REPLAY_SETTINGS", str(home / "settings.toml"))
    monkeypatch.setenv("REFINE_REPLAY_DATA_DIR", str(home / "data"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server and tool, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI: {report.longrepr}"
    return report


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs `refine-replay ARGS...` in this process."""

    def invoke(*args):
        capsys.readouterr()
        status = run([str(arg) for arg in args])
        return Ran(status, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session")
def demo_snapshot(tmp_path_factory):
    """The demo with a small fleet, imported and not yet judged. Copy it before you write to it."""
    path = tmp_path_factory.mktemp("demo") / "demo.db"
    with Snapshot(path, create=True) as snapshot, importing(snapshot) as batch:
        for event in demo_events(refines=600):
            batch.add(event)
    return path


@pytest.fixture
def incident_file():
    return Path(__file__).with_name("incident.jsonl")
