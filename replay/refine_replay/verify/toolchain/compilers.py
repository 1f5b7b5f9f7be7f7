"""`cargo check` and `kotlinc`. A library that is not already on the machine makes either unverified."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from refine_replay.model.verdicts import Finding, Severity
from refine_replay.verify.processes import run_program
from refine_replay.verify.sandbox import APP, CannotRun
from refine_replay.verify.toolchain.failures import error_line, excuse
from refine_replay.verify.toolchain.installed import find_program, installation_of
from refine_replay.verify.toolchain.packages import folders_up
from refine_replay.verify.toolchain.workspace import Job, Outcome, Workspace

KOTLIN_BUILDS = ("build.gradle.kts", "build.gradle", "pom.xml")
_DIAGNOSTIC = re.compile(
    r"^(.{1,1000}?):(\d+):\d+: (error|warning)(?:\[\w+\])?: (.*)\n?(?=(.*))", re.MULTILINE
)
_NEWER_RUST = re.compile(r"feature `[\w-]+` is required|requires rustc|edition|E0554|E0658|lock file version")
# Cargo locks its home, so it gets an empty one that links to the crates which were already downloaded.
_CARGO_CHECK = """mkdir /tmp/.cargo && ln -s "$1/registry" "$1/git" /tmp/.cargo &&
exec cargo check --offline --quiet --workspace --message-format short
"""
_FIRST_MODERN_KOTLIN = (1, 9)


def cargo_jobs(workspace: Workspace) -> Iterator[Job]:
    """A crate inside another's folder is checked with that one."""
    manifests = workspace.named("Cargo.toml")
    for manifest in manifests:
        above = list(folders_up(posixpath.dirname(manifest)))[1:]
        if not any(posixpath.join(folder, "Cargo.toml") in manifests for folder in above):
            yield Job("cargo", manifest, partial(_cargo, workspace, manifest))


def kotlinc_jobs(workspace: Workspace) -> Iterator[Job]:
    """One for each module. Java files are only read, for the names that they declare."""
    modules: dict[str, list[str]] = {}
    for name in sorted(workspace.fields):
        if (
            name.endswith((".kt", ".java"))
            and workspace.has(name)
            and not re.search(r"src/\w*[tT]est/", name)
        ):
            modules.setdefault(workspace.project.nearest(name, *KOTLIN_BUILDS) or "", []).append(name)
    for build, files in modules.items():
        if any(name.endswith(".kt") for name in files):
            yield Job("kotlinc", build, partial(_kotlinc, workspace, build, files))


def _cargo(workspace: Workspace, manifest: str) -> Outcome:
    find_program("cargo", "install Rust")
    # With rustup, what is on the path only forwards to the compiler, which lies in the home folder.
    rustc = find_program("rustc", "install Rust", follow_links=False)
    compiler = run_program([str(rustc), "--print", "sysroot"], 30, folder=Path("/"))
    if compiler.status != 0:
        raise CannotRun(f"rustc does not run: {compiler.last_words()}")
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo").absolute()
    tools = [Path(compiler.last_words()), home / "registry", home / "git"]
    folder = posixpath.dirname(manifest)
    finished = workspace.sandbox.run(["sh", "-c", _CARGO_CHECK, "sh", str(home)], folder, tools)
    if finished.status and (
        lacking := re.search(r"(?:no matching package named|download) `([^`]+)`", finished.output)
    ):
        raise CannotRun(f"the crate {lacking[1]} is not on this machine: run `cargo fetch` beside {manifest}")
    if finished.status and _NEWER_RUST.search(finished.output):
        raise CannotRun(f"it may need another version of Rust ({error_line(finished.output)})")
    findings = [found for found, _ in _diagnostics(workspace, "cargo", finished.output, folder)]
    if finished.status and not any(found.severity == "blocker" for found in findings):
        if "failed to parse manifest" not in finished.output:
            raise CannotRun(error_line(finished.output))
        findings.append(
            Finding("cargo", "blocker", manifest, 0, f"Cargo refuses it: {finished.last_words(2)}")
        )
    if finished.status and (
        absent := [n for n in workspace.absent if n.rpartition("/")[2] in finished.output]
    ):
        raise CannotRun(f"it needs {absent[0]}, whose content was not kept")
    return Outcome(findings)


def _kotlinc(workspace: Workspace, build: str, files: list[str]) -> Outcome:
    kotlinc = find_program("kotlinc", "install Kotlin's command-line compiler")
    java = find_program("java", "install a Java runtime")
    home = kotlinc.parent.parent
    if (home / "libexec/kotlin").is_dir():  # As conda and Homebrew lay it out, behind a wrapper.
        home = home / "libexec/kotlin"
    is_whole = (home / "lib/kotlin-compiler.jar").exists()
    kotlinc, tools = (home / "bin/kotlinc", [home]) if is_whole else (kotlinc, installation_of(kotlinc))
    tools += [java.parent.parent, *Path("/etc").glob("java*")]
    command = [str(kotlinc), "-version", "-d", "/tmp/classes", *(f"{APP}/{name}" for name in files)]
    finished = workspace.sandbox.run(command, "", tools)
    said = _diagnostics(workspace, "kotlinc", finished.output, "")
    errors = [(found, source) for found, source in said if found.severity == "blocker"]
    if finished.status and not errors:
        excuse(workspace, finished.output, build)
        raise CannotRun(error_line(finished.output))
    unparsed = [
        found for found, _ in errors if re.match(r"(?i)syntax error|expecting|unexpected", found.message)
    ]
    version = re.search(r"kotlinc-jvm (\d+)\.(\d+)", finished.output)
    if unparsed and version and (int(version[1]), int(version[2])) < _FIRST_MODERN_KOTLIN:
        raise CannotRun(f"{version[0]} cannot parse {unparsed[0].field}, and may be too old for it")
    if unparsed:
        return Outcome(unparsed)
    for _, source in errors:
        if source.startswith("import "):  # Every name that it would have brought is an error too.
            raise CannotRun(
                f"kotlinc has only the standard library, and the app needs more: `{source.strip()}`"
            )
    return Outcome([found for found, _ in said])


def _diagnostics(workspace: Workspace, tool: str, output: str, folder: str) -> list[tuple[Finding, str]]:
    """Those in the app's own files, each with the line that follows it, where kotlinc quotes the source."""
    found = []
    for path, line, level, message, following in _DIAGNOSTIC.findall(output):
        severity: Severity = "blocker" if level == "error" else "style"
        if field := workspace.field_at(path, folder):
            found.append((Finding(tool, severity, field, int(line), message), following))
    return found
