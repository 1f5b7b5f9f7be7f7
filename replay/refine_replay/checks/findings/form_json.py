"""Forms: a record that has to be typed as raw JSON."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from refine_replay.checks.findings.form_submits import CHECK, MAX_HANDLER
from refine_replay.checks.findings.reading.addresses import NOT_THE_APP
from refine_replay.checks.findings.reading.script import (
    FUNCTIONS,
    TAGS,
    Script,
    ancestors,
    arguments,
    child,
    entries,
    line_of,
    text_of,
    unwrapped,
)
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

_BOX = re.compile(r"<[tT]ext[aA]rea\b")
_JSON_BOX = re.compile(rf"{_BOX.pattern}(?:=>|[^<>]){{0,500}}?JSON")
_BODY = re.compile(r"body:\s*+(?!JSON\.)")
_PARSE = re.compile(r"JSON\.parse\(")
_WRITES = re.compile(r"""["'](?:POST|PUT|PATCH)["']|\.(?:post|put|patch)\(|\b(?:create|update|save)\w*+\(""")
_MEANT_FOR_JSON = re.compile(
    r"json|import|playground|console|test|config|setting|debug|admin|restore|editor|tool", re.I
)
_OTHER_INPUT = re.compile(r"""<(?:input(?![^<>]{0,200}type=["']submit)|select)\b""", re.I)
_PARSED_TO_USE = re.compile(
    r"JSON\.parse\((?:(?<=[=,] JSON\.parse\()|(?<=[=,(]JSON\.parse\())(?!localStorage)"
)


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field):
        return
    for line in project.fact(_raw_json_submits, field):
        if field != "js" or not _OTHER_INPUT.search(project.text("html")):
            message = "The form asks for the whole record as raw JSON. Give it one input for each field."
            yield Finding(CHECK, "blocker", field, line, message)


def _raw_json_submits(field: str, text: str) -> tuple[int, ...]:
    """The lines where what was typed into one box is saved as the whole record."""
    asks_for_json = _JSON_BOX.search(text) is not None
    may_be_sent_as_typed = (asks_for_json or "application/json" in text) and _BODY.search(text)
    if not (may_be_sent_as_typed or _PARSED_TO_USE.search(text)):
        return ()
    if (
        not _WRITES.search(text)
        or _OTHER_INPUT.search(text)
        or _MEANT_FOR_JSON.search(field.rpartition("/")[2])
    ):
        return ()
    script = Script(field, text)
    typed = {text_of(unwrapped(entries(box).get("value"))) for box in script.found(_BOX, *TAGS)} - {""}
    calls = script.found(_PARSE, "call_expression")
    parsed = [call for call in calls if _is_typed(script, next(iter(arguments(call)), None), typed)]
    sent = [
        body
        for body in script.found(_BODY, "pair")
        if _is_typed(script, child(body, "value"), typed)
        and "method" in (options := entries(body.parent))
        and (asks_for_json or "application/json" in text_of(options.get("headers")))
    ]
    return tuple(map(line_of, [*filter(_is_saved_whole, parsed), *sent]))


def _is_typed(script: Script, given: Node | None, typed: set[str]) -> bool:
    return text_of(given) in typed or text_of(script.value_of(given)).endswith(".value")


def _is_saved_whole(parse: Node) -> bool:
    function = next((node for node in ancestors(parse) if node.type in FUNCTIONS), None)
    if function is None or function.end_byte - function.start_byte > MAX_HANDLER:
        return False
    code = text_of(function)
    holder = text_of(child(parse.parent, "name") or child(parse.parent, "left") or parse)
    sent = r"(?:body\s*+:\s*+JSON\.stringify|\.(?:post|put|patch)|\b(?:create|update|save)\w*+)\((?:[^(),]*+,\s*+)?"
    return bool(_WRITES.search(code) and re.search(rf"{sent}{re.escape(holder)}\s*+[,)]", code))
