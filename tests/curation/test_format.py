import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from refine_replay.curation.layout import MANIFEST, find_fixtures
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import Case, Fixture, Origin, Pins, PolicyPin, RulePin, StepPin
from refine_replay.curation.writing import render, write_files
from refine_replay.errors import InputError
from refine_replay.history.fields import SENTINEL
from refine_replay.history.records import Attempt
from tests.curation.samples import CORPUS, copy_of, edit_manifest, examples_in, failures

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
versions = st.dictionaries(st.text(), json_values, min_size=1, max_size=4)


def edit(parent, output, **case):
    pins = Pins({"substance": RulePin("destroyed", 1)}, {"strict": PolicyPin("failed")})
    return Fixture("destroyed", "substance", "why", Case(parent, output, **case), pins)


def round_trip(fixture):
    with tempfile.TemporaryDirectory() as corpus:
        write_files(render(fixture), Path(corpus, "one"))
        return read_fixture(Path(corpus, "one"))


@given(versions, versions, st.text())
@example({"a\x1b\\e\x7f": "\ufeffx\r\ny\rz\ud800", "": 1.5}, {"js": ""}, '\x1b \\e """ \r\n \x00')
def test_an_edit_reads_back_as_it_was_written(parent, output, words):
    fixture = edit(parent, output, request=words, scope=(words,), origin=Origin(words, redacted=True))
    assert round_trip(fixture) == fixture


@given(versions, st.lists(json_values | st.just({"js": SENTINEL}), min_size=1, max_size=3), st.text())
def test_a_sequence_reads_back_as_it_was_written(parent, outputs, error):
    attempts = tuple(Attempt(output, (error,), "repair", True, 7, 8) for output in outputs)
    pins = Pins({}, {"legacy": PolicyPin("failed", (StepPin("anchor", (), ("unusable",), (error,)),))})
    fixture = Fixture("sequence", None, "why", Case(parent, attempts=attempts), pins)
    assert round_trip(fixture) == fixture


def test_no_field_name_makes_a_dangerous_file():
    names = [
        "../../x.js",
        "/etc/x",
        ".gitignore",
        "conftest.py",
        "test_a.py",
        "a.test.ts",
        "NUL",
        "A.js",
        "a.js",
    ]
    files = render(edit(dict.fromkeys([*names, "package.json", "é" * 500], "x"), {}))
    assert [name.removeprefix("parent/") for name in files][1:-1] == [
        *("x.js", "etc-x.txt", "gitignore.txt", "conftest.py.txt", "file-test-a.py.txt", "a-test.ts"),
        *("file-NUL.txt", "A.js", "a-2.js", "file-package.json", "file.txt"),
    ]


def test_sources_survive_a_repository_that_converts_line_endings(tmp_path):
    fixture = edit({"js": "a\r\nb\r\n", "css": "a\nb\n"}, {"js": "a\r\n"})
    write_files(render(fixture), tmp_path / "project/one")
    (tmp_path / "project/.gitattributes").write_text("* text eol=crlf\n")
    for command in (["init", "-q"], ["add", "."], ["checkout-index", "-a", f"--prefix={tmp_path}/clone/"]):
        subprocess.run(["git", *command], cwd=tmp_path / "project", check=True, capture_output=True)
    assert read_fixture(tmp_path / "clone/one") == fixture


def test_an_existing_folder_is_never_written_over(tmp_path):
    folder = copy_of("incident/patch", tmp_path)
    with pytest.raises(InputError, match="exists already"):
        write_files({MANIFEST: b""}, folder)
    assert failures(tmp_path) == {}


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(OSError):
        write_files({"parent": b"", "parent/app.js": b""}, tmp_path / "one")
    assert list(tmp_path.iterdir()) == []


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    manifest = copy_of("retries/mixed-failures", tmp_path) / MANIFEST
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert read_fixture(manifest.parent) == read_fixture(CORPUS / "retries/mixed-failures")


def test_the_documented_manifest_holds(tmp_path):
    (copy_of("incident/known-miss", tmp_path) / MANIFEST).write_text(examples_in("fixtures.md", "toml")[0])
    assert failures(tmp_path) == {}


