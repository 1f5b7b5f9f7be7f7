"""Dangling references: code that calls, imports or looks up what is not there.

This module only glances at the changed lines. What confirms a suspicion is loaded when there is one.
"""

import re
from collections.abc import Iterator

from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Change, Edit
from refine_replay.checks.substance.dangling import glance
from refine_replay.checks.verdicts import Finding

MODULE_WORDS = ("import", "export", "require")
_ID = re.compile(r"""id(?<![\w-]id)\s*+=\s*+\\?["']([\w:-]++)\\?["']""")
_HANDLER_CODE = re.compile(r"""\son[a-z]++\s*+=\s*+\\?["']([^\n>]{0,400})""")
_FEW_NAMES = 24


def dangling_by_edit(edit: Edit) -> Iterator[Finding]:
    if touched := [change for change in edit.changes.values() if _may_alter_imports(change)]:
        from refine_replay.checks.findings.imports_edit import imports_broken_by

        yield from imports_broken_by(edit, touched)
    for change in edit.changes.values():
        language = language_of(change.field)
        if language == "python" and not change.is_deleted:
            from refine_replay.checks.substance.dangling.names import undefined_in_python

            yield from undefined_in_python(edit, change)
        elif language == "html" or language in SCRIPT_LANGUAGES:
            yield from _names(edit, change)
            yield from _ids(edit, change)


def _may_alter_imports(change: Change) -> bool:
    field, language = change.field, language_of(change.field)
    if change.is_deleted or language == "python" or "config" in field:
        return field not in ("html", "css", "js")
    if language == "html":
        return field != "html" and any(word in change.added for word in ("src", "import"))
    if language not in SCRIPT_LANGUAGES:
        return False
    if change.is_new or any(
        word in lines for lines in (change.added, change.removed) for word in MODULE_WORDS
    ):
        return field != "js" or "import" in change.added
    return field != "js" and (
        change.opens_comment or any(_is_in_list(change.after, hunk.new_start) for hunk in change.hunks)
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
    added, removed = (change.after, change.before) if change.opens_comment else (change.added, change.removed)
    code = glance.without_literals(added) if not is_page or "<script" in change.after else ""
    handlers = " ".join(_HANDLER_CODE.findall(added)) if " on" in added else ""
    called = glance.called_in(code, with_receivers=is_file and not is_page) if code else set()
    if handlers:
        called |= glance.called_in(glance.without_literals(handlers), with_receivers=False)
    unbound = _unbound(removed, code) if removed and (not is_page or "<script" in change.before) else set()
    if is_page and is_file and "<script" in removed:
        unbound |= _defined_by_dropped_scripts(edit, change.field)
    called, unbound = called - glance.known_globals(), unbound - glance.known_globals() - glance.NOT_CALLS
    if not called and not unbound:
        return
    bound = glance.bound_in(code)
    unbound -= bound
    texts = [change.after]
    if not is_file:
        texts.append(edit.output.text("js" if is_page else "html"))
    if not is_file or _is_module(change):
        unbound = _mentioned(unbound, texts)
    called, unbound = (_uncleared(edit, change, names, texts) for names in (called - bound, unbound))
    if called or unbound:
        from refine_replay.checks.substance.dangling.names import undefined_in_script

        yield from undefined_in_script(edit, change.field, called, unbound)


def _unbound(removed: str, added_code: str) -> set[str]:
    code = glance.without_literals(removed)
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
    if len(names) > _FEW_NAMES:
        return names & glance.words_in(" ".join(texts))
    return {name for name in names if any(name in text for text in texts)}


def _uncleared(edit: Edit, change: Change, names: set[str], texts: list[str]) -> set[str]:
    if len(names) <= _FEW_NAMES:
        names = {name for name in names if not any(glance.declares(text, name) for text in texts)}
    return names and names - edit.output.fact(glance.bound_in_file, change.field)


def _ids(edit: Edit, change: Change) -> Iterator[Finding]:
    if change.opens_comment or "<!--" in change.added:
        ids = set(_ID.findall(change.before[change.span[0] : change.span[1]]))
    else:
        ids = set(_ID.findall(change.removed)).difference(_ID.findall(change.added))
    if ids and "." not in change.field:
        ids = _mentioned(ids, [edit.output.text("js"), edit.output.text("html")])
    if ids:
        from refine_replay.checks.substance.dangling.ids import looked_up_after_removal

        yield from looked_up_after_removal(edit, change.field, ids)
