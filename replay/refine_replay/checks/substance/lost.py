"""Lost substance: fields whose code is found nowhere in the output, judged over the whole edit."""

from collections.abc import Collection, Iterator

from refine_replay.checks.languages import language_of
from refine_replay.checks.substance import thresholds
from refine_replay.checks.substance.code import Code, comment_syntax
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.dead import is_page_or_component
from refine_replay.checks.substance.loss import Loss, first_lost_line
from refine_replay.checks.substance.remains import remains_under
from refine_replay.model.fields import CORE_FIELDS
from refine_replay.model.verdicts import Finding
from refine_replay.wording import percent

CHECK = "lost-substance"

_EMPTIED = 0.1
_PADDED = 0.55
_MANY_NAMES = 6


def lost_substance(comparison: Comparison, losses: Collection[Loss], cut: Collection[str]) -> list[Finding]:
    """`cut` are the fields that now stop or start mid-way."""
    lost: list[Loss] = []
    gutted: list[Loss] = []
    deleted: list[Loss] = []
    for loss in losses:
        if loss.words < thresholds.MIN_LOST_WHOLE:
            continue
        if loss.field in cut and loss.kept < thresholds.KEPT_IF_CUT:
            lost.append(loss)
        elif loss.kept >= thresholds.KEPT or _is_rebuilt(comparison, loss):
            continue
        elif comparison.changes[loss.field].is_deleted:
            deleted.append(loss)
        elif _has_shrunk(comparison, loss.field):
            (lost if _is_whole(comparison, loss.field) else gutted).append(loss)
        elif _is_overwritten(comparison, loss):
            lost.append(loss)
    if (
        sum(loss.words for loss in gutted) >= thresholds.MIN_LOST
        or sum(_characters_gone(comparison, loss) for loss in gutted) >= thresholds.MIN_LOST_CHARACTERS
    ):
        lost += gutted
    lost += _lost_files(comparison, deleted) if deleted else ()
    return [_finding(comparison, loss) for loss in lost]


def _characters_gone(comparison: Comparison, loss: Loss) -> int:
    """A file that wires the app together is mostly imports, which a loss leaves out."""
    change = comparison.changes[loss.field]
    return max(loss.characters, len(change.before) - len(change.after))


def _has_shrunk(comparison: Comparison, field: str) -> bool:
    change, before, after = comparison.changes[field], comparison.before(field), comparison.after(field)
    if len(change.after) < thresholds.REMAINS * len(change.before):
        return True
    if comment_syntax(field) is None:  # Prose and data are rewritten freely, so only their length tells.
        return len(after.triples) < thresholds.REMAINS * len(before.triples)
    limit = thresholds.REMAINS
    if not comparison.is_small_app:  # One file among many is often reworked, so there the padding must show.
        limit = min(limit, _PADDED * len(after.words) / len(before.words))
    return len(after.words) < thresholds.REMAINS * len(before.words) or remains_under(limit, before, [after])


def _is_whole(comparison: Comparison, field: str) -> bool:
    """Whether the loss counts however small it is: most of a small app's field, or all of a component."""
    if comment_syntax(field) is None:
        return False
    before, after = comparison.before(field), comparison.after(field)
    return comparison.is_small_app or (
        is_page_or_component(field) and remains_under(_EMPTIED, before, [after])
    )


def _lost_files(comparison: Comparison, deleted: list[Loss]) -> Iterator[Loss]:
    """A used page or component may not go, nor most of the app. One module among many is one feature."""
    deleted = [loss for loss in deleted if comment_syntax(loss.field)]
    parent, output = comparison.parent, comparison.output
    if comparison.is_small_app:
        size = sum(len(parent.text(field)) for field in parent.fields)
        is_most = 2 * sum(loss.characters for loss in deleted) > size
    else:
        is_most = 2 * len(output.fields) < len(parent.fields)
    languages_left = {None, *map(language_of, output.fields)}
    for loss in deleted:
        is_essential = loss.field in CORE_FIELDS or language_of(loss.field) not in languages_left
        if is_most or is_essential or is_page_or_component(loss.field):
            yield loss


def _is_overwritten(comparison: Comparison, loss: Loss) -> bool:
    """Other code stands in its place. A rework keeps some of the old code, its names and its words."""
    if loss.words < thresholds.MIN_OVERWRITTEN or comment_syntax(loss.field) is None:
        return False
    is_wiped = loss.kept < thresholds.OVERWRITTEN
    before, afters = comparison.before(loss.field), [comparison.after(field) for field in comparison.changes]
    if not comparison.is_small_app:
        return is_wiped and _is_unrelated(before, afters, loss)
    unnamed = before.declared.difference(*(after.declared for after in afters))
    has_lost_names = len(unnamed) >= max(_MANY_NAMES, (1 - thresholds.KEPT) * len(before.declared))
    return is_wiped or has_lost_names or _is_unrelated(before, afters, loss)


def _is_unrelated(before: Code, afters: list[Code], loss: Loss) -> bool:
    only_there = before.words_in(loss.gone) - before.words_in(before.triples - loss.gone)
    unspoken = only_there.difference(*(after.vocabulary for after in afters))
    return len(unspoken) > (1 - thresholds.UNRELATED) * len(only_there)


def _is_rebuilt(comparison: Comparison, loss: Loss) -> bool:
    """Whether the field went to other files, and was reworked on the way.

    Only files that the edit wrote can show that: any older one shares some boilerplate with any other.
    """
    field = loss.field
    if len(comparison.changes) == 1:
        return False
    before = comparison.before(field)
    left = before.triples - comparison.after(field).triples
    if len(left & comparison.written) < thresholds.TRACE * len(left):
        return False
    if not (successors := comparison.successors(field)):
        return False
    homes = [comparison.after(home) for home in (field, *successors)]
    return not remains_under(thresholds.REBUILT, before, homes)


def _finding(comparison: Comparison, loss: Loss) -> Finding:
    amount = f"{percent(loss.share)} of its code (about {loss.characters:,} characters)"
    if comparison.changes[loss.field].is_deleted:
        message = f"It was deleted, and {amount} is found nowhere else. Put it back."
    else:
        message = f"{amount} is found nowhere in the output; the longest stretch starts here. Put it back."
    return Finding(CHECK, "blocker", loss.field, first_lost_line(comparison, loss), message, in_parent=True)
