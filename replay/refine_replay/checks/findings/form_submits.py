"""Forms: a submit handler that does nothing."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from refine_replay.checks.findings.reading.addresses import NOT_THE_APP
from refine_replay.checks.findings.reading.script import (
    TAGS,
    Script,
    arguments,
    child,
    entries,
    line_of,
    statements,
    text_of,
)
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import ATTRIBUTES, markup_only
from refine_replay.checks.project.view import LineCounter
from refine_replay.model.verdicts import Finding

CHECK = "forms"
MAX_HANDLER = 4_000  # bytes; a longer one does something

_SUBMIT_ATTRIBUTE = re.compile(r"onSubmit\s*+=")
_SUBMIT_LISTENER = re.compile(r"""addEventListener\(\s*+["'`]submit|\.onsubmit\s*+=""")
_INLINE_HANDLER = re.compile(
    rf"""<form\s(?=({ATTRIBUTES})>)[^<>]{{0,500}}?onsubmit\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.I
)
_OTHER_LISTENER = re.compile(r"""(?:addEventListener\(\s*+["'`]|\.on|\son)(?:click|input|change|key)""", re.I)
_ANY_LISTENER = (_OTHER_LISTENER, _SUBMIT_LISTENER, re.compile(r"\.(?:submit|click|on)\(|\s(?:@|v-on:|hx-)"))
_STOPS = re.compile(r"preventDefault|return false")
_IDLE = re.compile(
    r"(?:[\w$]+\??\.(?:preventDefault|stopPropagation)\(\)|console\.\w+\(.*\)|return(?: false)?|null|undefined)?;?",
    re.S,
)
_UNFINISHED = re.compile(r"console\.|TODO|\{\s*+\}")
_SENDS = re.compile(r"""<(?:button|Button)\b(?![^<>]{0,300}type=["'](?:button|reset))|type=["']submit""")
_MAY_BE_LIVE = re.compile(r"<[A-Z]|\b(?:on(?!Submit)[A-Z]\w*+|ref)=|[>\s]\{(?<!=> \{)(?<!=>\{)")
_CLICK = re.compile(r"onClick=\{(?![^{}]{0,80}(?:[cC]ancel|[cC]lose|[rR]eset|[bB]ack|false|navigate))")
# Text that every handler which does nothing holds: most scripts need not be parsed.
_IDLE_SIGNS = (
    re.compile(r"preventDefault\(\);?\s*+(?:[})/]|return\b|[\w$]+\.stopPropagation)"),
    re.compile(r"console\.\w++\("),
    re.compile(r"return false"),
    re.compile(r"\{(?:(?<=[)>] \{)|(?<=[)>]\{))\s*+[}/]"),
    re.compile(r"=>\s*+(?:null|undefined)"),
)


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field):
        return
    for line in (*_idle_in_scripts(project, field), *_idle_inline(project, field)):
        message = "The submit handler does nothing, so the form is never saved. Send or store its values."
        yield Finding(CHECK, "blocker", field, line, message)


def _idle_in_scripts(project: Project, field: str) -> Iterator[int]:
    for line, is_sure in project.fact(_idle_submits, field):
        if is_sure or not project.derived(_listens_to, _OTHER_LISTENER):
            yield line


def _listens_to(project: Project, listener: re.Pattern[str]) -> bool:
    """Whether a page or a plain script has such a listener, which may do the form's work."""
    return any(listener.search(project.text(field)) for field in project.in_language("html", "javascript"))


def _idle_submits(field: str, text: str) -> tuple[tuple[int, bool], ...]:
    """The lines of submit handlers that do nothing, and whether that is a fault whatever else listens."""
    if not any(sign.search(text) for sign in _IDLE_SIGNS):
        return ()
    script = Script(field, text)
    return (*((line, True) for line in _idle_in_jsx(script)), *_idle_listeners(script))


def _does_nothing(function: Node | None) -> bool:
    if function is None or function.end_byte - function.start_byte > MAX_HANDLER or function.has_error:
        return False
    return all(_IDLE.fullmatch(text_of(statement)) for statement in statements(function))


def _idle_in_jsx(script: Script) -> Iterator[int]:
    for tag in script.found(_SUBMIT_ATTRIBUTE, *TAGS):
        given = entries(tag)
        handler = _passed_on_to(script, script.function_of(given.get("onSubmit")))
        if (
            text_of(child(tag, "name")) == "form"
            and "action" not in given
            and handler
            and _does_nothing(handler)
        ):
            form = text_of(tag.parent if tag.type == "jsx_opening_element" else tag)
            # Without a button, stopping the submit is how a live search keeps Enter from reloading the page.
            is_meant_to_send = _SENDS.search(form) or ("<input" in form and not _MAY_BE_LIVE.search(form))
            if (is_meant_to_send or _UNFINISHED.search(text_of(handler))) and not _CLICK.search(form):
                yield line_of(handler)


def _passed_on_to(script: Script, handler: Node | None) -> Node | None:
    """`save` of `(event) => save(event)`."""
    body = statements(handler) if handler else []
    is_one_call = len(body) == 1 and body[0].type == "call_expression"
    return (script.function_of(child(body[0], "function")) if is_one_call else None) or handler


def _idle_listeners(script: Script) -> Iterator[tuple[int, bool]]:
    for node in script.found(_SUBMIT_LISTENER, "call_expression", "assignment_expression"):
        handler = script.function_of(child(node, "right") or next(iter(arguments(node)[1:]), None))
        if handler and _does_nothing(handler) and _stops_the_browser(handler):
            yield line_of(handler), _UNFINISHED.search(text_of(handler)) is not None


def _stops_the_browser(handler: Node) -> bool:
    """Otherwise the browser still sends the form to its `action`."""
    return not statements(handler) or _STOPS.search(text_of(handler)) is not None


def _idle_inline(project: Project, field: str) -> Iterator[int]:
    """Forms whose `onsubmit` attribute does nothing, by itself or through a function of the page's scripts."""
    for line, code in project.fact(_inline_handlers, field) if language_of(field) == "html" else ():
        if called := re.fullmatch(r"(?:return\s+)?([\w$]+)\([\w$, ]*+\);?", code):
            loaded = (project.resolve(field, tag).field for tag in project.module(field).imports)
            scripts = {field, "js" if field == "html" else "", *loaded}
            is_idle = {project.fact(_idle_functions, script).get(called[1]) for script in scripts if script}
            is_idle -= {None}
        else:
            steps = filter(None, map(str.strip, code.split(";")))
            is_idle = {bool(_STOPS.search(code)) and all(map(_IDLE.fullmatch, steps))}
        if is_idle == {True} and not any(project.derived(_listens_to, other) for other in _ANY_LISTENER):
            yield line


def _inline_handlers(field: str, text: str) -> tuple[tuple[int, str], ...]:
    lines = LineCounter(text)
    forms = _INLINE_HANDLER.finditer(markup_only(text)) if "onsubmit" in text else ()
    return tuple((lines.at(form.start()), (form[2] or form[3] or "").strip()) for form in forms)


def _idle_functions(field: str, text: str) -> dict[str, bool]:
    """For each function at the top of a script, whether it would leave a form unsaved."""
    script = Script(field, text)
    functions = {name: script.function_of(value) for name, value in script.declared_in(script.root).items()}
    return {
        name: _does_nothing(each) and _stops_the_browser(each) for name, each in functions.items() if each
    }
