"""The incident report, as Markdown or as one self-contained HTML file."""

from pathlib import Path
from typing import Literal, TypeAlias

from refine_replay.errors import InputError
from refine_replay.fleet.dossier import gather, without_words
from refine_replay.fleet.tallying import tallying
from refine_replay.model.verdicts import RuleName
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, is_sqlite
from refine_replay.store.upkeep.background import background_of
from refine_replay.store.upkeep.deepening import Deepening
from refine_replay_tui.report.html import as_html
from refine_replay_tui.report.markdown import as_markdown
from refine_replay_tui.report.sections import for_engineers, for_the_customer

Format: TypeAlias = Literal["markdown", "html"]


def report_text(
    snapshot: Snapshot,
    app: str | None,
    rule: RuleName,
    format: Format,
    *,
    customer: bool = False,
    redact: bool = False,
    render: bool = False,
    progress: Progress = no_progress,
) -> str:
    """With no `app`, the report is on the whole fleet, which is for engineers only."""
    dossier = gather(snapshot, app, rule, render=render, with_rates=not customer, progress=progress)
    compose = for_the_customer if customer else for_engineers
    document = compose(without_words(dossier) if redact else dossier, redact=redact)
    return as_html(document) if format == "html" else as_markdown(document)


def write_report(
    snapshot: Snapshot, app: str | None, path: Path, rule: RuleName, *, customer: bool = False
) -> None:
    """In the format that the name's ending asks for. It never overwrites, and leaves a screen free meanwhile."""
    check_target(path)
    background_of(snapshot, "review").run(Deepening())
    if not customer:
        background_of(snapshot, "tally").run(tallying(rule))
    save(report_text(snapshot, app, rule, format_of(path), customer=customer), path)


def format_of(path: Path) -> Format:
    return "html" if path.suffix.lower() in (".html", ".htm") else "markdown"


def check_target(path: Path, *, overwrite: bool = False) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file, such as {path / 'report.html'}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if is_sqlite(path):
        raise InputError(f"{path} is a database, and is never replaced by a report")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already; choose another name, or pass --force to report")


def save(report: str, path: Path, *, overwrite: bool = False) -> None:
    with path.open("w" if overwrite else "x", encoding="utf-8") as file:
        file.write(report)
