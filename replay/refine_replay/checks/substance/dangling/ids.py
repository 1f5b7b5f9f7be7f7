"""Elements that an edit removed while a script still looks them up by id."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings import REMOVED_IN_USE
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Edit
from refine_replay.checks.project.pages import read_page, scripts_only
from refine_replay.checks.project.script_code import blank_out, lex
from refine_replay.checks.project.view import LineCounter
from refine_replay.checks.substance.dangling.scopes import scope_of
from refine_replay.checks.substance.debris import is_malformed
from refine_replay.model.verdicts import Finding

CHECK = "missing-element"
_WRAPPER = re.compile(
    r"""(?:function\s++|(?:const|let|var)\s++)([\w$]++)\s*+(?:=\s*+(?:function\s*+)?)?\(?([\w$]++)[^;{}]{0,60}?"""
    r"""(?:=>\s*+|\{\s*+return\s++)[\w$]++\.(getElementById|querySelector)\(\2\)"""
)
_GUARD_REACH = 3000
_COMPUTED_ID = re.compile(
    r"""\bid\s*+=\s*+(?:\{?\\?["'`]([\w-]*+)(?:\$\{|\{\{|["']{1,2}\s*+\+)|\{?[a-zA-Z_$])|setAttribute\(\s*+["']id"""
)


def looked_up_after_removal(edit: Edit, field: str, ids: set[str]) -> Iterator[Finding]:
    """`ids` stood in the lines that the edit took out of `field`."""
    output = edit.output
    if field in output and is_malformed(output, field):
        return
    for user in _possible_users(edit, field):
        for element, line, is_guarded in output.fact(_lookups, user):
            was_looked_up = element in ids and any(
                one[0] == element for one in edit.parent.fact(_lookups, user)
            )
            if not was_looked_up or _may_exist(edit, user, field, element):
                continue
            if is_guarded:
                message = f"The edit removes the element `#{element}`, so this finds nothing. Remove it too."
                yield Finding(CHECK, "warning", user, line, message)
            else:
                message = f"The edit removes the element `#{element}`, which this still looks up. Restore it."
                yield Finding(REMOVED_IN_USE, "blocker", user, line, message)


def _possible_users(edit: Edit, field: str) -> list[str]:
    """A page's own scripts or, as modules can reach any element, all of them."""
    scope = scope_of(edit.output if field in edit.output else edit.parent, field)
    users = set(scope.fields)
    if any(scope_of(edit.output, one).is_module for one in users if one in edit.output):
        users.update(
            one
            for one in edit.output.in_language(*SCRIPT_LANGUAGES)
            if edit.output.fact(_lookups, one) and scope_of(edit.output, one).is_module
        )
    return sorted(one for one in users if one in edit.output)


def _may_exist(edit: Edit, user: str, field: str, element: str) -> bool:
    output, scope = edit.output, scope_of(edit.output, user)
    makers = output.in_language("html", *SCRIPT_LANGUAGES) if scope.is_module else scope.fields
    if any(element in output.fact(_quoted_words, one) for one in makers):
        return True
    # A loop may now write what was spelt out before.
    changed = [change for name, change in edit.changes.items() if name in makers]
    return any(
        element.startswith(found[1] or "")
        for change in changed
        for found in _COMPUTED_ID.finditer(change.added)
    )


def _lookup_pattern(text: str) -> tuple[re.Pattern[str], bool]:
    """Also through the script's own short names for a lookup, such as `byId`; and whether `$` is one."""
    wrappers = {name: method for name, _, method in _WRAPPER.findall(text)[:10]}
    by_id, by_query = (
        "|".join(
            [method, *(rf"(?<![\w$.]){re.escape(name)}" for name in wrappers if wrappers[name] == method)]
        )
        for method in ("getElementById", "querySelector")
    )
    start = rf"""(?:{by_id})\(\s*+["'`]|(?:{by_query}|\$|jQuery)\(\s*+["'`]#"""
    return re.compile(rf"""(?:{start})([\w:-]++)(?: [\w .>-]{{1,80}}+)?["'`]\s*+\)"""), "$" in wrappers


def _without_comments(field: str, text: str) -> str:
    if language_of(field) != "html":
        return blank_out(text, list(lex(text, language_of(field) != "typescript").comments))
    comments = [(part.start, part.end) for part in read_page(text) if part.name == "!--"]
    return blank_out(text, sorted([*comments, *lex(scripts_only(text)).comments]))


def _quoted_words(field: str, text: str) -> frozenset[str]:
    """Every word that could become an id: all that stand alone in quotes, but for those that refer to one."""
    text = _lookup_pattern(text)[0].sub("", _without_comments(field, text))
    text = re.sub(r"""\b(?:for|htmlFor|class|className|name|type|aria-\w+)=["'][^"'\n]*+["']""", "", text)
    return frozenset(re.findall(r"""(?:["'`]|\bid=)([\w:-]++)(?=[\\"'`\s>])""", text))


def _lookups(field: str, text: str) -> tuple[tuple[str, int, bool], ...]:
    """Each id with its line, and whether the code copes with finding nothing."""
    pattern, has_own_dollar = _lookup_pattern(text)
    if not pattern.search(text):
        return ()
    script = scripts_only(text) if language_of(field) == "html" else text
    code, lines = lex(script, language_of(field) != "typescript").code, LineCounter(text)
    found: dict[str, tuple[str, int, bool]] = {}
    tested: set[str] = set()
    for lookup in pattern.finditer(script):
        if code[lookup.start()] != " ":
            before, after = (
                code[max(lookup.start() - 120, 0) : lookup.start()],
                code[lookup.end() : lookup.end() + _GUARD_REACH],
            )
            is_jquery = lookup[0].startswith(("$(", "jQuery(")) and not has_own_dollar
            is_guarded = lookup[1] in tested or is_jquery or _is_guarded(before, after)
            if re.search(r"(?:if\s*\(|&&|!)\s*(?:document\.)?\Z", before) and not after.startswith("."):
                tested.add(lookup[1])
                is_guarded = True
            if lookup[1] not in found or (found[lookup[1]][2] and not is_guarded):
                found[lookup[1]] = (lookup[1], lines.at(lookup.start()), is_guarded)
    return tuple(found.values())


def _is_guarded(before: str, after: str) -> bool:
    if re.match(r"(?:\s+as [\w |]+\))?\s*(?:\?|&&|\|\|)", after):
        return True
    variable = re.search(r"([\w$]{1,60})\s*=\s*\(?(?:[\w$]{1,60}\.)?\Z", before)
    if not variable or after.startswith("."):
        return False
    name = re.escape(variable[1])
    return (
        re.search(rf"(?:if\s*\(|&&|\|\||!)\s*{name}\b(?![.\w])|\b{name}\s*(?:\?|&&|[!=]==?\s*null)", after)
        is not None
    )
