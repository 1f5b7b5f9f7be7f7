"""A field that has lost most of its code, or a split that left a function behind."""

from collections.abc import Collection, Iterator
from typing import Literal, TypeAlias

from refine_replay.checks import thresholds
from refine_replay.checks.faults import Fault
from refine_replay.checks.loss.tracing import Loss, Tracer, is_mostly
from refine_replay.checks.loss.unused import less_unused
from refine_replay.checks.loss.words import Code, runs_of, words_of
from refine_replay.checks.thresholds import FEWEST_WORDS, KEPT, MOSTLY, NOTABLE, WIPED
from refine_replay.model.fields import CORE_FIELDS, equal_fields
from refine_replay.syntax.facts import blanked
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.paths import is_page_or_component
from refine_replay.wording import percent

How: TypeAlias = Literal["deleted", "emptied", "overwritten", "shrunk"]


class LossFault(Fault, frozen=True):
    """Stands at the parent's line where the lost code starts."""

    in_parent = True

    @property
    def lost_from(self) -> str:
        return self.field


class Gutted(LossFault, frozen=True):
    check = "lost-substance"

    share: float
    characters: int
    how: How
    copy_of: str = ""

    def sentence(self) -> str:
        amount = f"{percent(self.share)} of its content (about {self.characters:,} characters)"
        if self.how == "shrunk":
            return f"{amount} is found nowhere in the output; the longest stretch starts here. Put it back."
        what = f"overwritten by a copy of {self.copy_of}" if self.how == "overwritten" else self.how
        return f"It was {what}, and {amount} is found nowhere else. Put it back."


class DroppedInSplit(LossFault, frozen=True):
    check = "lost-substance"

    name: str

    def sentence(self) -> str:
        return (
            f"This file was split up, and `{self.name}`, which it used, is in none of the parts. Put it back."
        )


def gutted(tracer: Tracer, loss: Loss, *, is_cut_off: bool) -> tuple[Loss, list[LossFault]]:
    """The faults of a field that is still there, and its loss without the code that nothing used."""
    if loss.words < FEWEST_WORDS:
        return loss, []
    copy_of = (
        _original_of(tracer, loss.field) if tracer.before(loss.field).share_of(loss.gone) >= NOTABLE else ""
    )
    if copy_of or (is_cut_off and loss.kept < thresholds.KEPT_IF_CUT):
        return loss, [_gutted(tracer, loss, copy_of)]
    if _is_gutted(tracer, loss) and _is_gutted(tracer, loss := less_unused(tracer, loss)):
        return loss, [_gutted(tracer, loss)]
    return loss, list(_dropped_in_split(tracer, loss))


def lost_files(tracer: Tracer, deleted: Collection[Loss]) -> Iterator[LossFault]:
    """A page or component may not go, nor most of the app. One module among many is one feature."""
    deleted = [loss for loss in deleted if loss.kept < KEPT and loss.words >= FEWEST_WORDS]
    is_most = _outweighs_the_rest(tracer, deleted)
    for loss in deleted:
        if is_most or loss.field in CORE_FIELDS or (is_page_or_component(loss.field) and loss.kept < WIPED):
            yield _gutted(tracer, loss)


def _is_gutted(tracer: Tracer, loss: Loss) -> bool:
    if loss.kept >= KEPT:
        return False
    before, after = tracer.before(loss.field), tracer.after(loss.field)
    remains = min(len(after.facts.text) / len(before.facts.text), len(after.words) / len(before.words))
    # In a file that is most of its app, new code need not be a reworking of the old.
    if loss.words >= thresholds.TINY_LOSS and _outweighs_the_rest(tracer, [loss]):
        remains = min(remains, _unpadded(before, after))
    elif before.size < thresholds.SMALL_FILE:
        return max(loss.kept, remains) < WIPED
    return remains < thresholds.REMAINS or (
        loss.kept < thresholds.OVERWRITTEN and bool(before.facts.declarations)
    )


def _unpadded(before: Code, after: Code) -> float:
    """The output's size as a share of the parent's, where a new declaration counts only if an old one uses it."""
    had = before.first_named
    top = [found for found in after.facts.declarations if not found.owner]
    used = {word for found in top if found.name in had for word in after.words_in(found.span)}
    new = (found for found in top if found.name not in had and found.kind not in ("rule", "element"))
    padding = [found.span for found in new if found.name.encode() not in used]
    runs = set(runs_of(words_of(blanked(after.text, padding))))
    old = runs & before.runs.keys()
    return before.share_of(old) + len(runs - old) / len(before.runs)


def _outweighs_the_rest(tracer: Tracer, losses: list[Loss]) -> bool:
    """Whether more went than the other files of these kinds hold. It stops reading them as soon as it can tell."""
    lost = sum(loss.characters for loss in losses)
    fields, families = {loss.field for loss in losses}, {family_of(loss.field) for loss in losses}
    is_code = "" not in families and "data" not in families
    for other in tracer.output.fields:
        if lost > 0 and other not in fields and (family_of(other) in families or not is_code):
            lost -= len(tracer.output.text(other))
    return lost > 0


def _original_of(tracer: Tracer, field: str) -> str:
    """An older file, still there, of which this one has become an exact copy."""
    copies = (
        equal_fields(tracer.output.fields, field) if len(tracer.after(field).words) >= FEWEST_WORDS else []
    )
    was = equal_fields(tracer.parent.fields, field) if copies else []
    return next((other for other in copies if other in tracer.parent and other not in was), "")


def _dropped_in_split(tracer: Tracer, loss: Loss) -> Iterator[LossFault]:
    field, before = loss.field, tracer.before(loss.field)
    if len(loss.gone) < thresholds.DROPPED_WORDS:
        return
    left = before.runs.keys() - tracer.after(field).runs.keys()
    if before.share_of(left & tracer.written) <= NOTABLE:
        return
    spoken = {word for other in tracer.changes for word in tracer.after(other).words}
    done = 0
    for found in before.facts.declarations:
        name = found.name.encode()
        is_dropped = found.kind == "function" and found.span.start >= done and name not in spoken
        if not is_dropped or before.words.count(name) < 2:
            continue
        gone = (runs := before.runs_in(found.span)) & loss.gone
        is_lost = len(gone) >= thresholds.DROPPED_WORDS and is_mostly(gone, runs)
        if is_lost and tracer.rewritten(field, gone) < MOSTLY:
            done = found.span.end
            yield DroppedInSplit(field, before.facts.line_at(found.span.start), found.title)


def _gutted(tracer: Tracer, loss: Loss, copy_of: str = "") -> Gutted:
    change = tracer.changes[loss.field]
    how: How = "emptied" if not change.after.text.strip() else "overwritten" if copy_of else "shrunk"
    line, how = tracer.first_lost_line(loss), "deleted" if change.is_deleted else how
    return Gutted(loss.field, line, loss.share, loss.characters, how, copy_of)
