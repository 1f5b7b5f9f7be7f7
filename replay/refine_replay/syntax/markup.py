"""Where markup and scripts meet: the names that inline handlers use, and the ids that scripts look up."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.known import known_names
from refine_replay.syntax.languages import BY_SUFFIX
from refine_replay.syntax.names import Use, read_names
from refine_replay.syntax.statements import Passage, Span
from refine_replay.syntax.values import Value, find

_HANDLER = lazy_pattern(
    r"""(?:on(?<=\son)[a-zA-Z]{3,20}+\s*+=\s*+|href=(?=\\?["']javascript:))"""
    r"""(?:\\?"([^"]{0,400}?)\\?"|\\?'([^']{0,400}?)\\?')"""
)
_FILLED_IN = lazy_pattern(r"""\$\{[^}]*+\}|\{\{[^}]*+\}\}|(["'])\s*\+.*?\+\s*\1""")
_TEMPLATE_USE = lazy_pattern(
    r"""(?:\s(?:[@:]|v-)[\w:.-]*="|\{\{?\s*|\{#(?:if|each) |=>\s*)!?([\w$]++)(?!\s*(?::|=>| in | of ))"""
)
_TEMPLATE_BINDING = lazy_pattern(
    r"""(?:v-for|v-slot[\w:-]*|\s#[\w-]+)="[^"]*|(?:\sas |\{[#@:](?:snippet|const|then|catch|await))[^}]*|let:[^\s>]*"""
)
_ID = lazy_pattern(r"""id(?<![\w-]id)\s*+=\s*+\\?["']([\w:-]++)\\?["']""")
_COMPUTED_ID = lazy_pattern(
    r"""\bid\s*+=\s*+(?:\{?\\?["'`]([\w-]*+)(?:\$\{|\{\{|["']{1,2}\s*+\+)|\{?[a-zA-Z_$](?![\w-]*+[\s>]))|setAttribute\(\s*+["']id|:id=\""""
)
_REFERS_TO_ID = r"""\b(?:for|htmlFor|class|className|name|type|aria-\w+)=["'][^"'\n]*+["']"""
_FIRST_ARGUMENT = lazy_pattern(r"""\(\s*+["'`]#?([\w:-]++)""")
_FINDERS = ("getElementById", "querySelector")


class Lookup(NamedTuple):
    """`copes`: the code goes on if it finds nothing."""

    element: str
    at: int
    copes: bool


def handler_uses(facts: Facts, spans: Iterable[Span] | None = None) -> Iterator[Use]:
    """The calls in each `onclick="..."` of a page, or of the markup that a script writes. A component's reads."""
    if facts.family == "component":
        yield from facts.derived(_template_uses)
    if facts.family not in ("page", "script"):
        return
    for span in [Span(0, len(facts.text))] if spans is None else spans:
        handlers = list(_HANDLER.finditer(facts.text, span.start, span.end + 1))
        strings = facts.marked("string", span) if handlers else []
        for found in handlers:
            at = found.start(found.lastindex or 0)
            index = bisect(strings, (at, 0))
            if any(at < end for _, end in strings[max(index - 200, 0) : index]) and _is_rendered(facts, at):
                yield from (
                    use._replace(at=found.start()) for use in _uses_in_handler(found[1] or found[2] or "")
                )


def _is_rendered(facts: Facts, at: int) -> bool:
    """Markup may be only shown, as an example is."""
    for start, passage in facts.passages:
        if passage.language.family == "script" and 0 <= at - start < len(passage.text):
            return any(word in passage.text for word in ("HTML", ".html(", ".write", ".append("))
    return facts.text.rfind("<textarea", 0, at) <= facts.text.rfind("</textarea", 0, at)


@lru_cache(maxsize=4096)
def _uses_in_handler(code: str) -> list[Use]:
    import html  # Rarely needed, and the gate waits for each import.

    # What is filled in runs in the script itself, and may be part of a name.
    code = _FILLED_IN.sub("$0", html.unescape(code).replace("\\'", "'"))
    passage = Passage(BY_SUFFIX["js"], f"(() => {{{code}\n}})", "handler")
    if passage.has_error or "typeof" in code:
        return []
    uses = (use for _, names in passage.read(read_names) for use in names.uses if "$0" not in use.name)
    on_element = known_names("handler_members")
    return [use for use in uses if use.role in ("call", "method") and use.name not in on_element]


def _template_uses(facts: Facts) -> list[Use]:
    """Only those of names that the scripts do not mention, and that the template does not bind."""
    scripts = " ".join(passage.text for _, passage in facts.passages if passage.language.family == "script")
    taken = set(re.findall(r"[\w$]+", " ".join([scripts, *_TEMPLATE_BINDING.findall(facts.code)])))
    markup = facts.code.partition("<style")[0]
    return [
        Use(one[1], one.start(1), "read") for one in _TEMPLATE_USE.finditer(markup) if one[1] not in taken
    ]


def ids_in(text: str) -> set[str]:
    return set(_ID.findall(text))


def looks_up(facts: Facts) -> frozenset[str]:
    """Among them, every id that it looks up. Parses nothing, so all files can be asked."""
    is_worth_it = "getElementById" in facts.text or "#" in facts.text
    return frozenset(_FIRST_ARGUMENT.findall(facts.text) if is_worth_it else ())


def may_compute_id(text: str, element: str) -> bool:
    return any(element.startswith(found[1] or "") for found in _COMPUTED_ID.finditer(text))


def may_give_id(facts: Facts, element: str) -> bool:
    """Whether the word stands alone in quotes anywhere but where it refers to an element."""
    if element not in facts.text:
        return False
    alone = re.findall(
        rf"""(?:["'`]|\bid=){re.escape(element)}[\\"'`\s>]""", re.sub(_REFERS_TO_ID, "", facts.code)
    )
    return len(alone) > sum(facts.text[lookup.at] != "#" for lookup in lookups_of(facts, {element}))


def lookups_of(facts: Facts, ids: set[str]) -> Iterator[Lookup]:
    """Also through the script's own short names for a lookup, such as `byId`."""
    for call in find(facts, "call", *(f"{sign}{element}" for element in sorted(ids) for sign in "\"'`#")):
        text = call.arguments[0].string if len(call.arguments) == 1 else None
        asked = re.fullmatch(r"(#?)([\w:-]+)(?: [\w .>-]+)?", text or "")
        if asked and asked[2] in ids:
            if _is_finder(call, _FINDERS[bool(asked[1])]):
                yield Lookup(asked[2], call.arguments[0].start + 1, _copes(call, asked[2]))
            elif asked[1] and call.name in ("$", "jQuery"):
                yield Lookup(asked[2], call.arguments[0].start + 1, True)


def _is_finder(call: Value, finder: str) -> bool:
    function = (call.one("callee") or call).resolved
    results = [one.value or one if one.kind == "return" else one for one in function.all("body")]
    return call.name == finder or [one.name for one in results if function.kind == "function"] == [finder]


def _copes(call: Value, element: str) -> bool:
    conditions = (outer.parts[0] for outer in call.around if outer.kind in ("choice", "operation"))
    if _is_tested(call) or any(one.end <= call.start and element in one.text for one in conditions):
        return True
    if not (call.parent and call.parent.kind in ("binding", "entry") and (name := call.parent.name)):
        return False
    is_local = call.parent.kind == "binding" and call.parent.parts[0].kind == "name"
    scope = (call.inside("function") if is_local else None) or [*call.around][-1]
    uses = (one for one in scope.find(None, name) if one.name == name and one.kind in ("name", "member"))
    return any(map(_is_tested, uses))


def _is_tested(value: Value) -> bool:
    is_optional = re.match(r"(?: as [\w |]+\))?\?\.", value.facts.text[value.end : value.end + 60])
    return bool(
        is_optional or value.role == "condition" or (value.parent and value.parent.kind == "operation")
    )
