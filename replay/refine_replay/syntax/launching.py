"""What it takes to start a file: the web app that it makes, and the settings that it needs."""

from typing import NamedTuple

from tree_sitter import Node

from refine_replay.syntax.facts import Facts
from refine_replay.syntax.statements import Statement

_FALLBACKS = ("or", "||", "??")


class Setting(NamedTuple):
    """An environment variable that is read with no default, and the name that it is kept under, if any."""

    variable: str
    kept_as: str


class Launch(NamedTuple):
    """`apps` pairs each web framework that is set up with the offset. `serves`: the file starts a server.

    `makes` are the functions whose results it assigns.
    """

    apps: list[tuple[str, int]]
    serves: bool
    makes: list[str]
    settings: list[Setting]


def launch_of(facts: Facts) -> Launch:
    parts = list(facts.read(_read))
    return Launch(
        [(framework, at + offset) for at, part in parts for framework, offset in part.apps],
        any(part.serves for _, part in parts),
        [name for _, part in parts for name in part.makes],
        [setting for _, part in parts for setting in part.settings],
    )


def _read(statement: Statement) -> Launch:
    matches = [found for _, found in statement.matches("launch")]

    def nodes(capture: str) -> list[Node]:
        return [found[capture][0] for found in matches if capture in found]

    def texts(capture: str) -> list[str]:
        return [statement.text_of(node)[:300] for node in nodes(capture)]

    apps = [(statement.text_of(node), statement.span(node).start) for node in nodes("app")]
    reads = zip(texts("setting"), nodes("read"), strict=True)
    settings = [Setting(name, _kept_as(statement, read)) for name, read in reads if not _has_default(read)]
    return Launch(apps, bool(nodes("serves")), texts("makes"), settings)


def _has_default(read: Node) -> bool:
    operator = read.parent and read.parent.child_by_field_name("operator")
    return bool(operator and operator.type in _FALLBACKS and operator.start_byte > read.start_byte)


def _kept_as(statement: Statement, read: Node) -> str:
    holder = read.parent
    while holder and holder.type in ("as_expression", "non_null_expression"):
        holder = holder.parent
    name = holder and (holder.child_by_field_name("name") or holder.child_by_field_name("left"))
    return statement.text_of(name) if name and name.type == "identifier" else ""
