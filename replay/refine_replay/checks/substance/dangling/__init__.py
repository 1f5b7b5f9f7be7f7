"""Dangling references: code that calls, imports or looks up what is not there.

This module only glances at the changed lines. What confirms a suspicion is loaded when there is one.
"""

import re
from collections.abc import Container, Iterator

from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Change, Edit
from refine_replay.checks.substance.dangling import glance
from refine_replay.model.verdicts import Finding

MODULE_WORDS = ("import", "export", "require")
_PAGE_WORDS = ("src", "import", "stylesheet")
_WHOLE_MODULE_SIGNS = ("* as ", "require(", "exports")
_ID = re.compile(r"""id(?<![\w-]id)\s*+=\s*+\\?["']([\w:-]++)\\?["']""")


def dangling_by_edit(edit: Edit, malformed: Container[str] = ()) -> Iterator[Finding]:
    """`malformed` are fields known not to parse. What such a script defines cannot be told."""
    if touched := [change for change in edit.changes.values() if _may_alter_imports(change)]:
        from refine_replay.checks.findings.imports_edit import imports_broken_by

        yield from imports_broken_by(edit, touched)
    for change in edit.changes.values():
        language = language_of(change.field)
        if language == "python" and not change.is_deleted:
            from refine_replay.checks.substance.dangling.members import missing_by_edit
            from refine_replay.checks.substance.dangling.names import undefined_in_python

            yield from undefined_in_python(edit, change)
            yield from missing_by_edit(edit, change.field, None)
        elif language == "html" or (language in SCRIPT_LANGUAGES and change.field not in malformed):
            yield from _names(edit, change)
            yield from _ids(edit, change)


def _may_alter_imports(change: Change) -> bool:
    field, language = change.field, language_of(change.field)
    if change.is_deleted or language == "python" or "config" in field:
        return field not in ("html", "css", "js")
    if language == "html":
        return field != "html" and (change.is_small or any(word in change.added for word in _PAGE_WORDS))
    if language == "css":
        return field != "css" and "@import" in change.added
    if language not in SCRIPT_LANGUAGES:
        return False
    if change.is_new or any(
        word in lines for lines in (change.added, change.removed) for word in MODULE_WORDS
    ):
        return field != "js" or "import" in change.added
    return field != "js" and (
        change.is_small
        or change.opens_comment
        or any(_is_in_list(change.after, hunk.new_start) for hunk in change.hunks)
        or any(sign in change.after for sign in _WHOLE_MODULE_SIGNS)
    )


def _is_in_list(text: str, offset: int) -> bool:
    """Whether this is among the names of an `import {` or `export {` that runs over several lines."""
    opening = text.rfind("{", 0, offset)
    line = text[text.rfind("\n", 0, max(opening, 0)) + 1 : opening]
    is_open = opening >= 0 and text.find("}", opening, offset) < 0
    return is_open and line.lstrip().startswith(MODULE_WORDS) and "(" not in line


def _names(edit: Edit, change: Change) -> Iterator[Finding]:
    is_page, is_file = language_of(change.field) == "html", "." in change.field
    if change.is_deleted and is_file and language_of(change.field) != "javascript":
        return
    is_whole = change.opens_comment or (change.is_small and is_file)
    added, removed = (change.after, change.before) if is_whole else (change.added, change.removed)
    is_script = not is_page or change.touches_script or (is_whole and "<script" in removed)
    code = glance.without_literals(added) if is_script else ""
    handlers = "\n".join(["".join(found) for found in glance.HANDLER.findall(added)])
    texts = [change.after] if is_file else [change.after, edit.output.text("js" if is_page else "html")]
    old_code = glance.without_literals(removed) if is_script else ""
    if not change.is_deleted:
        yield from _methods(edit, change, f"{code} {handlers}", old_code, texts)
    called = glance.called_in(code, with_receivers=is_file and not is_page) if code else set()
    if handlers:
        called |= glance.called_in(handlers, with_receivers=False)
    unbound = _unbound(old_code, code) if old_code else set()
    if is_page and is_file and "<script" in change.removed:
        unbound |= _defined_by_dropped_scripts(edit, change.field)
    # The app's own `$` is missed like any other name, unless a library may have come to take its place.
    own = unbound & glance.LIBRARY_GLOBALS
    if own and any("<script" in one.added for one in edit.changes.values()):
        own = set()
    called, unbound = (
        called - glance.known_globals(),
        own | (unbound - glance.known_globals() - glance.NOT_CALLS),
    )
    if not called and not unbound:
        return
    is_most = 2 * len(added) > len(change.after)
    bound = edit.output.fact(glance.bound_in_file, change.field) if is_most else glance.bound_in(code)
    unbound -= bound
    if not is_file or _is_module(change):
        unbound = _mentioned(unbound, texts)
    called, unbound = (_uncleared(edit, change, names, texts) for names in (called - bound, unbound))
    if called or unbound:
        from refine_replay.checks.substance.dangling.names import undefined_in_script

        yield from undefined_in_script(edit, change.field, called, unbound)


