"""As near to Windows as a test on Linux gets. `mypy --platform win32` finds such calls in all other code."""

import os
import sys

from refine_replay.sources.folders import read_version, write_version
from refine_replay.verify.processes import run_program


def test_files_are_written_and_programs_run_without_the_calls_that_windows_lacks(tmp_path, monkeypatch):
    for name in ("killpg", "fchmod", "O_DIRECTORY", "O_NOFOLLOW"):
        monkeypatch.delattr(os, name)
    monkeypatch.setattr(sys, "platform", "win32")
    for text in ("first", "second"):
        assert write_version({"src/a.js": text}, tmp_path, overwrite=True) == {}
    assert read_version(tmp_path) == {"src/a.js": "second"}
    assert run_program([sys.executable, "-c", "print(7)"], 60).output == "7\n"
