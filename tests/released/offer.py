"""What a release offers to programs: its commands, flags, JSON keys and library, and the files that it stores.

`python -m tests.released.offer FOLDER`, run with a release installed, records all of that in a new folder here.
"""

import inspect
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import refine_replay
from refine_replay_tui.cli import cli, run

INCIDENT = Path(__file__).parents[1] / "incident.jsonl"
CALLS = (
    "import s.db incident.jsonl",
    "scan s.db",
    "triage s.db",
    "replay s.db retry-on-fragment/v3",
    "history s.db retry-on-fragment",
    "diff s.db retry-on-fragment/v3",
    "calibrate s.db",
    "canary s.db --baseline old-model --candidate new-model",
    "recover s.db retry-on-fragment",
    "check parent.js output.js",
    "verify output.js",
    "fixture add s.db retry-on-fragment/v3 corpus --class destroyed",
    "fixture run corpus",
    "forget s.db mixed-failures --yes",
)
SCRIPT = "".join(
    f"function showDay{n}(plan) {{ document.title = plan.day{n} + ' of {n}'; }}\n" for n in range(60)
)
GEMFILE = "".join(f'gem "{name}", "~> 2.1"\n' for name in ("rails", "puma", "sidekiq", "devise", "pagy"))


def offered():
    """One line for each thing that a program can rely on. It writes in the working folder."""
    Path("incident.jsonl").write_bytes(INCIDENT.read_bytes())
    Path("parent.js").write_text(SCRIPT)
    Path("output.js").write_text("showWeek();\n")
    lines = [*_flags(cli, ""), *_library()]
    for call in CALLS:
        with redirect_stdout(StringIO()) as printed:
            run([*call.split(), "--json"])
        name = " ".join(word for word in call.split()[:2] if word.isalpha())
        lines += _keys(json.loads(printed.getvalue()), f"json {name} ")
    return sorted(set(lines))


def _flags(group, lead):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield f"command {lead}{name}"
        if isinstance(command, click.Group):
            yield from _flags(command, f"{lead}{name} ")
        for option in command.params:
            for flag in option.opts if isinstance(option, click.Option) else ():
                yield f"flag {lead}{name} {flag}"
                yield from (
                    f"flag {lead}{name} {flag}={value}" for value in getattr(option.type, "choices", ())
                )


def _library():
    for name in refine_replay.__all__:
        value = getattr(refine_replay, name)
        members = inspect.getmembers(value) if inspect.isclass(value) and name != "InputError" else []
        for title, member in [
            (name, value),
            *((f"{name}.{key}", one) for key, one in members if key[0] != "_"),
        ]:
            yield f"library {title}"
            for place, given in enumerate(_parameters(member)):
                yield f"library {title}({'' if given.kind is given.KEYWORD_ONLY else f'{place}: '}{given.name})"
                if given.default is not given.empty:
                    yield f"library {title}({given.name} is optional)"


def _parameters(member):
    is_ours = callable(member) and member is not refine_replay.InputError
    return inspect.signature(member).parameters.values() if is_ours else ()


def _keys(value, path):
    for item in value if isinstance(value, list) else ():
        yield from _keys(item, f"{path}[]")
    for key, item in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from _keys(item, f"{path}.{key}")


def make_repository(folder):
    """Three commits with fixed hashes, of which the second loses the script. Gives that one's hash."""
    who = {f"GIT_{role}_{key}": "builder" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    folder.mkdir()

    def git(*arguments, day=1):
        when = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"2026-01-0{day}T12:00:00Z")
        return subprocess.check_output(
            ["git", *arguments], cwd=folder, env=os.environ | who | quiet | when, text=True
        )

    git("init", "-q", "-b", "main")
    (folder / "Gemfile").write_text(GEMFILE)
    (folder / "logo.png").write_bytes(b"\x89PNG\x00")
    for day, script in enumerate([SCRIPT, "let dark = true;\n", "let dark = false;\n"], 1):
        (folder / "app.js").write_text(script)
        git("add", "-A")
        git("commit", "-q", "-m", f"Day {day}", day=day)
    return git("rev-parse", "HEAD~1").strip()


def record(folder):
    folder.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch):
        (folder / "offer.txt").write_text("\n".join(offered()) + "\n")
        history = refine_replay.Recorder(folder / "history.jsonl", app="planner")
        history.version("v1", {"js": SCRIPT, "Gemfile": GEMFILE})
        history.version("v2", {"js": SCRIPT, "Gemfile": ""}, kind="refine")
        refused = refine_replay.run_refine(
            {"js": SCRIPT}, "Make it dark", model=lambda call: {"js": "let dark;"}
        )
        history.refine("v3", refused, model="a-model")
        commit = make_repository(Path("shop"))
        run(["import", "s.db", str(folder / "history.jsonl"), "shop"])
        run(["mark", "s.db", commit, "confirmed", "--note", "ticket 4821"])
        run(["triage", "s.db"])
        add = ["fixture", "add", "s.db"]
        corpus = str(folder / "fixtures")
        run([*add, commit, corpus, "--class", "destroyed", "--name", "destroyed"])
        run([*add, "retry-on-fragment/v3", corpus, "--class", "sequence", "--name", "sequence"])
        run(
            [
                *add,
                "planner/v2",
                corpus,
                "--class",
                "known-miss",
                "--rule",
                "substance",
                "--name",
                "known-miss",
            ]
        )
        run(["export", "s.db", "--out", str(folder / "export.jsonl")])
        with sqlite3.connect("s.db") as connection:
            connection.execute(
                "UPDATE sources SET location = 'gone/' || key"
            )  # They name the recording machine.
            connection.commit()
            connection.execute("VACUUM INTO ?", [str(folder / "snapshot.sqlite")])


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
