"""`verify`: does one version work?"""

import json
import math
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from refine_replay.errors import InputError
from refine_replay.model.fields import SENTINEL, Fields
from refine_replay.settings import load_settings
from refine_replay_tui.cli.options import json_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.exits import Exit, exit_for

if TYPE_CHECKING:
    from refine_replay.store import Snapshot
    from refine_replay.verify.verification import Verification, Verifier

_TOOLS = ("ruff", "tsc", "build", "start-up", "probe", "cargo", "kotlinc")
_SEVERITIES = ("blocker", "warning", "style")
_SECONDS = click.FloatRange(0, 1e6, min_open=True)
_FILE = click.Path(dir_okay=False, path_type=Path)
_NEEDS = {
    "screenshot": "render",
    "bisect": "render",
    **dict.fromkeys(
        ("tool_seconds", "tool_megabytes", "severity", "packages", "probe", "scenario"), "toolchain"
    ),
    "judge_seconds": "judge",
    **dict.fromkeys(("out", "fixer", "max_rounds", "max_tokens", "max_seconds"), "fix"),
    "fixer_seconds": "fixer",
    "fix": "out",
}


class _Target(NamedTuple):
    fields: Fields
    app: str
    folder: Path | None = None
    snapshot: "Snapshot | None" = None
    request: str = ""
    earlier: Callable[[], Iterable[Fields]] = tuple
    key: int = 0


def _limit(
    flag: str, kind: "click.ParamType[Any]", default: float | None, words: str
) -> Callable[[Any], Any]:
    return click.option(flag, type=kind, default=default, show_default=True, metavar="N", help=words)


@click.command("verify")
@click.argument("target", metavar="TARGET|DB", type=click.Path())
@click.argument("event_id", metavar="[ID]", required=False)
@click.option("--render", is_flag=True, help="Open the app in Chromium, with no network. This runs its code.")
@click.option(
    "--bisect", is_flag=True, help="If it does not open, find the first earlier version that did not."
)
@click.option(
    "--screenshot", type=click.Path(dir_okay=False, path_type=Path), help="Save the render as a PNG file."
)
@click.option("--toolchain", is_flag=True, help="Run the app's compilers, build and backend, in a sandbox.")
@click.option(
    "--packages",
    metavar="DIR",
    multiple=True,
    help="Lend this node_modules or virtual environment, read-only.",
)
@click.option("--probe", is_flag=True, help="Send each create route a record, and read it back.")
@click.option(
    "--scenario", type=_FILE, multiple=True, help="Replay these requests on the backend. Repeatable."
)
@click.option("--contract", type=_FILE, help="Hold the backend's code to this OpenAPI document.")
@click.option(
    "--parent", type=click.Path(), help="The version before TARGET: its schema, and files since deleted."
)
@click.option("--requirements", type=_FILE, help="What the app must do, and rules that were not converted.")
@click.option("--judge", metavar="COMMAND", help="Ask this program whether each requirement is met.")
@_limit(
    "--judge-seconds", click.FloatRange(0, 86_400, min_open=True), 600, "Time for each answer of the judge."
)
@_limit("--tool-seconds", _SECONDS, 120, "Time for each tool.")
@_limit("--tool-megabytes", click.IntRange(64, 1 << 20), 2048, "Memory for each of a tool's processes.")
@click.option("--severity", metavar="TOOL=LEVEL", multiple=True, help="Such as tsc=blocker. Repeatable.")
@click.option(
    "--fix", is_flag=True, help="Run the auto-fix loop on the blockers. The original is never changed."
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="A new folder for the fixed version."
)
@click.option("--fixer", metavar="COMMAND", help="Hand the blockers that need a model to this program.")
@_limit("--fixer-seconds", _SECONDS, 600, "Time for each answer of the fixer.")
@_limit("--max-rounds", click.IntRange(1, 1000), 10, "The loop's budget of rounds.")
@_limit("--max-tokens", click.IntRange(1, 1 << 53), None, "The loop's budget of tokens.")
@_limit("--max-seconds", _SECONDS, None, "The loop's budget of time.")
@click.option(
    "--sarif", type=click.Path(dir_okay=False, path_type=Path), help="Also write the findings as SARIF."
)
@json_option
def command(target: str, event_id: str | None, as_json: bool, **options: Any) -> Exit:
    """Validate one version: print its findings and, on request, open, build or fix it.

    TARGET is a source file, a folder, or a .json object of fields. Without --render, --toolchain, --judge
    or --fixer, nothing is executed. Exit status: 0 ok, 1 a blocker, 3 unverified.

    \b
    Example:
      refine-replay verify my-app/ --sarif findings.sarif
      refine-replay verify fleet.db booking/r75 --render
      refine-replay verify my-app/ --toolchain --render --probe
      refine-replay verify my-app/ --fix --out fixed/
    """
    from refine_replay.store.overwriting import refuse_own_file
    from refine_replay.verify.fixer import CommandFixer
    from refine_replay.verify.fixing import fix_into
    from refine_replay.verify.repair.loop import Budget
    from refine_replay.verify.sarif import sarif_log
    from refine_replay_tui.cli.verify_output import show_fixed, show_verification

    _check_usage(target, options)
    if options["bisect"] and (options["fix"] or not event_id):
        raise InputError("--bisect searches a history: give DB and ID, and no --fix")
    with ExitStack() as opened:
        version = _recorded(target, event_id, opened) if event_id else _on_disk(target)
        fields, app, folder = version.fields, version.app, version.folder
        for path in filter(None, (options["sarif"], options["screenshot"])):
            refuse_own_file(path, version.snapshot)
        verifier = _verifier(version, options, opened)
        fixed = None
        if options["fix"]:
            command = options["fixer"]
            fixer = None if command is None else CommandFixer(command, folder, options["fixer_seconds"])
            budget = Budget(options["max_rounds"], options["max_tokens"], options["max_seconds"])
            on_round = (lambda done: warn(f"{done.words}.")) if fixer else None
            fixed = fix_into(options["out"], fields, app, verifier, fixer, budget, on_round)
        verification = fixed.verification if fixed else verifier.verify(fields)
        bisection = _bisected(version, verifier, verification) if options["bisect"] else None

    if as_json:
        say_json(verification.as_json() | {"fix": fixed.as_json() if fixed else None, "bisection": bisection})
    else:
        show_verification(verification)
        if fixed:
            show_fixed(fixed)
        if bisection:
            say()
            say((bisection["words"], "strong"))
    if options["sarif"]:
        place = (
            fixed.out if fixed else folder or (Path(target).parent if Path(target).name in fields else None)
        )
        options["sarif"].write_text(
            json.dumps(sarif_log(verification.findings, _from_here(place)), indent=2) + "\n"
        )
    if options["screenshot"] and verification.render and verification.render.screenshot:
        options["screenshot"].write_bytes(verification.render.screenshot)
    elif options["screenshot"]:
        warn("warning: there is no screenshot, since the app showed nothing")
    return exit_for([verification.verdict])


