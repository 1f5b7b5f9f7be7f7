"""The incident report, as Markdown or as one self-contained HTML file."""

from pathlib import Path
from typing import Literal, TypeAlias

from refine_replay.errors import InputError
from refine_replay.fleet.dossier import gather
from refine_replay.fleet.tallying import tallying
from refine_replay.model.verdicts import RuleName
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, is_sqlite
from refine_replay.store.upkeep.background import background_of
from refine_replay.store.upkeep.deepening import Deepening
from refine_replay_tui.report.html import as_html
from refine_replay_tui.report.markdown import as_markdown
from refine_replay_tui.report.sections import compose

Format: TypeAlias = Literal["markdown", "html"]


def report_text(
    snapshot: Snapshot,
    app: str | None,
    rule: RuleName,
    format: Format,
    *,
    redact: bool = False,
    render: bool = False,
    progress: Progress = no_progress,
) -> str:
    """With no `app`, the report is on the worst incident, and has the fleet's tables too."""
    dossier = gather(snapshot, app, rule, render=render, progress=progress)
    document = compose(dossier, redact=redact, with_fleet=app is None)
    return as_html(document) if format == "html" else as_markdown(document)


def write_report(snapshot: Snapshot, app: str | None, path: Path, rule: RuleName) -> None:
    """In the format that the name's ending asks for. It never overwrites, and leaves a screen free meanwhile."""
    check_target(path)
    background_of(snapshot, "review").run(Deepening())
    background_of(snapshot, "tally").run(tallying(rule))
    save(report_text(snapshot, app, rule, format_of(path)), path)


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
