"""Import git repositories, beside `git log -p --first-parent`. `make bench` runs it."""

import shutil
import subprocess

from refine_replay.model.fields import CORE_FIELDS, SENTINEL
from tests.benchmarks.processes import PROGRAM, cost_of

_LOG = ("log", "-p", "--first-parent", "--no-ext-diff", "--no-textconv")


def synthetic_repository(folder, events):
    """A fleet's edits as the commits of one project, with a folder for each app."""
    path = folder / "synthetic.git"
    shutil.rmtree(path, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", path], check=True)
    importer = ["git", "-C", path, "fast-import", "--quiet", "--force"]
    with subprocess.Popen(importer, stdin=subprocess.PIPE) as git:
        for event in events:
            if event.fields:
                author = f"committer Synthetic <> {event.at.timestamp():.0f} +0000\n"
                git.stdin.write(f"commit refs/heads/main\n{author}".encode() + _data(event.request or "Save"))
                for name in CORE_FIELDS:
                    if event.fields[name] != SENTINEL:
                        git.stdin.write(
                            f"M 644 inline {event.app}/app.{name}\n".encode() + _data(event.fields[name])
                        )
    subprocess.run(["git", "-C", path, "repack", "-adfq"], check=True)
    return path


def _data(text):
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())


def measure(repositories, folder, note):
    """The time of all imports over that of all logs."""
    logs, imports = [], []
    for repository in repositories:
        try:
            log = cost_of("git", "-C", repository, *_LOG).seconds
        except subprocess.CalledProcessError:
            note(f"{repository.name}: left out, since git log stops at a blob that the clone lacks")
            continue
        snapshot = folder / "repository.db"
        snapshot.unlink(missing_ok=True)
        logs.append(log)
        imports.append(cost_of(PROGRAM, "import", snapshot, repository).seconds)
        note(
            f"{repository.name:<42} log {log:5.2f} s, import {imports[-1]:5.2f} s, {imports[-1] / log:5.1f} ×"
        )
    return sum(imports) / sum(logs)
