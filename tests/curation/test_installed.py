"""From a refine on screen to a passing test in another project, with the package installed from its wheel."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.benchmarks.terminal import Terminal
from tests.curation.samples import ROOT, pytest_in


def install_wheel(folder):
    """Gives the new environment's Python. It borrows this one's libraries, so that no network is needed."""
    python = folder / "env/bin/python"
    venv.create(folder / "env", symlinks=True)
    subprocess.run([sys.executable, "-m", "build", "-nwq", "--outdir", folder, ROOT], check=True)
    [wheel] = folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-index", "--no-deps"]
    subprocess.run([*pip, wheel], check=True)
    [packages] = folder.glob("env/lib/*/site-packages")
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "refine_replay" not in library.name and library.suffix != ".pth":
            (packages / library.name).symlink_to(library)
    return python


def test_one_key_one_form_and_pytest(tmp_path, incident_file):
    python = install_wheel(tmp_path)
    (project := tmp_path / "project").mkdir()
    command = python.with_name("refine-replay"), incident_file, "v3"
    with Terminal(tmp_path, "-I", *command, python=python, cwd=project) as terminal:
        terminal.wait_for(b"BLOCKED")
        terminal.press(b"f", b"Enter writes")
        terminal.press(b"gone\r", b"Wrote")
    (project / "conftest.py").write_text("import refine_replay\nprint(refine_replay.__file__)\n")
    ran = pytest_in(project, "-s", python=python)
    assert (ran.returncode, "5 passed" in ran.stdout) == (0, True)
    assert str(tmp_path / "env") in ran.stdout
    assert [folder.name for folder in (project / "fixtures").iterdir()] == ["destroyed-gone"]
