"""Table settings: a JSX attribute that held a generated table's settings as strict JSON, and no longer does."""

import json
import re
from collections.abc import Iterator

from refine_replay.checks.edit import Change
from refine_replay.checks.faults import Fault
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.values import find

_QUOTED_KEYS = re.compile(r'\{\s*"')


class LooseTableSettings(Fault, frozen=True):
    check = "table-settings"
    tag: str
    attribute: str
    reason: str

    def sentence(self) -> str:
        return (
            f"{self.attribute} of <{self.tag}> is no longer strict JSON ({self.reason}). "
            "Use double quotes, and no comments, variables or closing commas."
        )


def in_change(change: Change) -> Iterator[Fault]:
    if _QUOTED_KEYS.search(change.before.text):
        before = {key: text for key, text, _ in _settings(change.before)}
        before = {key: text for key, text in before.items() if _QUOTED_KEYS.match(text.lstrip("[ \r\n"))}
        for key, text, line in _settings(change.after):
            if key in before and not _why_not_json(before[key]) and (why := _why_not_json(text)):
                yield LooseTableSettings(change.field, line, key[0], key[2], why)


def _settings(facts: Facts) -> Iterator[tuple[tuple[str, object, str], str, int]]:
    """Each under its table's tag, its id or else its place among the tables, and the attribute's name."""
    tables = (
        tag for tag in find(facts, "element", "able", "Grid") if re.search("Table|Grid|^table$", tag.name)
    )
    for place, tag in enumerate(one for one in tables if one.entries):
        identity = tag.entries["id"].text if "id" in tag.entries else place
        for name, value in tag.entries.items():
            if text := value.text if value.kind in ("object", "list") else value.string:
                yield (tag.name, identity, name), text, value.line


def _why_not_json(text: str) -> str | None:
    try:
        json.loads(text, parse_constant=int)  # int refuses NaN and Infinity, as strict JSON does.
    except (ValueError, RecursionError) as error:
        at = getattr(error, "pos", 0)
        return f"near {text[at : at + 20].strip()}"
    return None