def _verifier(version: _Target, options: dict[str, Any], opened: ExitStack) -> "Verifier":
    """Every file that the options name is read here, so that a bad one is refused before anything runs."""
    from refine_replay.programs import program_named
    from refine_replay.verify.given_files import read_contract
    from refine_replay.verify.render import Renders
    from refine_replay.verify.render.renderer import read_platform_api
    from refine_replay.verify.requirements.judge import Judge
    from refine_replay.verify.requirements.listed import Asked, read_requirements
    from refine_replay.verify.sandbox import Limits
    from refine_replay.verify.toolchain import Toolchain
    from refine_replay.verify.toolchain.backend.scenario_files import read_scenario
    from refine_replay.verify.toolchain.packages import lent_from
    from refine_replay.verify.verification import Verifier

    settings = load_settings()
    verifier = Verifier(
        version.folder, version.app, platform_api=read_platform_api(settings), earlier=version.earlier
    )
    if options["parent"]:
        verifier = replace(verifier, earlier=partial(list, [_on_disk(options["parent"]).fields]))
    if options["contract"]:
        verifier = replace(verifier, contract=read_contract(options["contract"]))
    if options["toolchain"]:
        toolchain = Toolchain(
            version.folder,
            Limits(options["tool_seconds"], options["tool_megabytes"]),
            dict(map(_severity, options["severity"])),
            lent_from(
                options["packages"]
                or ([settings.packages] if settings.packages and not version.folder else [])
            ),
            options["probe"],
            [read_scenario(path) for path in options["scenario"]],
        )
        verifier = replace(verifier, toolchain=toolchain)
    if options["requirements"] or options["judge"] is not None:
        asked = read_requirements(options["requirements"]) if options["requirements"] else Asked()
        verifier = replace(verifier, asked=Asked(asked.request or version.request, asked.requirements))
    judge = (
        None
        if options["judge"] is None
        else program_named(options["judge"], timeout=options["judge_seconds"])
    )
    if judge or options["render"]:
        snapshot = version.snapshot or _own_snapshot(opened)
        renders = (
            opened.enter_context(Renders(snapshot, toolchain=verifier.toolchain))
            if options["render"]
            else None
        )
        verifier = replace(
            verifier, renders=renders, judge=Judge(judge, snapshot, version.app) if judge else None
        )
    return verifier


