"""Uses of names that nothing in their scope defines, in scripts and in pages' event handlers."""

import re
from collections.abc import Iterator

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import ATTRIBUTES, markup_only, scripts_only
from refine_replay.checks.project.script_code import blank_out, code_only, lex
from refine_replay.checks.project.view import LineCounter
from refine_replay.checks.substance.dangling import glance
from refine_replay.checks.substance.dangling.occurrences import PROVIDING, Occurrence, occurrences
from refine_replay.checks.substance.dangling.scopes import Scope, provided_elsewhere, scope_of
from refine_replay.checks.substance.debris import is_malformed

# A handler sees the members of its element, its form and the document as if they were globals.
_IN_HANDLERS = """
animate append click closest createElement getAttribute getElementById getElementsByClassName
getElementsByTagName load pause play querySelector querySelectorAll remove removeAttribute requestFullscreen
requestSubmit reset scrollIntoView select setAttribute showModal showPicker submit toggleAttribute write
"""


def all_suspects(project: Project, field: str) -> frozenset[str]:
    text = project.text(field)
    code = code_only(field, scripts_only(text) if language_of(field) == "html" else text)
    called = glance.called_in(code, with_receivers=True) | {
        one.name for one in _handler_calls(project, field)
    }
    return frozenset(called - glance.bound_in(code) - glance.known_globals())


def undefined_uses(
    project: Project, field: str, names: frozenset[str], were_defined: frozenset[str]
) -> list[Occurrence]:
    """The first use of each name that is defined nowhere.

    Any use counts of a name that the anchor defined. Another may belong to the platform or to an outside
    script, so it counts only if it is called, and if all the code that could define it can be read.
    """
    found = [*occurrences(field, project.text(field), names), *_handler_calls(project, field)]
    names -= {one.name for one in found if one.role in PROVIDING}
    uses = [one for one in found if one.name in names and one.role in ("call", "receiver", "read")]
    if not uses:
        return []
    scope = scope_of(project, field)
    first: dict[str, Occurrence] = {}
    for use in sorted(uses, key=lambda one: one.line):
        if use.name not in first and (use.name in were_defined or _is_sure_call(project, scope, use)):
            first[use.name] = use
    if not first or any(
        is_malformed(project, member)
        for member in scope.fields
        if member == field or language_of(member) != "html"
    ):
        return []
    provided = _provided(project, scope, frozenset(first))
    return [use for name, use in first.items() if name not in provided]


def roles_in_scope(project: Project, field: str, names: frozenset[str]) -> dict[str, set[str]]:
    """How the fields that share this one's globals provide each of these names, if they do."""
    roles: dict[str, set[str]] = {}
    for member in scope_of(project, field).fields if field in project else ():
        for one in occurrences(member, project.text(member), names):
            if one.role in PROVIDING:
                roles.setdefault(one.name, set()).add(one.role)
    return roles


def _is_sure_call(project: Project, scope: Scope, use: Occurrence) -> bool:
    if scope.is_open or use.role == "read":
        return False
    return use.role == "call" or (scope.is_module and use.name in project.derived(_importable))


def _importable(project: Project) -> set[str]:
    """Names that the project's modules import from somewhere, and that are therefore no globals."""
    fields = project.in_language("javascript", "typescript", "tsx")
    return {"React"}.union(*(one.names for field in fields for one in project.module(field).imports))


def _provided(project: Project, scope: Scope, names: frozenset[str]) -> set[str]:
    provided = set(roles_in_scope(project, scope.fields[0], names))
    if scope.is_module:
        provided |= names & project.derived(provided_elsewhere)
    for member in scope.fields:
        text = project.text(member)
        if not scope.is_module:
            # A browser makes a global of each id, and a string may hold a whole page with its own script.
            provided |= names & set(re.findall(r"""\b(?:id|name)=\\?["']([\w$]++)""", text))
        script = scripts_only(text) if language_of(member) == "html" else text
        if "<script" in script:
            provided |= names & glance.bound_in(blank_out(script, list(lex(script).comments)))
    return provided


def _handler_calls(project: Project, field: str) -> Iterator[Occurrence]:
    for code, line in handlers_in(project, field):
        if "window." not in code:
            for name in sorted(glance.called_in(code, with_receivers=False) - glance.bound_in(code)):
                yield Occurrence(name, "read" if name in _IN_HANDLERS.split() else "call", line)


def handlers_in(project: Project, field: str) -> Iterator[tuple[str, int]]:
    """The code and line of each `onclick="..."` in a page, or in the markup that a classic script writes."""
    text = project.text(field)
    if language_of(field) == "html":
        tags = re.finditer(rf"<[a-zA-Z]{ATTRIBUTES}>", markup_only(text))
        handlers = [
            found for tag in tags if "(" in tag[0] for found in glance.HANDLER.finditer(text, *tag.span())
        ]
        script = scripts_only(text)
    else:
        handlers, script = [], text
    if glance.HANDLER.search(script) and any(
        language_of(one) == "html" for one in scope_of(project, field).fields
    ):
        handlers += glance.HANDLER.finditer(blank_out(script, list(lex(script).comments)))
    lines = LineCounter(text)
    for handler in handlers:
        # What is interpolated or concatenated runs in the script itself, and may be part of a name.
        code = glance.without_literals(
            re.sub(r"\$\{[^}]*+\}?|\{\{[^}]*+\}*+", ".", handler[1] or handler[2] or "")
        )
        if "typeof" not in code:
            yield code, lines.at(handler.start())
