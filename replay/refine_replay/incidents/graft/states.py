"""Whether a lost chunk can go into a later version, is in doubt there, or is present already."""

from refine_replay.incidents.graft.homes import Since, plain_runs
from refine_replay.incidents.graft.limits import BACK, DOUBTFUL, RECOGNISABLE
from refine_replay.incidents.graft.losses import FieldLoss
from refine_replay.incidents.graft.placing import place
from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.incidents.graft.twins import Twins
from refine_replay.syntax.chunks import Chunk, Group
from refine_replay.syntax.names import bindings_of
from refine_replay.syntax.resolution import imported_files
from refine_replay.wording import plural

RESHAPED = "the code that held it has another shape now, so it has no sure place"


def state_of(
    since: Since, loss: FieldLoss, chunk: Chunk, twins: Twins | None
) -> tuple[str | None, str | None, str | None]:
    """The obstacle to a chunk, the doubt about it, and where it is present: one at most."""
    home = twins.new.field if twins else loss.field
    if twins and chunk in twins.of:
        was = loss.twins.of.get(chunk)
        if not was or loss.twins.new.words(was) != twins.new.words(twins.of[chunk]):
            return None, None, f"it is there again, on line {twins.of[chunk].start + 1}"
    elif twins and is_bound(twins, chunk):
        return None, None, "its name is declared or imported there again"
    runs = (
        plain_runs(loss.old.text_of(chunk)) - plain_runs(since.output.text(loss.field))
        if since.changed
        else set()
    )
    copies = since.copies(loss.field, runs) if len(runs) >= RECOGNISABLE else {}
    window = twins.window(chunk) if twins else None
    if window and since.misses(home, {*chunk.binds}):
        copies = {}  # A copy under another name does not answer the calls.
    elif (
        twins
        and window
        and (twins.stand_ins.intersection(window.chunks) or (chunk.is_markup and chunk in loss.twins.cuts))
    ):
        may_be_shown = not chunk.binds and not twins.stand_ins.issuperset(window.chunks)
        near = {home, *(imported_files(since.onto, home) if may_be_shown else ())}
        opening = twins.old.bare_lines[next(chunk.ancestors()).start]
        if chunk.is_markup and twins.new.line_counts[opening] > twins.old.line_counts[opening]:
            near.remove(home)  # What held it was copied too, so the copy serves another place.
        copies = {other: share for other, share in copies.items() if other in near and share >= BACK}
    copy = max(copies, key=copies.__getitem__, default="")
    if copies.get(copy, 0) >= BACK:
        return None, None, f"it lives on in {copy}"
    if not twins:
        gone = (
            "the code around it has been rewritten"
            if home in since.onto.fields
            else "its file has been deleted"
        )
        return f"{gone} since, and no other file has that code", None, None
    if not (placement := place(twins, chunk)):
        return RESHAPED, None, None
    if placement.displaced and not _is_stub(twins, chunk, placement.displaced):
        return None, f"it would take the place of {plural(len(placement.displaced), 'newer line')}", None
    if copies.get(copy, 0) >= DOUBTFUL:
        return None, f"code much like it has been written in {copy} since", None
    return None, None, None


def _is_stub(twins: Twins, chunk: Chunk, lines: list[int]) -> bool:
    """A declaration that has shrunk to one line, which calls on nothing new. Anything else may be someone's work."""
    if not (chunk.binds and chunk.groups and len(lines) == 1 and "default" not in chunk.labels):
        return False
    new_names = bindings_of(twins.new.facts).keys() - bindings_of(twins.old.facts).keys()
    return new_names.isdisjoint(twins.new.names(lines[0], lines[0] + 1))


def is_bound(twins: Twins, chunk: Chunk) -> bool:
    """Whether putting the chunk back would declare one of its names a second time."""
    names = set(chunk.binds)
    if chunk.labels == ("default",):
        return any("default" in one.labels for one in twins.new.whole.children)
    if chunk.is_import:
        names = twins.old.names(chunk.start, chunk.end) & bindings_of(twins.old.facts).keys()
    if not names or not (window := twins.window(chunk)):
        return False
    assert chunk.group
    had = [one for one in chunk.group.chunks if one in twins.of and names.intersection(one.binds)]
    has = [one for one in window.group.chunks if one not in twins.stand_ins and names.intersection(one.binds)]
    is_imported = any(bindings_of(twins.new.facts).get(name) == "import" for name in names)
    were, are = _parameters(twins.old, chunk.group), _parameters(twins.new, window.group)
    return len(has) > len(had) or is_imported or not names.isdisjoint(are - were)


def _parameters(sheet: Sheet, body: Group) -> set[str]:
    return sheet.names(body.owner.start, body.start) if body.owner.binds else set()