def _bisected(version: _Target, verifier: "Verifier", verification: "Verification") -> dict[str, Any]:
    from refine_replay.store import code_of, entry
    from refine_replay.verify.ancestors import ancestry
    from refine_replay.verify.render.bisection import bisect
    from refine_replay_tui.text.bisection import bisection_words

    snapshot = version.snapshot
    assert snapshot and verification.render
    versions, renders = list(ancestry(snapshot, version.key)), {version.key: verification.render}
    while key := (found := bisect(versions, renders)).next:
        renders[key] = verifier.render(code_of(snapshot, key) or {})
        warn(f"{entry(snapshot, key).short_id} {renders[key].words}")
    ends = {"first_broken": found.first_broken, "last_open": found.last_open}
    words = bisection_words(found, renders, lambda key: entry(snapshot, key).short_id)
    ids = {name: key and entry(snapshot, key).id for name, key in ends.items()}
    return {**ids, "between": found.between, "words": words}


def _check_usage(target: str, options: dict[str, Any]) -> None:
    source_of = click.get_current_context().get_parameter_source
    for name, needed in _NEEDS.items():
        if source_of(name) is click.core.ParameterSource.COMMANDLINE and not options[needed]:
            raise InputError(f"--{name.replace('_', '-')} needs --{needed}")
    for name, value in options.items():
        if isinstance(value, float) and math.isnan(value):  # It passes any range.
            raise InputError(f"--{name.replace('_', '-')} must be a number")
    for path in filter(None, (options["sarif"], options["screenshot"])):
        given = (
            target,
            options["contract"],
            options["requirements"],
            options["parent"],
            *options["scenario"],
        )
        if any(path.resolve() == Path(each).resolve() for each in given if each):
            raise InputError(f"{path} is what is being verified; name another file to write")
        if not (path.parent.is_dir() or path.parent == options["out"]):
            raise InputError(f"cannot create {path}: the folder {path.parent} does not exist")


def _severity(given: str) -> tuple[str, Any]:
    tool, _, level = given.partition("=")
    if tool not in _TOOLS or level not in _SEVERITIES:
        raise InputError(f"--severity takes {'|'.join(_TOOLS)}={'|'.join(_SEVERITIES)}, not {given!r}")
    return tool, level


def _on_disk(target: str) -> _Target:
    from refine_replay.sources.folders import read_version
    from refine_replay.store import is_sqlite

    path = Path(target).absolute()
    if is_sqlite(path) or target.endswith((".jsonl", ".jsonl.gz")):
        raise InputError(f"{target} holds many versions; name one: refine-replay verify {target} ID")
    fields = read_version(target)
    if unresolved := [name for name, value in fields.items() if value == SENTINEL]:
        raise InputError(f"{target} is not a whole version: {unresolved[0]} is a sentinel")
    return _Target(fields, path.resolve().name or "app", Path(target) if path.is_dir() else None)


def _recorded(db: str, event_id: str, opened: ExitStack) -> _Target:
    from refine_replay.store import find, version_of
    from refine_replay.verify.ancestors import versions_before
    from refine_replay_tui.cli.snapshots import open_snapshot

    snapshot = opened.enter_context(open_snapshot(db))
    entry = find(snapshot, event_id)
    earlier = partial(versions_before, snapshot, entry.key)
    return _Target(
        dict(version_of(snapshot, entry)), entry.app, None, snapshot, entry.request or "", earlier, entry.key
    )


def _own_snapshot(opened: ExitStack) -> "Snapshot":
    """Where the verdicts on files and folders are kept."""
    from refine_replay.store import Snapshot

    folder = load_settings().data_folder
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return opened.enter_context(Snapshot(folder / "renders.db", create=True))


def _from_here(folder: Path | None) -> str:
    """Code scanning wants paths from the repository's root, where its jobs run."""
    path = os.path.relpath(folder) if folder else "."
    return "" if path == "." or path.split(os.sep)[0] == ".." else Path(path).as_posix()
