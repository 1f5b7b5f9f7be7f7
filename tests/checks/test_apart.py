import subprocess
from concurrent.futures import CancelledError

import pytest

from refine_replay.checks import apart
from refine_replay.checks.rules import judge
from refine_replay.model.fields import StoredFields

LARGE = "".join(f"function step{n}() {{ return {n}; }}\n" for n in range(10_000))


@pytest.fixture
def children(monkeypatch):
    started = []

    class Watched(subprocess.Popen):
        def __enter__(self):
            started.append(self)
            return self

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return started


@pytest.mark.parametrize(("code", "processes"), [(LARGE, 1), (LARGE[:9000], 0)], ids=["large", "small"])
def test_the_answer_is_the_same_and_only_large_code_starts_a_process(
    children, tmp_path, monkeypatch, code, processes
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pickle.py").write_text("raise SystemExit('the working folder was imported from')")
    parent, output = StoredFields({"js": 1}, lambda _: code), {"js": "go();"}
    answer = apart.apart_if_large(judge, parent, output, "names-size", is_cancelled=lambda: False)
    assert (answer, len(children)) == (judge(parent, output, "names-size"), processes)


def test_a_check_that_nobody_waits_for_is_ended(children):
    with pytest.raises(CancelledError):
        apart.apart_if_large(judge, {"js": LARGE}, {"js": ""}, is_cancelled=lambda: bool(children))
    assert children[0].returncode < 0
