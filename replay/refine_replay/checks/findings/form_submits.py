"""Forms: a submit handler that does nothing, and a record that has to be typed as raw JSON."""

import re
from collections.abc import Iterator

from tree_sitter import Node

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
    statements,
    text_of,
    unwrapped,
)
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import ATTRIBUTES, markup_only
from refine_replay.checks.project.view import LineCounter
from refine_replay.checks.verdicts import Finding

CHECK = "forms"

_SUBMIT_ATTRIBUTE = re.compile(r"onSubmit\s*+=")
_SUBMIT_LISTENER = re.compile(r"""addEventListener\(\s*+["'`]submit|\.onsubmit\s*+=""")
_INLINE_HANDLER = re.compile(
    rf"""<form\s(?=({ATTRIBUTES})>)[^<>]{{0,500}}?onsubmit\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.I
)
_OTHER_LISTENER = re.compile(r"""(?:addEventListener\(\s*+["'`]|\.on|\son)(?:click|input|change|key)""", re.I)
_IDLE = re.compile(
    r"(?:[\w$]+\??\.(?:preventDefault|stopPropagation)\(\)|console\.\w+\(.*\)|return(?: false)?|null|undefined)?;?",
    re.S,
)
_UNFINISHED = re.compile(r"console\.|TODO|\{\s*+\}")
_SENDS = re.compile(r"""<(?:button|Button)\b(?![^<>]{0,300}type=["'](?:button|reset))|type=["']submit""")
_CLICK = re.compile(r"onClick=\{(?![^{}]{0,80}(?:[cC]ancel|[cC]lose|[rR]eset|[bB]ack|false|navigate))")
_PARSE = re.compile(r"JSON\.parse\(")
_WRITES = re.compile(r"""["'](?:POST|PUT|PATCH)["']|\.(?:post|put|patch)\(|\b(?:create|update|save)\w*+\(""")
_MEANT_FOR_JSON = re.compile(
    r"json|import|playground|console|test|config|setting|debug|admin|restore|editor|tool", re.I
)
_OTHER_INPUT = re.compile(r"""<(?:input(?![^<>]{0,200}type=["']submit)|select)\b""", re.I)
# Text that every handler which does nothing holds: most scripts need not be parsed.
_IDLE_SIGNS = (
    re.compile(r"preventDefault\(\);?\s*+(?:[})/]|return\b|[\w$]+\.stopPropagation)"),
    re.compile(r"console\.\w++\("),
    re.compile(r"return false"),
    re.compile(r"\{(?:(?<=[)>] \{)|(?<=[)>]\{))\s*+[}/]"),
    re.compile(r"=>\s*+(?:null|undefined)"),
)
_PARSED_TO_USE = re.compile(
    r"JSON\.parse\((?:(?<=[=,] JSON\.parse\()|(?<=[=,(]JSON\.parse\())(?!localStorage)"
)
_MAX_HANDLER = 4_000


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field):
        return
    for line in project.fact(_idle_submits, field):
        message = "The submit handler does nothing, so the form is never saved. Send or store its values."
        yield Finding(CHECK, "blocker", field, line, message)
    for line in project.fact(_raw_json_submits, field):
        if field != "js" or not _OTHER_INPUT.search(project.text("html")):
            message = "The form asks for the whole record as raw JSON. Give it one input for each field."
            yield Finding(CHECK, "blocker", field, line, message)


def _idle_submits(field: str, text: str) -> tuple[int, ...]:
    """The lines of submit handlers that do nothing, where nothing else in sight does the form's work."""
    if not any(sign.search(text) for sign in _IDLE_SIGNS):
        return ()
    script = Script(field, text)
    inline = _idle_inline(script, text) if language_of(field) == "html" else ()
    return (*_idle_in_jsx(script), *_idle_listeners(script, text), *inline)


def _does_nothing(function: Node | None) -> bool:
    if function is None or function.end_byte - function.start_byte > _MAX_HANDLER or function.has_error:
        return False
    return all(_IDLE.fullmatch(text_of(statement)) for statement in statements(function))


def _idle_in_jsx(script: Script) -> Iterator[int]:
    for tag in script.found(_SUBMIT_ATTRIBUTE, *TAGS):
        given = entries(tag)
        handler = script.function_of(given.get("onSubmit"))
        if (
            text_of(child(tag, "name")) == "form"
            and "action" not in given
            and handler
            and _does_nothing(handler)
        ):
            form = text_of(tag.parent if tag.type == "jsx_opening_element" else tag)
            # Without a button, stopping the submit is how a live search keeps Enter from reloading the page.
            if (_SENDS.search(form) or _UNFINISHED.search(text_of(handler))) and not _CLICK.search(form):
                yield line_of(handler)


def _idle_listeners(script: Script, text: str) -> Iterator[int]:
    has_other_listeners = None
    for node in script.found(_SUBMIT_LISTENER, "call_expression", "assignment_expression"):
        handler = script.function_of(child(node, "right") or next(iter(arguments(node)[1:]), None))
        if handler and _does_nothing(handler) and _stops_the_browser(handler):
            if has_other_listeners is None:
                has_other_listeners = _OTHER_LISTENER.search(text) is not None
            if _UNFINISHED.search(text_of(handler)) or not has_other_listeners:
                yield line_of(handler)


def _stops_the_browser(handler: Node) -> bool:
    """Otherwise the browser still sends the form to its `action`."""
    return not statements(handler) or re.search(r"preventDefault|return false", text_of(handler)) is not None


def _idle_inline(script: Script, text: str) -> Iterator[int]:
    if "onsubmit" not in text or _OTHER_LISTENER.search(text):
        return
    lines = LineCounter(text)
    for found in _INLINE_HANDLER.finditer(markup_only(text)):
        called = re.match(r"(?:return\s+)?([\w$]+)\(", found[2] or found[3] or "")
        handler = script.function_of(script.declared_in(script.root).get(called[1])) if called else None
        if handler and _does_nothing(handler) and _stops_the_browser(handler):
            yield lines.at(found.start())


def _raw_json_submits(field: str, text: str) -> tuple[int, ...]:
    """The lines where what was typed into one box is parsed and saved as the whole record."""
    if not _PARSED_TO_USE.search(text):
        return ()
    if (
        not _WRITES.search(text)
        or _OTHER_INPUT.search(text)
        or _MEANT_FOR_JSON.search(field.rpartition("/")[2])
    ):
        return ()
    script = Script(field, text)
    boxes = script.found(re.compile(r"<[tT]ext[aA]rea\b"), *TAGS)
    typed = {text_of(unwrapped(entries(box).get("value"))) for box in boxes} - {""}
    calls = script.found(_PARSE, "call_expression")
    return tuple(line_of(call) for call in calls if _is_typed(script, call, typed) and _is_saved_whole(call))


def _is_typed(script: Script, parse: Node, typed: set[str]) -> bool:
    given = next(iter(arguments(parse)), None)
    return text_of(given) in typed or text_of(script.value_of(given)).endswith(".value")


def _is_saved_whole(parse: Node) -> bool:
    function = next((node for node in ancestors(parse) if node.type in FUNCTIONS), None)
    if function is None or function.end_byte - function.start_byte > _MAX_HANDLER:
        return False
    code = text_of(function)
    holder = text_of(child(parse.parent, "name") or child(parse.parent, "left") or parse)
    sent = r"(?:body\s*+:\s*+JSON\.stringify|\.(?:post|put|patch)|\b(?:create|update|save)\w*+)\((?:[^(),]*+,\s*+)?"
    return bool(_WRITES.search(code) and re.search(rf"{sent}{re.escape(holder)}\s*+[,)]", code))
