"""A standing in plain words, and the lines of code that show it."""

from collections.abc import Sequence
from textwrap import dedent

from refine_replay.checks.faults import Fault
from refine_replay.incidents.standing.absence import Fate, Loss
from refine_replay.incidents.standing.damage import Damage
from refine_replay.incidents.standing.symptoms import gravity, symptom
from refine_replay.incidents.summaries import short_path
from refine_replay.syntax.project import Project
from refine_replay.wording import listed, percent, plural

NO_LIVE_FAULT = "its fault is gone, or lies in code that the app no longer loads"

_FATES: dict[Fate, str] = {
    "back": "what {} lost is back",
    "rewritten": "{} has been rewritten since",
    "removed": "{} has been removed since",
    "outgrown": "what {} lost never came back, but the app has moved on",
    "unused": "the app does not load {}",
}
_LINES_SHOWN = 6
_WIDEST_LINE = 200


def of_faults(project: Project, faults: Sequence[Fault], culprit: str) -> tuple[str, str]:
    """The sentence and the preview."""
    first = min(faults, key=lambda fault: (gravity(fault), fault.field, fault.line))
    more = f" (+{plural(len(faults) - 1, 'more fault')})" if len(faults) > 1 else ""
    doubt = "" if first.severity == "blocker" else ", though middleware or a redirect may answer it"
    return symptom(first, culprit) + doubt + more, _excerpt(project, first.field, first.line, 1)


def of_fate(field: str, fate: Fate) -> str:
    return _FATES[fate].format(short_path(field))


def of_absence(project: Project, absent: Sequence[Loss], damage: Damage, asked: str | None) -> str:
    first, place = absent[0], short_path(absent[0].field)
    if first.holder(project) is None:
        fields = [short_path(loss.field) for loss in absent if loss.field not in project]
        what = f"{listed(fields, 3)} {'has' if len(fields) == 1 else 'have'} been gone"
    else:
        part = f"{percent(first.share)} of its code"
        others = f" (+{plural(len(absent) - 1, 'field')})" if len(absent) > 1 else ""
        what = f"{place}{others} has lacked {listed(first.absent_names(project), 2) or part}"
    guess = f", probably as asked: the request says “{asked}”" if asked else ""
    return f"{what} since {damage.short_id}{guess}"


def lost_lines(parent: Project, loss: Loss) -> str:
    return _excerpt(parent, loss.field, loss.start(), _LINES_SHOWN)


def field_shown(preview: str) -> str:
    return preview.partition("\n")[0].rpartition(":")[0]


def _excerpt(project: Project, field: str, line: int, count: int) -> str:
    lines = project.text(field).split("\n", line - 1 + count)[line - 1 : line - 1 + count]
    code = dedent("\n".join(text[:_WIDEST_LINE].rstrip().expandtabs(4) for text in lines)).strip("\n")
    return f"{field}:{line}\n{code}" if code else ""
