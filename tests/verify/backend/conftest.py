import pytest

from refine_replay.verify.toolchain.backend import jobs


@pytest.fixture(autouse=True)
def short_watch(monkeypatch):
    """A healthy backend is watched for the whole time, so most tests cut that short."""
    monkeypatch.setattr(jobs, "WATCHED_SECONDS", 0)
