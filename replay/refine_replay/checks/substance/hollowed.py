"""Hollowed bodies: the names survive, and the code inside them does not."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.substance.code import code_of, triples_of, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.loss import Loss
from refine_replay.checks.substance.thresholds import HOLLOW, HOLLOWED, MIN_LOST_WHOLE, MIN_STUBBED
from refine_replay.checks.verdicts import Finding

if TYPE_CHECKING:
    from refine_replay.checks.substance.outline import Part

CHECK = "hollowed-body"

_MOST_NAMED = 5
_SMALLEST_BODY = 6
_LONGEST_STUB = 40
_LONGEST_STUB_TEXT = 2000
_HEAD = 80
_MOVED = 0.5
_TOP_LEVEL = re.compile(r"\n(?=(?:export|async|function|class|const|let|var|def)\s)")
_EMBEDS = re.compile(r"</?(?:script|style)", re.I)
# All that a stub does: log, throw, or return a constant or a scrap of fixed markup.
_IDLE = (
    r"""\b(?:console\.\w++|alert|print|logg(?:er|ing)\.\w++)\([^\n;]*+|\b(?:throw|raise)\b[^\n;]*+"""
    r"""|"[^"\n]*+"|'[^'\n]*+'|`[^`$]*+`|</?[a-z][^<>{}]*+>[^<>{}]*+|\b\w++\s*+:"""
    r"""|\b(?:return|pass|null|undefined|void|None|[Tt]rue|[Ff]alse|\d++|Promise\.resolve|NotImplemented)\b"""
)
# How such a body starts. These three are compiled on first use, which most edits never come to.
_IDLE_BLOCK = r"""\{\s*+(?:[};"']|(?:return|throw|void|console|alert|logger)\b)"""
_IDLE_ARROW = r"""=>\s*+(?:[\d"'`(\[<]|(?:null|undefined|void|true|false|console|alert|Promise)\b)"""
_NESTING = re.compile(r"[(){}\[\];\n]")


class Hollow(NamedTuple):
    """A part of the parent, the shell of it in the output, and how many words went from between them."""

    part: "Part"
    shell: "Part"
    words: int
    is_stub: bool


def hollowed_bodies(comparison: Comparison, loss: Loss) -> list[Finding]:
    change = comparison.changes[loss.field]
    language = language_of(loss.field)
    if language in (None, "json") or change.is_deleted or len(words_of(change.removed)) < MIN_STUBBED:
        return []
    if loss.share < HOLLOWED and not _may_have_new_stub(change):
        return []
    from refine_replay.checks.substance.outline import outline

    before, after = code_of(loss.field, change.before), code_of(loss.field, change.after)
    old, new = _TOP_LEVEL.split(before), _TOP_LEVEL.split(after)
    untouched = set(old) & set(new)
    frame = {chunk for chunk in (*old, *new) if language == "html" and _EMBEDS.search(chunk)}
    shells = outline(language, _only(new, lambda chunk: chunk in frame or chunk not in untouched))
    if loss.share < HOLLOWED:
        shells = [shell for shell in shells if shell.kind in ("function", "class") and _is_stub(shell)]
    names = {word for shell in shells if shell.kind != "value" for word in words_of(_outermost(shell))[-1:]}
    if not names:
        return []
    parts = outline(
        language,
        _only(old, lambda chunk: chunk in frame or (chunk not in untouched and _mentions(chunk, names))),
    )
    hollows = _outermost_only(find_hollows(comparison, loss, parts, shells))
    stubs = [hollow for hollow in hollows if hollow.is_stub and hollow.part.kind in ("function", "class")]
    if sum(hollow.words for hollow in stubs) < MIN_STUBBED:
        words = sum(hollow.words for hollow in hollows)
        if len(hollows) < 3 or words < max(
            MIN_LOST_WHOLE, HOLLOWED * len(comparison.before(loss.field).words)
        ):
            return []
    hollows.sort(key=lambda hollow: -hollow.words)
    return [_finding(loss.field, hollow, len(hollows)) for hollow in hollows[:_MOST_NAMED]]


