"""Forms: a submit handler that does nothing, and a record that has to be typed as raw JSON."""

import re
from collections.abc import Iterator

from refine_replay.checks.faults import Fault
from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import imported_files
from refine_replay.syntax.values import Value, calls, declared, find, top_level

_OTHER_EVENTS = ("click", "input", "change", "keyup", "keydown", "keypress")
_LEAVES_THE_FORM = re.compile(r"[cC]ancel|[cC]lose|[rR]eset|[bB]ack|false|navigate")
_WRITES = re.compile(r"post|put|patch|(?:create|update|save)\w*")
_MEANT_FOR_JSON = re.compile(
    r"json|import|playground|console|test|config|setting|debug|admin|restore|editor|tool", re.I
)


class IdleSubmit(Fault, frozen=True):
    check = "forms"

    def sentence(self) -> str:
        return "The submit handler does nothing, so the form is never saved. Send or store its values."


class RawJsonForm(Fault, frozen=True):
    check = "forms"

    def sentence(self) -> str:
        return "The form asks for the whole record as raw JSON. Give it one input for each field."


def idle_submits(project: Project, field: str) -> Iterator[Fault]:
    for line, code, rivals in project.summary(_suspects, field):
        is_idle = not code or _is_idle_inline(project, field, code)
        listened = (
            project.summary(_events, one) for one in project.in_family("page", "script") if rivals and is_idle
        )
        if is_idle and not any(event in rivals for events in listened for event in events):
            yield IdleSubmit(field, line)


def _suspects(facts: Facts) -> list[tuple[int, str, tuple[str, ...]]]:
    """Each with its line, its code if that is an attribute's, and the events whose listeners may do its work."""
    found: list[tuple[int, str, tuple[str, ...]]] = []
    for value in find(facts, None, "onSubmit=", "onsubmit", '"submit",', "'submit',"):
        form = (
            value.parent if value.kind == "entry" and value.parent and value.parent.name == "form" else None
        )
        if form and value.name == "onsubmit" and value.value and value.value.string:
            found.append((form.line, value.value.string, (*_OTHER_EVENTS, "submit")))
        elif form and value.name == "onSubmit" and "action" not in form.entries:
            if (handler := _idle_function(value.value)) and _is_never_saved(form, handler):
                found.append((handler.line, "", ()))
        elif (handler := _idle_function(_submit_listener(value))) and _stops_the_browser(handler.statements):
            found.append((handler.line, "", () if _is_unfinished(handler) else _OTHER_EVENTS))
    return found


def _submit_listener(value: Value) -> Value | None:
    if value.kind == "call" and value.name == "addEventListener" and value.arguments[:1]:
        return value.argument(1) if value.arguments[0].string == "submit" else None
    return value.value if value.kind == "binding" and value.name == "onsubmit" else None


def _idle_function(given: Value | None) -> Value | None:
    """The function, also behind `(event) => save(event)` or `form.handleSubmit(save)`, if it does nothing."""
    function = given.resolved if given else None
    if function and function.name in ("useCallback", "handleSubmit") and function.arguments:
        function = function.arguments[0].resolved
    if function and [step.kind for step in function.statements] == ["call"]:
        called = function.statements[0].parts[0].resolved
        function = called if called.kind == "function" else function
    is_function = function and function.kind == "function" and not function.has_error
    return function if function and is_function and all(map(_is_idle, function.statements)) else None


def _is_idle(step: Value) -> bool:
    if step.kind == "call":
        return step.name in ("preventDefault", "stopPropagation") or step.dotted.startswith("console.")
    return step.kind in ("return", "constant") and step.words in ("", "false", "null", "undefined")


def _stops_the_browser(steps: list[Value]) -> bool:
    """Otherwise the browser still sends the form to its `action`."""
    return not steps or any(step.name == "preventDefault" or step.words == "false" for step in steps)


def _is_unfinished(handler: Value) -> bool:
    return not handler.statements or "console" in handler.words.split() or "TODO" in handler.comments


