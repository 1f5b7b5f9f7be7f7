"""A quick look at the changed lines, which spares most edits of a large file from being read in full."""

import re

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.project.brackets import unpaired_brackets
from refine_replay.checks.substance.dangling.glance import without_literals
from refine_replay.checks.substance.debris.signs import may_hold_debris

_TAG = re.compile(r"/>|</[\w.-]*+|<(?<![\w$]<)(?!(?:br|hr|img|input)\b[^/>]{0,300}+>)(?:[a-zA-Z][\w.-]*+|>)")
_PAGE_SIGNS = ("<script", "</script", ">\\")
_PAGE_PAIRS = (("<!--", "-->"), ("<style", "</style"), ("<textarea", "</textarea"), ("<title", "</title"))


def may_be_malformed(change: Change) -> bool:
    language = language_of(change.field)
    if change.is_small or language in ("python", "json") or may_hold_debris(change.added):
        return True
    if language is None:
        return False
    if change.opens_comment or (change.touches_start and _may_start_badly(change)):
        return True
    if language == "html":
        if _may_alter_page(change):
            return True
        if not change.touches_script:
            return False
    elif change.touches_end and not _ends(change.after, ";", "}"):
        return True
    if language == "typescript" and ("</" in change.added or "/>" in change.added):
        return True
    may_be_jsx = language in ("javascript", "tsx") and change.field != "js"
    if len(change.added) + len(change.removed) > len(change.after):
        return True
    if _unpaired(change.added, may_be_jsx) == _unpaired(change.removed, may_be_jsx):
        return False
    is_large = len(change.added) + len(change.removed) > len(change.after) // 4
    return (
        is_large or language == "css" or not all(_is_whole(lines) for lines in (change.added, change.removed))
    )


def _may_start_badly(change: Change) -> bool:
    start = change.after[:400].lstrip()[:60]
    is_odd = re.match(r"[a-z]++(?:\s*?\n| [a-z]+ [a-z]+ [a-z])", start) is not None
    is_tag = start.startswith("<") and language_of(change.field) != "html"
    return is_odd or is_tag or change.before.lstrip().find(start) > 0


def _may_alter_page(change: Change) -> bool:
    added, removed = change.added, change.removed
    if change.touches_end and (
        _unpaired_tags(added) != _unpaired_tags(removed) or not _ends(change.after, ">")
    ):
        return True
    return any(added.count(sign) != removed.count(sign) for sign in _PAGE_SIGNS) or any(
        added.count(start) - added.count(end) != removed.count(start) - removed.count(end)
        for start, end in _PAGE_PAIRS
    )


def _unpaired(lines: str, may_be_jsx: bool) -> tuple[bytes, int, list[str]]:
    """What has no partner in these lines. If both sides of a change agree, the balance is as it was."""
    code = without_literals(lines)
    return unpaired_brackets(code, b"`'\"\\"), code.count("*/"), _unpaired_tags(code) if may_be_jsx else []


def _is_whole(lines: str) -> bool:
    """Brackets in a template or a regex mislead the quick count, but not the lexer."""
    from refine_replay.checks.project.script_code import lex

    lexed = lex(lines)
    return not lexed.fault and "\\" not in lexed.code and "*/" not in lexed.code


def _ends(text: str, *endings: str) -> bool:
    return text[-200:].rstrip().endswith(endings)


def _unpaired_tags(code: str) -> list[str]:
    left: list[str] = []
    for tag in _TAG.findall(code):
        opener = left[-1] if left and "/" not in left[-1] else None
        if opener and tag in ("/>", f"</{opener[1:].rstrip('>')}"):
            left.pop()
        else:
            left.append(tag)
    return left
