"""For tests that run the real toolchain."""

import json
import shutil
from pathlib import Path

import pytest

from refine_replay.verify.toolchain import Toolchain
from refine_replay.verify.toolchain.packages import Lent

NODE_MODULES = Path(__file__).parent / "packages/node_modules"
LENT = Lent(NODE_MODULES)
needs_packages = pytest.mark.skipif(
    not (NODE_MODULES.is_dir() and shutil.which("bwrap")),
    reason="needs bubblewrap, and what `make test` installs with npm",
)


def needs(*programs):
    lacking = [program for program in ("bwrap", *programs) if not shutil.which(program)]
    return pytest.mark.skipif(bool(lacking), reason=f"needs {' and '.join(lacking)}")


def package(dependencies=(), **scripts):
    return {
        "package.json": json.dumps({"scripts": scripts, "dependencies": dict.fromkeys(dependencies, "*")})
    }


def found(tool, fields, *more, **options):
    runs = [run for run in Toolchain(*more, **options).run(fields) if run.tool == tool]
    assert runs, f"{tool} was not tried"
    return [finding for run in runs for finding in run.findings]


def places(findings):
    return [(finding.severity, finding.field, finding.line) for finding in findings]


def edited(fields, *changes):
    """Each change is a text and what replaces it, in whichever file has it."""
    for old, new in changes:
        assert any(old in text for text in fields.values()), old
        fields = {name: text.replace(old, new) for name, text in fields.items()}
    return fields


def line_of(fields, name, text):
    return fields[name][: fields[name].index(text)].count("\n") + 1
