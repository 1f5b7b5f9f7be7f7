"""The plugin as another project meets it: in a process of its own, found through the installed entry point."""

from refine_replay.curation.layout import MANIFEST
from tests.curation.samples import copy_of, edit_manifest, pytest_in


def test_fixtures_are_collected_and_a_malformed_one_stops_nothing_else(tmp_path):
    (tmp_path / "module/parent").mkdir(parents=True)  # It only looks like a fixture that lost its manifest.
    (tmp_path / "module/.gitattributes").write_text("* -text\n")
    (tmp_path / "module/test_host.py").write_text("def test_host():\n    assert 1 + 1 == 2\n")
    patch = copy_of("incident/patch", tmp_path / "fixtures")
    (patch / "parent/test_app.py").write_text("raise SystemExit('a source was run')")
    (patch / "parent/conftest.py").write_text("raise SystemExit('a source was run')")
    edit_manifest(copy_of("retries/mixed-failures", tmp_path / "fixtures"), "base = 1", 'base = "anchor"')
    edit_manifest(copy_of("controls/rename", tmp_path / "fixtures"), "format = 1", "format = 9")
    (copy_of("incident/known-miss", tmp_path / "fixtures") / MANIFEST).unlink()
    ran = pytest_in(tmp_path, "--doctest-modules")
    assert "3 failed, 10 passed" in ran.stdout
    assert f"rename/{MANIFEST}: it has format 9" in ran.stdout
    assert f"known-miss/{MANIFEST}: it cannot be read" in ran.stdout
    assert "expected: base the parent" in ran.stdout


def test_the_hosts_own_guard_is_named_in_its_configuration(tmp_path):
    copy_of("incident/patch", tmp_path)
    copy_of("controls/rename", tmp_path)
    (tmp_path / "pytest.ini").write_text("[pytest]\nrefine_guard = our_guard:verdict\n")
    (tmp_path / "our_guard.py").write_text("def verdict(parent, output):\n    return 'ok'\n")
    ran = pytest_in(tmp_path)
    assert "1 failed, 1 passed" in ran.stdout
    assert f"FAILED patch/{MANIFEST}::substance" in ran.stdout


def test_an_empty_folder_is_no_pass_and_loads_no_engine(tmp_path):
    (tmp_path / "fixtures").mkdir()
    report = "print('loaded', sorted(name for name in sys.modules if name.startswith('refine_replay.')))"
    (tmp_path / "conftest.py").write_text(f"import sys\ndef pytest_unconfigure():\n    {report}\n")
    ran = pytest_in(tmp_path, "fixtures")
    assert ran.returncode == 5
    modules = ["curation", "curation.collecting", "curation.layout", "curation.plugin", "errors"]
    assert f"loaded {[f'refine_replay.{name}' for name in modules]}" in ran.stdout


def test_an_older_pytest_runs_the_hosts_tests_and_says_that_fixtures_are_left_out(tmp_path):
    copy_of("incident/patch", tmp_path)
    (tmp_path / "test_host.py").write_text("def test_host():\n    assert 1 + 1 == 2\n")
    (tmp_path / "older.py").write_text(
        "import pytest\ndel pytest.Directory, pytest.StashKey, pytest.Parser\n"
    )
    (tmp_path / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    ran = pytest_in(tmp_path, "-v", "-p", "older", "-p", "no:asyncio", "-p", "no:xdist", "-p", "no:anyio")
    assert "fixtures are NOT collected; that takes pytest 8" in ran.stdout
    assert (ran.returncode, " 1 passed" in ran.stdout) == (0, True)
