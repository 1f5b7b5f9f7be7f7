"""This project's own corpus, as material for tests."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from refine_replay.curation.layout import MANIFEST
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.runner import run_corpus
from refine_replay.curation.subjects import choose_subject

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "fixtures"


def case_of(name):
    return read_fixture(CORPUS / name).case


def copy_of(name, corpus, as_name=None):
    return Path(shutil.copytree(CORPUS / name, corpus / (as_name or Path(name).name)))


def edit_manifest(folder, old, new):
    text = (folder / MANIFEST).read_text(encoding="utf-8")
    assert old in text
    (folder / MANIFEST).write_text(text.replace(old, new, 1), encoding="utf-8")


def failures(corpus, **subject):
    """What went wrong, by the name of each fixture that did not pass."""
    return {
        result.name: result.error or "\n".join(check.failure for check in result.checks if check.failure)
        for result in run_corpus(corpus, choose_subject(**subject, folder=ROOT))
        if result.status != "passed"
    }


def examples_in(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def pytest_in(project, *arguments, python=sys.executable):
    """Run pytest as a user would, in a project that knows nothing of this checkout."""
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHONPATH"))
    }
    command = [python, "-I", "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, check=False)