def _is_never_saved(form: Value, handler: Value) -> bool:
    tags = list(form.find("element"))
    clicks = (tag.entries["onClick"].words for tag in tags if "onClick" in tag.entries)
    if not all(map(_LEAVES_THE_FORM.search, clicks)):
        return False
    types = [
        (tag.name.lower(), tag.entries["type"].string if "type" in tag.entries else None) for tag in tags
    ]
    sends = any(kind == "submit" or (name, kind) == ("button", None) for name, kind in types)
    # Without a button, stopping the submit is how a live search keeps Enter from reloading the page.
    is_live = any(tag.name[:1].isupper() or tag.all("code") for tag in tags) or any(
        name == "ref" or name.startswith("on") for tag in tags[1:] for name in tag.entries
    )
    return sends or _is_unfinished(handler) or (not is_live and any(name == "input" for name, _ in types))


def _is_idle_inline(project: Project, field: str, code: str) -> bool:
    """Whether an `onsubmit` attribute does nothing, by itself or through a function of the page's scripts."""
    steps = top_level(facts_of("js", code))
    call = (steps[0].value if steps[0].kind == "return" else steps[0]) if steps else None
    if len(steps) == 1 and call and call.kind == "call" and not call.owner:
        scripts = {field, "js" if field == "html" else field, *imported_files(project, field)}
        functions = [one for script in scripts if (one := declared(project.facts(script), call.name))]
        return bool(functions) and all(
            _idle_function(one) and _stops_the_browser(one.statements) for one in functions
        )
    return bool(steps) and all(map(_is_idle, steps)) and _stops_the_browser(steps)


def _events(facts: Facts) -> set[str]:
    """Those that a page or a script may listen to, apart from a form's own `onsubmit`."""
    found = {"submit"} if "hx-" in facts.text else set()
    for value in find(facts, None, *_OTHER_EVENTS, "submit"):
        if value.kind == "call":
            event = value.argument(0) if value.name in ("addEventListener", "on") else None
            found.add((event or value).name)
        elif value.kind in ("entry", "binding") and (value.kind, value.name) != ("entry", "onsubmit"):
            found.update(re.findall(r"^(?:on|@|v-on:)(\w+)", value.name))
    return found


def raw_json(project: Project, field: str) -> Iterator[Fault]:
    if not _MEANT_FOR_JSON.search(field.rpartition("/")[2]):
        for line in project.summary(_raw_json_lines, field):
            if not any(
                _has_other_inputs(project.facts(one)) for one in (field, "html" if field == "js" else field)
            ):
                yield RawJsonForm(field, line)


def _has_other_inputs(facts: Facts) -> bool:
    tags = (tag for tag in find(facts, "element", "nput", "elect") if tag.name.lower() in ("input", "select"))
    return any(tag.entries.get("type", tag).name != "submit" for tag in tags)


def _raw_json_lines(facts: Facts) -> list[int]:
    """Where what was typed into one box is saved as the whole record."""
    if "JSON.parse(" not in facts.text and facts.text.count("body:") == facts.text.count("body: JSON."):
        return []
    boxes = [tag for tag in find(facts, "element", "extarea", "extArea") if tag.name.lower() == "textarea"]
    typed = {box.entries["value"].dotted for box in boxes if "value" in box.entries}

    def is_typed(given: Value | None) -> bool:
        return given is not None and (given.dotted in typed - {""} or given.resolved.name == "value")

    parses = (
        call for call in calls(facts, "parse") if call.dotted == "JSON.parse" and is_typed(call.argument(0))
    )
    found = [call.line for call in parses if _is_saved_whole(call)]
    for options in find(facts, "object", "body:") if boxes else ():
        asked = " ".join(one.words for one in (*boxes, options))
        is_sent = "method" in options.entries and is_typed(options.entries.get("body"))
        if is_sent and re.search("JSON|/json", asked):
            found.append(options.entries["body"].line)
    return found


def _is_saved_whole(parse: Value) -> bool:
    name = parse.parent.name if parse.parent and parse.parent.kind == "binding" else ""
    function = parse.inside("function")
    uses = [one for one in function.find("name", name) if one.name == name] if function and name else [parse]
    takers = (use.parent for use in uses if use.parent and use.role == "argument")
    names = ((call.name, call.parent and call.parent.name) for call in takers)
    return any(_WRITES.fullmatch(name) or (name, key) == ("stringify", "body") for name, key in names)
