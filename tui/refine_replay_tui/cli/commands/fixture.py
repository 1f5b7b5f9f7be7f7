"""`fixture`: curate regression fixtures, and run them."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from refine_replay.checks.names_size import parse_thresholds
from refine_replay.checks.rules import RULES
from refine_replay.errors import InputError
from refine_replay.fixtures.records import CLASSES, FixtureClass
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import POLICIES
from refine_replay.wording import plural
from refine_replay_tui.cli.options import db_argument, json_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Tone

if TYPE_CHECKING:
    from refine_replay.fixtures.runner import Result

_folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
_class_option = click.option(
    "--class", "kind", type=click.Choice(list(CLASSES)), required=True, help="What the fixture pins."
)
_reason_option = click.option("--reason", default="", help="Why the fixture exists. It is never redacted.")
_own_rule_option = click.option(
    "--rule",
    type=click.Choice(RULES),
    help="The rule that the class speaks of. Default: one that bears it out.",
)
_MARKS: dict[str, tuple[str, Tone]] = {
    "passed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "malformed": ("!", "bad"),
    "skipped": ("–", "muted"),
}


@click.group("fixture")
def command() -> None:
    """Curate and run regression fixtures.

    \b
    Example:
      refine-replay fixture add history.db booking/r73 fixtures --class destroyed
      refine-replay fixture run fixtures
    """


@command.command()
@db_argument
@click.argument("event_id", metavar="ID")
@_folder_argument
@_class_option
@_reason_option
@_own_rule_option
@click.option("--name", default="", help="The new folder's name. Default: made from the class and reason.")
@click.option("--attempt", type=click.IntRange(1), help="Pin this attempt's output.")
@click.option("--keep-original", is_flag=True, help="Do not redact: write the customer's own words.")
@click.option("--dry-run", is_flag=True, help="Print the manifest and list the files, and write nothing.")
@json_option
def add(
    db: str,
    event_id: str,
    folder: Path,
    kind: FixtureClass,
    reason: str,
    rule: RuleName | None,
    name: str,
    attempt: int | None,
    keep_original: bool,
    dry_run: bool,
    as_json: bool,
) -> Exit:
    """Pin a refine as a new, redacted fixture in the corpus DIR.

    \b
    Example:
      refine-replay fixture add history.db booking/r75 fixtures \\
        --class destroyed --reason "A patch replaced the whole script"
    """
    from refine_replay.fixtures.drafts import Curator
    from refine_replay.fixtures.layout import MANIFEST
    from refine_replay.fixtures.review import near_duplicates
    from refine_replay.store import find, recorded
    from refine_replay_tui.cli.snapshots import open_snapshot

    with open_snapshot(db) as snapshot:
        curator = Curator(*recorded(snapshot, find(snapshot, event_id)))
        draft = curator.draft(kind, reason, redacted=not keep_original, rule=rule, attempt=attempt)
        target = draft.folder_in(folder, name)
        for twin in near_duplicates(draft.fixture.case, folder):
            warn(f"warning: it is a near duplicate of {twin}")
    if keep_original:
        warn("warning: not redacted; the fixture holds the customer's own words")
    if not dry_run:
        draft.write(target)
    if as_json:
        facts = {"class": kind, "rule": draft.fixture.rule, "redacted": not keep_original}
        say_json({"path": str(target), **facts, "written": not dry_run, "files": list(draft.files)})
        return Exit.FINE
    redaction = "not redacted" if keep_original else "redacted"
    say((f"{'Would write' if dry_run else 'Wrote'} {target} ({kind}, {redaction}).", "strong"))
    say(" ".join(draft.notes))
    if dry_run:
        for path, content in draft.files.items():
            say(f"  {path}  {plural(len(content), 'byte')}")
        for line in ["", *draft.files[MANIFEST].decode().split("\n")]:
            say(line)
    return Exit.FINE


@command.command()
@_folder_argument
@click.option("--guard", metavar="CODE", help="Test your guard: package.module:function, or a JSON command.")
@click.option("--pipeline", metavar="CODE", help="Test your pipeline, named in the same way.")
@click.option(
    "--rule", type=click.Choice(RULES), help="Check one rule. A guard is held to substance by default."
)
@click.option(
    "--policy",
    type=click.Choice(list(POLICIES)),
    help="Check one policy. A pipeline is held to strict by default.",
)
@click.option(
    "--timeout", type=float, default=60, show_default=True, help="Seconds for one answer of a command."
)
@click.option(
    "--thresholds", metavar="KEPT,SIZE", help="Also list who changes sides if names-size used these."
)
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML to this file."
)
@json_option
def run(
    folder: Path,
    guard: str | None,
    pipeline: str | None,
    rule: RuleName | None,
    policy: PolicyName | None,
    timeout: float,
    thresholds: str | None,
    junit: Path | None,
    as_json: bool,
) -> Exit:
    """Run the fixtures at or below DIR.

    Exits with 1 if one fails, 2 if one is malformed or there is none, and 3 if nothing was checked.

    \b
    Example:
      refine-replay fixture run fixtures --guard "node guard.js" --junit fixtures.xml
    """
    from refine_replay.fixtures import review
    from refine_replay.fixtures.junit import junit_xml
    from refine_replay.fixtures.runner import run_corpus, summary
    from refine_replay.fixtures.subjects import choose_subject

    subject = choose_subject(guard=guard, pipeline=pipeline, rule=rule, policy=policy, timeout=timeout)
    others = parse_thresholds(thresholds) if thresholds else None
    if others and (guard or "names-size" not in subject.rules):
        raise InputError("--thresholds are those of the built-in names-size, which this run does not check")
    if junit:
        from refine_replay.store.overwriting import refuse_own_file

        refuse_own_file(junit)
    results = []
    for result in run_corpus(folder, subject):
        results.append(result)
        if not as_json:
            _print(result)
    warnings = review.warnings_about(results, folder)
    moves = review.moves(results, others) if others else []
    counts: Counter[str] = Counter(result.status for result in results)
    if as_json:
        say_json(
            {
                **{status: counts[status] for status in _MARKS},
                "fixtures": [result.as_json() for result in results],
                "warnings": warnings,
                "changes_sides": [move.as_json() for move in moves],
            }
        )
    else:
        say((summary(results), "strong"))
        if others:
            say(review.moves_in_words(moves, others))
        for move in moves:
            say(f"  {move.name} ({move.kind}) {move.words}")
    for problem in [f"error: {r.error}" for r in results if r.error] + [f"warning: {w}" for w in warnings]:
        warn(problem)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(junit_xml(results))
    if counts["malformed"]:
        return Exit.BAD_INPUT
    return Exit.FOUND if counts["failed"] else Exit.FINE if counts["passed"] else Exit.COULD_NOT_TELL


def _print(result: "Result") -> None:
    mark, tone = _MARKS[result.status]
    kind = f"  ({result.fixture.kind})" if result.fixture else ""
    say((f"{mark} {result.status:<9} {result.name}{kind}", tone))
    for check in result.checks:
        for line in f"{check.name}: {check.failure}".split("\n") if check.failure else ():
            say(f"    {line}")


@command.command("open")
@_folder_argument
def open_(folder: Path) -> Exit:
    """Open the corpus DIR on the Fixtures screen.

    \b
    Example:
      refine-replay fixture open fixtures
    """
    from refine_replay_tui.app import run_app
    from refine_replay_tui.screens.fixtures import FixturesScreen

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    return run_app(None, FixturesScreen(folder))


@command.command()
@_folder_argument
@_class_option
@_reason_option
@_own_rule_option
def reclassify(folder: Path, kind: FixtureClass, reason: str, rule: RuleName | None) -> Exit:
    """Give the fixture DIR a class, and pin what the rules and policies say today.

    \b
    Example:
      refine-replay fixture reclassify fixtures/hollowed-bodies --class destroyed
    """
    from refine_replay.fixtures import drafts

    fixture = drafts.reclassify(folder, kind, reason, rule)
    say(f"{folder} is now pinned as {kind}{f' under {fixture.rule}' if fixture.rule else ''}.")
    return Exit.FINE


@command.command("kept-words")
def kept_words() -> Exit:
    """List the words that redaction keeps.

    \b
    Example:
      refine-replay fixture kept-words | grep -ix acme
    """
    from refine_replay.fixtures.vocabulary import every_kept_word

    for word in every_kept_word():
        say(word)
    return Exit.FINE
