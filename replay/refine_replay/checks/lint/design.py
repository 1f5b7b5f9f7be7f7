"""Design fidelity: warnings on an edit of an app that has a design stylesheet."""

import re
from collections import Counter
from collections.abc import Iterator

from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.triggers import Trigger, design_stylesheet
from refine_replay.checks.thresholds import FEWEST_DESIGNED_LINES, REWRITTEN_PAGE
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.values import Value, find

_LANDMARKS = ("nav", "header", "aside", "footer", "main")
_HEX_COLOUR = re.compile(r"(?<![\w/&])#(?:[0-9a-f]{6}|[0-9a-f]{8}|[0-9a-f]{3})(?![\w-])", re.I)
_SENTENCES = {
    "stylesheet": "The edit changed the design stylesheet. Leave it as it was, unless that was asked for.",
    "rewritten": "This designed page was rewritten whole. Change only the parts that the request concerns.",
    "dropped": "This designed page no longer has {}. Keep its navigation, layout and generated components.",
    "inline style": "The edit adds an inline style. Use the classes of {}.",
    "colour": "The edit adds a colour in hex. Use the variables of {}.",
}


class DesignDrift(Fault, frozen=True):
    check = "design"
    kind: str
    subject: str = ""

    def sentence(self) -> str:
        return _SENTENCES[self.kind].format(self.subject)


def in_edit(edit: Edit) -> Iterator[Fault]:
    name = design_stylesheet()
    # The stylesheet's folder, less the name given, holds the front end that it is for.
    folders = {field[: at.end()] for field in edit.changes for at in re.finditer("^|/", field)}
    for folder, sheet in sorted((one, one + name) for one in folders if one + name in edit.parent):
        for field, change in edit.changes.items():
            drifts = [("stylesheet", 1, "")] if field == sheet else []
            if field != sheet and field.startswith(folder) and not change.is_deleted:
                drifts += _drifts(edit, change, sheet)
            for kind, line, subject in drifts:
                yield DesignDrift(field, line, kind, subject, severity="warning")


def _drifts(edit: Edit, change: Change, sheet: str) -> Iterator[tuple[str, int, str]]:
    design = edit.parent.facts(sheet)
    classes = {name for rule in design.declarations for name in re.findall(r"\.([\w-]+)", rule.name)}
    if not Trigger("script page component style").is_about(change.field):
        return
    if "--" in design.text and (line := _first_new(_colours(change.before), _colours(change.after))):
        yield "colour", line, sheet
    before, after = (list(find(side, "element", "<")) for side in (change.before, change.after))
    if classes and (line := _first_new(_inline_styles(before), _inline_styles(after))):
        yield "inline style", line, sheet
    given = (
        value.words for tag in before for name, value in tag.entries.items() if name in ("class", "className")
    )
    if classes.isdisjoint(" ".join(given).split()):
        return
    lines = {line.strip() for line in change.before.text.splitlines() if any(map(str.isalnum, line))}
    kept = lines & {line.strip() for one in edit.changes.values() for line in one.after.text.splitlines()}
    if len(lines) >= FEWEST_DESIGNED_LINES and len(kept) < REWRITTEN_PAGE * len(lines):
        yield "rewritten", 1, ""
    parts = {tag.name for tag in before if tag.name in _LANDMARKS or tag.name[:1].isupper()} - {
        tag.name for tag in after
    }
    elsewhere = "".join(one.added for one in edit.changes.values() if one is not change)
    if dropped := sorted(name for name in parts if f"<{name}" not in elsewhere):
        yield "dropped", 1, ", ".join(f"<{name}>" for name in dropped)


def _inline_styles(tags: list[Value]) -> list[tuple[str, int]]:
    return [(tag.entries["style"].words, tag.entries["style"].line) for tag in tags if "style" in tag.entries]


def _colours(facts: Facts) -> list[tuple[str, int]]:
    """In strings and in the bodies of rules. A link to a place in the page is none."""
    spans = [*facts.strings, *(one.body for one in facts.declarations if one.kind == "rule" and one.body)]
    spans = [span for span in spans if not facts.text.endswith(("href=", "to="), 0, span.start)]
    found = {at.start(): at[0].lower() for span in spans for at in _HEX_COLOUR.finditer(facts.text, *span)}
    return [(colour, facts.line_at(at)) for at, colour in sorted(found.items())]


def _first_new(before: list[tuple[str, int]], after: list[tuple[str, int]]) -> int | None:
    new = Counter(text for text, _ in after) - Counter(text for text, _ in before)
    return next((line for text, line in after if text in new), None)
