"""Lost substance: fields whose code is found nowhere in the output, judged over the whole edit."""

from collections.abc import Collection, Iterator

from refine_replay.checks.languages import language_of
from refine_replay.checks.substance import thresholds
from refine_replay.checks.substance.code import comment_syntax
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.dead import is_page_or_component
from refine_replay.checks.substance.loss import Loss, familiar_words, first_lost_line
from refine_replay.checks.verdicts import Finding
from refine_replay.history.fields import CORE_FIELDS

CHECK = "lost-substance"

_EMPTIED = 0.1
_MANY_NAMES = 6


def lost_substance(comparison: Comparison, losses: Collection[Loss], cut: Collection[str]) -> list[Finding]:
    """`cut` are the fields that now stop or start mid-way."""
    heavy = [loss for loss in losses if len(loss.gone) >= thresholds.MIN_LOST_WHOLE]
    lost = [loss for loss in heavy if loss.field in cut and loss.kept < thresholds.KEPT_IF_CUT]
    heavy = [loss for loss in heavy if loss.kept < thresholds.KEPT and loss not in lost]
    deleted = [loss for loss in heavy if comparison.changes[loss.field].is_deleted]
    lost += _lost_files(comparison, deleted) if deleted else []
    gutted = []
    for loss in heavy:
        if comparison.changes[loss.field].is_deleted or _is_succeeded(comparison, loss):
            continue
        remains = _remains(comparison, loss.field, [loss.field])
        is_code = comment_syntax(loss.field) is not None
        if not is_code:  # Prose and data are rewritten freely, so only their length tells.
            remains = len(comparison.after(loss.field).triples) / len(comparison.before(loss.field).triples)
        change = comparison.changes[loss.field]
        if min(remains, len(change.after) / len(change.before)) < thresholds.REMAINS:
            is_whole = remains < _EMPTIED and is_page_or_component(loss.field)
            (lost if is_code and (is_whole or comparison.is_small_app) else gutted).append(loss)
        elif is_code and _is_overwritten(comparison, loss):
            lost.append(loss)
    if (
        sum(len(loss.gone) for loss in gutted) >= thresholds.MIN_LOST
        or sum(loss.characters for loss in gutted) >= thresholds.MIN_LOST_CHARACTERS
    ):
        lost += gutted
    return [_finding(comparison, loss) for loss in lost]


def _lost_files(comparison: Comparison, deleted: list[Loss]) -> Iterator[Loss]:
    """A used page or component may not go, nor most of the app. One module among many is one feature."""
    deleted = [loss for loss in deleted if comment_syntax(loss.field)]
    parent, output = comparison.parent, comparison.output
    if comparison.is_small_app:
        is_most = 2 * sum(loss.characters for loss in deleted) > sum(
            len(parent.text(f)) for f in parent.fields
        )
    else:
        is_most = 2 * len(output.fields) < len(parent.fields)
    languages_left = set(map(language_of, output.fields))
    for loss in deleted:
        is_essential = loss.field in CORE_FIELDS or language_of(loss.field) not in {None, *languages_left}
        if (is_most or is_essential or is_page_or_component(loss.field)) and not _is_succeeded(
            comparison, loss
        ):
            yield loss


def _is_overwritten(comparison: Comparison, loss: Loss) -> bool:
    """Other code stands in its place. A rework keeps some of the old code, its names and its words."""
    if len(loss.gone) < thresholds.MIN_LOST / 2:
        return False
    before, afters = comparison.before(loss.field), [comparison.after(field) for field in comparison.changes]
    only_there = set[bytes]().union(*loss.gone).difference(*(before.triples - loss.gone))
    unspoken = only_there.difference(*(after.vocabulary for after in afters))
    if len(unspoken) > (1 - thresholds.UNRELATED) * len(only_there):
        return True
    if len(loss.gone) < thresholds.MIN_OVERWRITTEN and not comparison.is_small_app:
        return False
    unnamed = before.declared.difference(*(after.declared for after in afters))
    has_lost_names = len(unnamed) >= max(_MANY_NAMES, (1 - thresholds.KEPT) * len(before.declared))
    return loss.kept < thresholds.OVERWRITTEN or has_lost_names


def _is_succeeded(comparison: Comparison, loss: Loss) -> bool:
    """Whether the field was rebuilt in files that it newly uses: reworked on the way, but moved."""
    if loss.kept < thresholds.TRACE or not (successors := comparison.successors(loss.field)):
        return False
    return _remains(comparison, loss.field, [loss.field, *successors]) >= thresholds.SUCCEEDED


def _remains(comparison: Comparison, field: str, homes: list[str]) -> float:
    before = comparison.before(field)
    return familiar_words(before.triples, map(comparison.after, homes)) / len(before.triples)


def _finding(comparison: Comparison, loss: Loss) -> Finding:
    amount = f"{loss.share:.0%} of its code (about {loss.characters:,} characters)"
    if comparison.changes[loss.field].is_deleted:
        message = f"It was deleted, and {amount} is found nowhere else. Put it back."
    else:
        message = f"{amount} is found nowhere in the output; the longest stretch starts here. Put it back."
    return Finding(CHECK, "blocker", loss.field, first_lost_line(comparison, loss), message, in_parent=True)
