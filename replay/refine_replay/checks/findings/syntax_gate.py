"""A quick look at the changed lines, which spares most edits of a large file from being read in full."""

import re

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.substance.dangling.glance import without_literals
from refine_replay.checks.substance.debris.signs import may_hold_debris

ALWAYS_READ = 1500

_NOT_DELIMITERS = bytes(set(range(256)).difference(b"(){}[]`'\"\\"))
_TAG = re.compile(r"/>|</[\w.-]*+|<(?<![\w$]<)(?!(?:br|hr|img|input)\b[^/>]{0,300}+>)(?:[a-zA-Z][\w.-]*+|>)")
_PAGE_PARTS = ("<!--", "-->", "<script", "</script", "<style", "</style", "textarea", "title>", ">\\")
_MAX_DEPTH = 30


def may_be_malformed(change: Change) -> bool:
    after, language = change.after, language_of(change.field)
    if len(after) < ALWAYS_READ or language in ("python", "json"):
        return True
    added, removed = change.added, change.removed
    if may_hold_debris(added):
        return True
    if language is None:
        return False
    if (removed and change.touches_start) or change.opens_comment:
        return True
    if language == "html":
        if change.touches_end and (_unpaired_tags(added) != _unpaired_tags(removed) or not _ends(after, ">")):
            return True
        if any(added.count(sign) != removed.count(sign) for sign in _PAGE_PARTS):
            return True
        if "<script" not in after:
            return False
    elif change.touches_end and not _ends(after, ";", "}"):
        return True
    added, removed = without_literals(added), without_literals(removed)
    if _unpaired_brackets(added) != _unpaired_brackets(removed) or added.count("*/") != removed.count("*/"):
        return True
    may_be_jsx = language != "html" and change.field != "js"
    return may_be_jsx and _unpaired_tags(added) != _unpaired_tags(removed)


def _ends(text: str, *endings: str) -> bool:
    return text[-200:].rstrip().endswith(endings)


def _unpaired_brackets(code: str) -> bytes:
    """What has no partner in these lines. If both sides of a change agree, the balance is as it was."""
    left = code.encode("ascii", "ignore").translate(None, _NOT_DELIMITERS)
    for _ in range(_MAX_DEPTH):
        shorter = left.replace(b"()", b"").replace(b"{}", b"").replace(b"[]", b"").replace(b"``", b"")
        if shorter == left:
            break
        left = shorter
    return left


def _unpaired_tags(code: str) -> list[str]:
    left: list[str] = []
    for tag in _TAG.findall(code):
        opener = left[-1] if left and "/" not in left[-1] else None
        if opener and tag in ("/>", f"</{opener[1:].rstrip('>')}"):
            left.pop()
        else:
            left.append(tag)
    return left