def find_hollows(
    comparison: Comparison, loss: Loss, parts: Iterable["Part"], shells: Iterable["Part"]
) -> list[Hollow]:
    """The `parts` of the parent that have a namesake among `shells` with little or nothing inside."""
    parts = list(parts)
    namesakes = Counter((part.owner, part.name) for part in parts)
    by_name: dict[tuple[tuple[str, ...], str], list[Part]] = {}
    for shell in shells:
        by_name.setdefault((shell.owner, shell.name), []).append(shell)
    hollows = []
    for part in parts:
        key = (part.owner, part.name)
        if len(by_name.get(key, ())) != 1 or namesakes[key] != 1:
            continue
        shell = by_name[key][0]
        had, is_stub = words_of(part.body), _is_stub(shell)
        left = 0 if is_stub else len(words_of(shell.body))
        if len(had) < _SMALLEST_BODY or left >= HOLLOW * len(had) or (is_stub and _is_stub(part)):
            continue
        triples = set(triples_of(had))
        # A stub calls nothing, so an older copy of its code elsewhere does not do its work. Nor does a near
        # copy, where what told them apart is lost.
        if is_stub or (loss.share >= HOLLOWED and comparison.before(loss.field).is_repetitive):
            gone = triples & comparison.thinned
        else:
            gone = comparison.missing(loss.field, triples)
        if len(gone) > _MOVED * len(triples):
            hollows.append(Hollow(part, shell, len(had) - left, is_stub))
    return hollows


def _may_have_new_stub(change: Change) -> bool:
    """A look at the text, which spares most edits the parser."""
    language = language_of(change.field)
    if language == "css":
        return False
    if language == "python":
        return True
    before, after = code_of(change.field, change.before), code_of(change.field, change.after)
    for opening in (*re.finditer(_IDLE_BLOCK, after), *re.finditer(_IDLE_ARROW, after)):
        start, end = opening.start(), _end_of_body(after, opening.start())
        if end and _is_idle(after[start:end]):
            head = max(start - _HEAD, 0)
            if after[after.rfind("\n", head, start) + 1 or head : end] not in before:
                return True
    return False


def _end_of_body(code: str, start: int) -> int | None:
    """Where the block or the arrow's expression that starts here ends; None if it is too long for a stub."""
    depth = 0
    for mark in _NESTING.finditer(code, start, start + _LONGEST_STUB_TEXT):
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if depth < 0 or (depth == 0 and mark[0] in ("}" if code[start] == "{" else ";")):
            return mark.end()
        if depth == 0 and mark[0] == "\n" and code[start + 2 : mark.start()].strip():
            return mark.end()
    return len(code) if len(code) < start + _LONGEST_STUB_TEXT else None


def _is_stub(part: "Part") -> bool:
    if part.kind in ("rule", "element"):
        return not words_of(part.body)
    return _is_idle(part.body)


def _is_idle(body: str) -> bool:
    return len(words_of(body)) <= _LONGEST_STUB and not words_of(re.sub(_IDLE, " ", body))


def _only(chunks: list[str], is_wanted: Callable[[str], bool]) -> str:
    """The code with its other top-level statements blanked, so that they cost no parsing."""
    return "\n".join(chunk if is_wanted(chunk) else "\n" * chunk.count("\n") for chunk in chunks)


def _mentions(chunk: str, names: set[bytes]) -> bool:
    return not names.isdisjoint(words_of(chunk))


def _outermost(part: "Part") -> str:
    return part.owner[0] if part.owner else part.name


def _outermost_only(hollows: list[Hollow]) -> list[Hollow]:
    """A class of hollow methods is reported by its methods; any other part hides those inside it."""
    owners = {hollow.part.owner for hollow in hollows}
    paths = [(hollow, (*hollow.part.owner, hollow.part.name)) for hollow in hollows]
    return [hollow for hollow, path in paths if hollow.is_stub or path not in owners]


def _finding(field: str, hollow: Hollow, count: int) -> Finding:
    left = "a stub" if hollow.is_stub else "a shell"
    among = f" ({count} bodies are hollow)" if count > _MOST_NAMED else ""
    message = (
        f"`{hollow.part.title}` keeps its name, but its body of {len(hollow.part.body):,} characters is now "
        f"{left}, on line {hollow.shell.line} of the output{among}. Put the body back."
    )
    return Finding(CHECK, "blocker", field, hollow.part.line, message, in_parent=True)
