"""What any command that imports says of an imperfect history, on standard error."""

from refine_replay.store.imports import ImportReport
from refine_replay.wording import plural, short_id
from refine_replay_tui.cli.output import warn

_MOST_NAMED = 10


def warn_of_imperfections(report: ImportReport) -> None:
    for bad in report.skipped:
        warn(f"left out: {bad}")
    if unlisted := report.skipped_count - len(report.skipped):
        warn(f"left out: {plural(unlisted, 'more bad record')}")
    for message in report.warnings[:_MOST_NAMED]:
        warn(f"warning: {message}")
    for problem in report.problems[:_MOST_NAMED]:
        warn(f"warning: {problem.app}/{short_id(problem.id)}: {problem.message}")
    if unnamed := max(0, len(report.warnings) - _MOST_NAMED) + max(0, report.problem_count - _MOST_NAMED):
        warn(
            f"warning: and {unnamed:,} more; `import --json` lists them, and `history` shows each event's own"
        )
