"""The toolchain's checks, in real bubblewrap."""

import os
import sys

import pytest

from refine_replay.errors import InputError
from refine_replay.model.fields import omitted
from refine_replay.sources.folders import read_version, write_version
from refine_replay.verify.sandbox import CannotRun, Limits, Sandbox
from refine_replay.verify.toolchain import Toolchain
from refine_replay.verify.toolchain.packages import lent_from
from tests.verify.tools import found, needs, package, places

FLASK = "from flask import Flask\n\napp = Flask(__name__)\n"
TSCONFIG = '{"compilerOptions": {"strict": true, "types": [], "lib": ["es2020"]}}'


@needs()
def test_the_sandbox_shows_only_a_copy_of_the_app(tmp_path, monkeypatch):
    write_version({"app/a.txt": "mine", "private.txt": "x"}, tmp_path)
    monkeypatch.setenv("SOME_SETTING", "x")
    script = 'cat a.txt; echo changed > a.txt; test -e "$1" || echo " hidden $SOME_SETTING"; test -w /source || echo ro'
    ran = Sandbox(tmp_path / "app").run(["sh", "-c", script, "sh", str(tmp_path / "private.txt")])
    assert (ran.output, (tmp_path / "app/a.txt").read_text()) == ("mine hidden \nro\n", "mine")


@needs("node", "npm")
def test_a_build_never_reaches_a_listener_on_loopback(listener):
    fields = package(build="node b.js") | {"b.js": f"require('net').connect({listener.port}, '127.0.0.1')"}
    [finding] = found("build", fields)
    assert (finding.severity, "network" in finding.message) == ("unverified", True)
    assert not listener.was_reached()


@needs()
def test_the_sandbox_limits_time(tmp_path):
    with pytest.raises(CannotRun, match=r"did not finish in 0\.3 s"):
        Sandbox(tmp_path, Limits(seconds=0.3)).run(["sleep", "60"])


@needs("node", "npm")
def test_running_out_of_memory_is_unverified():
    fields = package(build="node b.js") | {"b.js": "Buffer.alloc(900e6)"}
    assert found("build", fields) == []
    [finding] = found("build", fields, limits=Limits(megabytes=700))
    assert (finding.severity, "memory" in finding.message) == ("unverified", True)


def test_with_no_sandbox_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    [finding] = found("start-up", {"app.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n{FLASK}"})
    assert (finding.severity, "apt install bubblewrap" in finding.message) == ("unverified", True)
    assert not (tmp_path / "ran").exists()