def test_our_corpus_has_every_class_and_is_written_as_the_product_writes_it():
    fixtures = {folder: read_fixture(folder) for folder in find_fixtures(CORPUS)}
    assert {fixture.kind for fixture in fixtures.values()} == {
        "destroyed",
        "control",
        "known-miss",
        "sequence",
    }
    for folder, fixture in fixtures.items():
        assert round_trip(fixture) == fixture
        assert {path for path in folder.rglob("*") if path.is_file()} == {
            folder / name for name in render(fixture)
        }


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("incident/patch", "format = 1", "format = 2", "upgrade refine-replay"),
        ("incident/patch", "format = 1", "", "format is missing"),
        ("incident/patch", "format = 1", 'format = "1"', "format must be a whole number"),
        ("incident/patch", "format = 1", "format = ", "not valid TOML: Invalid value (at line 2"),
        ("incident/patch", "format = 1", "format = " + "[" * 5000, "nested too deeply"),
        ("incident/patch", 'class = "destroyed"', 'class = "lost"', "must be one of destroyed, control"),
        ("incident/patch", 'class = "destroyed"', 'class = "control"', "substance is pinned as destroyed"),
        ("controls/rename", 'class = "control"', 'class = "destroyed"', "substance is pinned as ok"),
        ("incident/patch", "[policies]", "[polices]", "polices is not a known key"),
        ("incident/patch", "strict =", "strickt =", "policies.strickt is not a known key"),
        ("incident/patch", "substance = ", "# ", "rules.substance is missing"),
        ("incident/patch", 'reason = "', 'reason = " " # ', "reason is empty"),
        ("incident/patch", "output/app.js", "output/gone.js", "output/gone.js, and there is no such file"),
        ("incident/patch", "output/app.js", "../outside.js", "lies outside the fixture"),
        ("incident/patch", "output/app.js", "output/\\u0000", "cannot be read"),
        ("incident/patch", '"output/app.js"', '{json = "output/app.js"}', "which is not JSON"),
        ("incident/patch", 'js = "output', 'main.js = "output', "a field name with a dot goes in quotes"),
        ("retries/mixed-failures", "base = 1", "base = 2", "steps[2].base must be"),
        ("retries/mixed-failures", "feedback = [1]", "feedback = [3]", "numbers of earlier attempts"),
        ("retries/mixed-failures", '["validator"]', '["invalid"]', "steps[1].reasons is 'invalid'"),
        (
            "retries/cut-off-then-missing",
            'base = "anchor", feedback = [1]',
            "base = 1, feedback = [1]",
            "unusable",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_fixture_fails_with_its_path_and_the_cause(tmp_path, name, old, new, cause):
    (tmp_path / "outside.js").touch()
    edit_manifest(folder := copy_of(name, tmp_path), old, new)
    error = failures(tmp_path)[folder.name]
    assert error.startswith(f"{folder / MANIFEST}: ")
    assert cause in error


def test_a_lost_manifest_a_link_out_and_other_bytes_are_named(tmp_path):
    (copy_of("incident/patch", tmp_path, "lost") / MANIFEST).unlink()
    (copy_of("incident/patch", tmp_path, "latin") / "output/app.js").write_bytes(b"caf\xe9")
    (copy_of("incident/patch", tmp_path, "wide") / MANIFEST).write_text("format = 1", encoding="utf-16")
    link = copy_of("incident/patch", tmp_path, "link") / "output/app.js"
    link.unlink()
    link.symlink_to(tmp_path / "latin/parent/app.js")
    os.truncate(copy_of("incident/patch", tmp_path, "huge") / "output/app.js", 1 << 27)
    found = failures(tmp_path)
    assert "over the limit of 64 MiB" in found["huge"]
    assert "No such file" in found["lost"]
    assert "output/app.js, which is not UTF-8" in found["latin"]
    assert "save it as UTF-8" in found["wide"]
    assert "lies outside the fixture" in found["link"]
