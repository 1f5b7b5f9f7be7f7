"""How much of each changed field is found nowhere in the output. Every signal of loss starts from this."""

import re
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass

from refine_replay.checks.project import Change
from refine_replay.checks.substance.code import (
    Triple,
    code_of,
    comment_syntax,
    skeleton_of,
    triples_of,
    words_of,
)
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.thresholds import KEPT_IF_CUT

# An edit that takes out less than this share of a field is measured on its changed lines alone.
_SLIGHT = 0.1
_NOTABLE = 0.25
# Code that is only put in another order loses the runs of words across its seams.
_SEAMS = 0.05
_FEW_LINES = 8
# Other words for the same code are new runs, about as many as went.
_FEWEST_NEW = 0.15
# Lost code shares phrases with what survives, so a stretch of it has short gaps.
_STRETCH = re.compile(rb"\x01++(?:\x00{1,24}+\x01++)*+")
_COMMENT_MARKS = {"script": ("/*", "*/"), "style": ("/*", "*/"), "markup": ("<!--", "-->", "/*", "*/")}


@dataclass(frozen=True, slots=True)
class Loss:
    """The runs that one field lost: `gone`, which is `share` of its code, or `characters`, or `words`."""

    field: str
    gone: Set[Triple] = frozenset()
    share: float = 0.0
    characters: int = 0
    words: int = 0

    @property
    def kept(self) -> float:
        return 1 - self.share


def measure_losses(comparison: Comparison, fields: Iterable[str], in_use: Collection[str] = ()) -> list[Loss]:
    """Dead code is no loss. Fields `in_use` are known to have lost code that is still referred to."""
    losses = [_measure(comparison, field) for field in fields]
    if all(loss.share < _NOTABLE for loss in losses):
        return losses
    from refine_replay.checks.substance.dead import deleted_in_use, without_dead_code

    is_deleted = {loss.field for loss in losses if comparison.changes[loss.field].is_deleted}
    unused = is_deleted - deleted_in_use(comparison, in_use) if is_deleted else set()
    for index, loss in enumerate(losses):
        if loss.field in unused:
            losses[index] = Loss(loss.field, share=loss.share)
        elif loss.share >= _NOTABLE and loss.field not in is_deleted and loss.field not in in_use:
            losses[index] = without_dead_code(comparison, loss)
    return losses


def _measure(comparison: Comparison, field: str) -> Loss:
    change = comparison.changes[field]
    if len(change.removed) < _SLIGHT * len(change.before) and not _may_comment_out(change):
        return _slight_loss(comparison, change)
    before = comparison.before(field)
    gone = before.triples - comparison.written
    if len(gone) > _SLIGHT * len(before.triples):
        gone = comparison.missing(field, gone)
    if not gone:
        return Loss(field)
    share = before.share_of(gone)
    if share < _SEAMS and _keeps_every_word(comparison, before.words_in(gone)):
        return Loss(field, gone)
    if comment_syntax(field) and share > _SLIGHT:
        restated_loss = 1 - _restated_share(comparison, field, len(gone), share)
        share = restated_loss if restated_loss < share - _SLIGHT else share
    if not share:
        return Loss(field)
    return Loss(field, gone, share, round(share * len(before.text)), round(share * before.amount))


def first_lost_line(comparison: Comparison, loss: Loss) -> int:
    """The parent's line on which the longest stretch of lost code starts."""
    before = comparison.before(loss.field)
    is_gone = bytes(map(loss.gone.__contains__, before.in_order))
    longest = max(_STRETCH.finditer(is_gone), key=lambda stretch: stretch[0].count(1), default=None)
    # The first two words of the first lost run may well be the last two that survive.
    return before.line_of_word(longest.start() + 2) if longest else 1


def _keeps_every_word(comparison: Comparison, words: set[bytes]) -> bool:
    return not words.difference(*(comparison.after(field).vocabulary for field in comparison.changes))


def _restated_share(comparison: Comparison, field: str, gone: int, share: float) -> float:
    own = [name for name, change in comparison.changes.items() if name == field or change.is_new]
    homes = comparison.changes if comparison.is_small_app else own
    new = sum(len(comparison.after(home).triples - comparison.before(home).triples) for home in homes)
    if not new:
        return 0.0
    from refine_replay.checks.substance.restated import is_folded, is_reworded, renamed_share

    before = comparison.before(field)
    if 1 - share < KEPT_IF_CUT and is_folded(before, [comparison.after(home) for home in own]):
        return 1.0
    if new < _FEWEST_NEW * gone:
        return 0.0
    if is_reworded(before, comparison.after(field)):
        return 1.0
    return renamed_share(before, [comparison.after(home) for home in homes])


def _slight_loss(comparison: Comparison, change: Change) -> Loss:
    field = change.field
    removed = code_of(field, change.removed)
    if not (triples := set(triples_of(words_of(removed)))):
        return Loss(field)
    skeleton = skeleton_of(removed)
    if skeleton and skeleton == skeleton_of(code_of(field, change.added)):  # Only names and values changed.
        return Loss(field)
    gone = triples - comparison.added
    lines = removed.split("\n")
    if len(lines) > _FEW_LINES and removed.strip() in change.after:  # A duplicate.
        return Loss(field)
    characters = len(removed) * len(gone) // len(triples)
    return Loss(field, gone, characters / len(change.before), characters, len(gone))


def _may_comment_out(change: Change) -> bool:
    """A few added characters can turn any number of untouched lines into a comment."""
    syntax = comment_syntax(change.field) or ""
    marks = ('"""', "'''") if syntax == "python" else _COMMENT_MARKS.get(syntax, ())
    if not any(mark in change.added for mark in marks):
        return False
    start, before_end, after_end = change.span
    before, after = change.before[start:before_end], change.after[start:after_end]
    uncommented = code_of(change.field, f"{after}\nend")
    shrunk = len(code_of(change.field, before)) - len(uncommented)
    return not uncommented.endswith("end") or shrunk > len(change.removed)
