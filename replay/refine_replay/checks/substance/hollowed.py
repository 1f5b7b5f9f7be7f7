"""Hollowed bodies: the names survive, and the code inside them does not."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.substance.code import code_of, triples_of, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.loss import Loss
from refine_replay.checks.substance.stubs import is_idle, likely_stubs
from refine_replay.checks.substance.thresholds import HOLLOW, HOLLOWED, MIN_LOST_WHOLE, MIN_STUBBED
from refine_replay.model.verdicts import Finding

if TYPE_CHECKING:
    from refine_replay.checks.substance.outline import Part

CHECK = "hollowed-body"

_MOST_NAMED = 5
_SMALLEST_BODY = 6
_FEWEST_SHELLS = 3
_MOVED = 0.5
_TOP_LEVEL = re.compile(r"\n(?=(?:export|async|function|class|const|let|var|def)\s)")
_EMBEDS = re.compile(r"</?(?:script|style)", re.I)
_CALLABLE = ("function", "class")


class Hollow(NamedTuple):
    """A part of the parent, the shell of it in the output, and how many words went from between them."""

    part: "Part"
    shell: "Part"
    words: int
    is_stub: bool


def hollowed_bodies(comparison: Comparison, loss: Loss, *, is_proven: bool) -> list[Finding]:
    """Where the loss `is_proven` already, only stubs are worth looking for."""
    change = comparison.changes[loss.field]
    if language_of(loss.field) in (None, "json") or change.is_deleted:
        return []
    removed = len(words_of(change.removed))
    if removed < MIN_STUBBED or (not loss.gone and len(words_of(change.added)) >= removed):
        return []
    only_stubs = loss.share < HOLLOWED or (is_proven and language_of(loss.field) != "css")
    parts, shells = _outlines(change, only_stubs)
    hollows = _outermost_only(find_hollows(comparison, loss, parts, shells))
    stubs = [hollow for hollow in hollows if hollow.is_stub and hollow.part.kind in _CALLABLE]
    if sum(hollow.words for hollow in stubs) < MIN_STUBBED:
        if len(hollows) < _FEWEST_SHELLS:
            return []
        needed = max(MIN_LOST_WHOLE, HOLLOWED * len(comparison.before(loss.field).words))
        if sum(hollow.words for hollow in hollows) < needed:
            return []
    hollows.sort(key=lambda hollow: -hollow.words)
    return [_finding(loss.field, hollow, len(hollows)) for hollow in hollows[:_MOST_NAMED]]


def _outlines(change: Change, only_stubs: bool) -> tuple[list["Part"], list["Part"]]:
    """The parts of both sides that may be hollow and shell. Statements that cannot be are not parsed."""
    language = language_of(change.field)
    if only_stubs and language == "css":
        return [], []
    before, after = code_of(change.field, change.before), code_of(change.field, change.after)
    old, new = _TOP_LEVEL.split(before), _TOP_LEVEL.split(after)
    untouched = set(old) & set(new)
    suspects = set(new) - untouched
    if only_stubs and language != "python":
        suspects = {chunk for chunk in suspects if any(stub not in before for stub in likely_stubs(chunk))}
    if not suspects:
        return [], []
    from refine_replay.checks.substance.outline import outline

    frame = {chunk for chunk in (*old, *new) if language == "html" and _EMBEDS.search(chunk)}
    shells = outline(language, _only(new, frame | suspects))
    if only_stubs:
        shells = [shell for shell in shells if shell.kind in _CALLABLE and _is_stub(shell)]
    names = {word for shell in shells if shell.kind != "value" for word in words_of(_outermost(shell))[-1:]}
    if not names:
        return [], []
    namesakes = {chunk for chunk in set(old) - untouched if not names.isdisjoint(words_of(chunk))}
    return outline(language, _only(old, frame | namesakes)), shells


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
            gone = comparison.thinned(triples)
        else:
            gone = comparison.missing(loss.field, triples)
        if len(gone) > _MOVED * len(triples):
            hollows.append(Hollow(part, shell, len(had) - left, is_stub))
    return hollows


def _is_stub(part: "Part") -> bool:
    if part.kind in ("rule", "element"):
        return not words_of(part.body)
    return is_idle(part.body)


def _only(chunks: list[str], wanted: set[str]) -> str:
    """The code with its other top-level statements blanked, so that every line keeps its number."""
    return "\n".join(chunk if chunk in wanted else "\n" * chunk.count("\n") for chunk in chunks)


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