def _methods(edit: Edit, change: Change, code: str, old_code: str, texts: list[str]) -> Iterator[Finding]:
    gone = glance.methods_in(old_code) - glance.COMMON_METHODS if old_code else set()
    called = glance.own_methods_called_in(code, *texts)
    if gone or called:
        gone -= glance.methods_in(code)
        if len(called) <= glance.FEW_NAMES:
            called = {name for name in called if not any(glance.has_method(text, name) for text in texts)}
        if "." not in change.field and len(gone) <= glance.FEW_NAMES:
            gone = {name for name in gone if any(f".{name}{end}" in text for text in texts for end in "(.")}
    if (gone and any(sign in change.after for sign in ("class ", "= {"))) or called:
        from refine_replay.checks.substance.dangling.members import missing_by_edit

        yield from missing_by_edit(edit, change.field, gone | called)


def _unbound(code: str, added_code: str) -> set[str]:
    names = glance.bound_for_others_in(code)
    if added_code and "{\n" in code:  # a function that was rewritten may have lost a local that it still uses
        names |= _mentioned(glance.bound_in(code), [added_code])
    return names


def _is_module(change: Change) -> bool:
    return language_of(change.field) in ("typescript", "tsx") or change.before.startswith("import ")


def _defined_by_dropped_scripts(edit: Edit, page: str) -> set[str]:
    from refine_replay.checks.substance.dangling.scopes import scope_of

    dropped = set(scope_of(edit.parent, page).fields) - set(scope_of(edit.output, page).fields)
    return {name for field in dropped for name in edit.parent.fact(glance.bound_in_file, field)}


def _mentioned(names: set[str], texts: list[str]) -> set[str]:
    if len(names) > glance.FEW_NAMES:
        return names & glance.words_in(" ".join(texts))
    return {name for name in names if any(name in text for text in texts)}


def _uncleared(edit: Edit, change: Change, names: set[str], texts: list[str]) -> set[str]:
    if len(names) <= glance.FEW_NAMES:
        names = {name for name in names if not any(glance.declares(text, name) for text in texts)}
    return names and names - edit.output.fact(glance.bound_in_file, change.field)


def _ids(edit: Edit, change: Change) -> Iterator[Finding]:
    if change.opens_comment or "<!--" in change.added:
        ids = set(_ID.findall(change.before[change.span[0] : change.span[1]]))
    else:
        ids = set(_ID.findall(change.removed)).difference(_ID.findall(change.added))
    if ids and "." not in change.field:
        ids = _quoted(ids, f"{edit.output.text('js')} {edit.output.text('html')}")
    if ids:
        from refine_replay.checks.substance.dangling.ids import looked_up_after_removal

        yield from looked_up_after_removal(edit, change.field, ids)


def _quoted(ids: set[str], text: str) -> set[str]:
    """Those that stand where a lookup would have them."""
    if len(ids) <= 3 and not any(element in text for element in ids):
        return set()
    return ids.intersection(re.findall(r"""\(\s*+["'`]#?([\w:-]++)""", text))