def test_a_sandbox_that_the_system_refuses_is_unverified(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1"
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    [finding] = found("start-up", {"app.py": FLASK})
    assert (finding.severity, "No permissions" in finding.message) == ("unverified", True)


def test_a_missing_tool_is_unverified(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    [finding] = found("ruff", {"a.py": "x = 1\n"})
    assert (finding.severity, "pip install ruff" in finding.message) == ("unverified", True)


def test_no_tool_applies_to_a_plain_page():
    assert Toolchain().run({"html": "<p>Hi", "js": "1"}) == []


@needs()
def test_ruff():
    assert found("ruff", {"a.py": "print(1)\n"}) == []
    faulty = {"a b/c.py": "import os\n\nprint(total)\n"}
    assert places(found("ruff", faulty)) == [("style", "a b/c.py", 1), ("blocker", "a b/c.py", 3)]
    assert {f.severity for f in found("ruff", faulty, severities={"ruff": "warning"})} == {"warning"}


@needs("node", "npm", "tsc")
def test_tsc():
    assert found("tsc", {"web/tsconfig.json": TSCONFIG, "web/a.ts": "export const a: number = 1;"}) == []
    faulty = {"web/tsconfig.json": TSCONFIG, "web/a.ts": "export const a: number = 'x';\nnope();"}
    assert places(found("tsc", faulty)) == [("warning", "web/a.ts", 1), ("blocker", "web/a.ts", 2)]


@needs("node", "npm", "tsc")
def test_tsc_follows_a_configuration_that_only_refers_to_others():
    root = '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}'
    fields = {"tsconfig.json": root, "tsconfig.app.json": TSCONFIG, "a.ts": "nope();"}
    assert places(found("tsc", fields)) == [("blocker", "a.ts", 1)]


@needs("node", "npm")
def test_the_build_uses_installed_packages_and_leaves_the_folder_as_it_was(tmp_path):
    script = "const fs = require('fs');\nfs.writeFileSync('node_modules/.cache', require('pad'));\nfs.rmSync('b.js');"
    fields = package(["pad"], build="node b.js") | {"b.js": script}
    write_version(fields, tmp_path)
    [finding] = found("build", fields, tmp_path)
    assert (finding.severity, "npm install" in finding.message) == ("unverified", True)
    write_version({"node_modules/pad/index.js": "module.exports = 'x'"}, tmp_path)
    assert found("build", fields, tmp_path) == []
    assert (read_version(tmp_path), os.listdir(tmp_path / "node_modules")) == (fields, ["pad"])


@needs("node", "npm")
def test_a_failing_build_is_a_blocker_at_its_line():
    [finding] = found("build", package(build="node b.js") | {"b.js": "\nnope();"})
    assert places([finding]) == [("blocker", "b.js", 2)]
    assert finding.message == "The build fails: ReferenceError: nope is not defined"


@needs("node", "npm")
def test_a_build_is_not_blamed_for_a_file_that_the_history_left_out():
    fields = package(build="cat app.wasm") | {"app.wasm": omitted("binary")}
    assert places(found("build", fields)) == [("unverified", "package.json", 0)]


@needs("node", "npm")
def test_a_picture_that_the_history_left_out_has_a_stand_in():
    assert found("build", package(build="cat logo.png") | {"logo.png": omitted("binary")}) == []


@needs("node", "npm")
def test_lent_packages_serve_a_version_with_no_folder(tmp_path):
    write_version({"node_modules/pad/index.js": ""}, tmp_path)
    lent = lent_from([tmp_path])
    fields = package(["pad"], build="node b.js") | {"b.js": "require('pad')"}
    assert found("build", fields, lent=lent) == []
    for lacking in (package(["pad", "trim"], build="true"), fields | {"b.js": "require('trim')"}):
        [finding] = found("build", lacking, lent=lent)
        assert (finding.severity, "lacks trim" in finding.message) == ("unverified", True)


@pytest.mark.parametrize(("name", "cause"), [("gone", "no such folder"), (".", "neither")])
def test_a_folder_with_no_packages_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        lent_from([tmp_path / name])


@pytest.mark.parametrize(
    "fields",
    [
        package(dev="vite"),
        package(dev="next dev"),
        {"go.mod": "module shop", "main.go": "package main"},
        {"main.rs": "fn main() {}"},
        {"app.py": "import streamlit"},
        {"server.ts": "import express from 'express';\nexpress().listen(3000);"},
    ],
)
def test_an_app_that_was_never_started_is_unverified(fields):
    [finding] = found("start-up", fields)
    assert (finding.severity, "never started" in finding.message) == ("unverified", True)


CRATE = {"core/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'}


@needs("cargo")
def test_cargo_check():
    assert found("cargo", CRATE | {"core/src/main.rs": "fn main() {}"}) == []
    faulty = CRATE | {"core/src/main.rs": "fn main() {\n    total();\n}"}
    assert places(found("cargo", faulty)) == [("blocker", "core/src/main.rs", 2)]


@needs("cargo")
def test_a_crate_that_is_not_there_is_unverified():
    manifest = CRATE["core/Cargo.toml"] + '[dependencies]\nprices = "1"\n'
    [finding] = found("cargo", {"Cargo.toml": manifest, "src/main.rs": "fn main() {}"})
    assert (finding.severity, "crate prices" in finding.message) == ("unverified", True)


@needs("kotlinc")
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("fun main() {\n    println(1)\n}", []),
        ("fun main() {\n    println(total)\n}", [("blocker", "src/Main.kt", 2)]),
        ("import android.app.Activity\nclass Main : Activity()", [("unverified", "", 0)]),
    ],
)
def test_kotlinc(source, expected):
    assert places(found("kotlinc", {"src/Main.kt": source})) == expected
