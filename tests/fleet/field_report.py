"""A synthetic history with exactly the counts of the field report."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

LARGE, MEDIUM = 6000, 4500
PAGE = "".join(f'<input id="field{n}">'.ljust(200) for n in range(20))
PATCH = "function addPhoneField() {\n  renderEverything();\n}\n"
# The share of its names and of its size that the JavaScript keeps.
KEPT = {
    "gutted": (0.1, 0.2),
    "cut": (0.25, 0.35),
    "renamed": (0.25, 0.45),
    "reworked": (0.45, 0.45),
    "tightened": (0.55, 0.39),
}


class Edit(NamedTuple):
    label: str
    change: str = "healthy"
    retried: bool = False


class Group(NamedTuple):
    model: str
    start: datetime
    size: int
    labels: dict[str, int]
    notable: dict[Edit, int]


def _day(day):
    return datetime(2026, 9, day, tzinfo=UTC)


GROUPS = [
    Group("older", _day(1), LARGE, {"continued": 150, "other": 27}, {}),
    Group("old", _day(3), LARGE, {"continued": 580, "restored": 3, "other": 117}, {}),
    Group("old", _day(10), MEDIUM, {"continued": 290, "other": 60}, {}),
    Group(
        "old",
        _day(10),
        LARGE,
        {"continued": 2647, "restored": 16, "other": 494},
        {
            Edit("continued", "gutted"): 15,
            Edit("continued", "cut"): 10,
            Edit("continued", "renamed"): 8,
            Edit("continued", "reworked"): 13,
            Edit("continued", "page"): 2,
            Edit("continued", "tightened"): 5,
            Edit("restored", "gutted"): 5,
            Edit("other", "gutted"): 10,
        },
    ),
    Group("new", _day(23), MEDIUM, {"continued": 90, "restored": 2, "other": 16}, {}),
    Group(
        "new",
        _day(23),
        LARGE,
        {"continued": 1167, "restored": 58, "other": 243},
        {
            Edit("continued", "gutted", retried=True): 60,
            Edit("continued", "cut"): 7,
            Edit("continued", "renamed"): 9,
            Edit("continued", "reworked"): 11,
            Edit("continued", "page"): 6,
            Edit("restored", "patch"): 7,
            Edit("restored", "patch", retried=True): 6,
            Edit("restored", "gutted"): 7,
            Edit("restored", "cut"): 2,
            Edit("restored", "reworked"): 2,
            Edit("other", "gutted", retried=True): 12,
            Edit("other", "gutted"): 10,
        },
    ),
]


def code(size, names=1.0, note=""):
    functions = "".join(
        f"function step{n}(order) {{ return order.total * {n}; }}\n" for n in range(round(20 * names))
    )
    return f"{functions}// {note}".ljust(round(size), "-")


def records():
    for number, group in enumerate(GROUPS):
        edits = _shuffled(group, Random(number))
        app, events = 0, []
        for position, edit in enumerate(edits):
            events = events or [{"kind": "generate", "fields": _whole(group)}]
            events += _events(edit, group, len(events))
            if edit.label == "other":  # Nothing follows it.
                start = group.start + timedelta(minutes=5 * position)
                for n, event in enumerate(events):
                    at = (start + timedelta(minutes=n)).isoformat()
                    yield {"app": f"app-{number}-{app}", "id": str(n), "at": at, **event}
                app, events = app + 1, []


def _shuffled(group, random):
    left, runs = dict(group.labels), []
    for edit, count in group.notable.items():
        # The edit after one that empties the page fills it again.
        for run in [[edit, Edit("continued")] if edit.change == "page" else [edit]] * count:
            runs.append(run)
            for each in run:
                left[each.label] -= 1
    left["other"] -= 1
    runs += [[Edit(label)] for label, count in left.items() for _ in range(count)]
    random.shuffle(runs)
    return [*(edit for run in runs for edit in run), Edit("other")]


def _whole(group, note=""):
    return {"html": PAGE, "css": "", "js": code(group.size, note=note)}


def _events(edit, group, position):
    fields = _whole(group, str(position))
    if edit.change in KEPT:
        names, size = KEPT[edit.change]
        fields["js"] = code(size * group.size, names)
    fields |= {"page": {"html": PAGE[:400]}, "patch": {"js": PATCH}}.get(edit.change, {})
    attempts = [{"output": fields | {"js": PATCH}, "errors": ["a rule is broken"]}] * edit.retried
    attempts.append({"output": fields, "errors": [], "output_tokens": len(fields["js"]) // 4})
    yield {"model": group.model, "fields": fields, "attempts": attempts}
    if edit.label == "restored":
        yield {"kind": "restore", "restores": str(position - 1)}
    elif edit.label == "continued" and edit.change in KEPT:  # Its anchor is too small for it to be counted.
        yield {"model": group.model, "fields": _whole(group)}
