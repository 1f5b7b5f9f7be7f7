"""Whether a text is whole: the checks `encoding`, `debris`, `duplicate`, `cut-off` and `syntax`.

One kind of damage brings on others, so a field gets the finding that says most about the cause.
"""

from collections.abc import Iterator

from msgspec import structs

from refine_replay.checks.breakage.text.cut_offs import cut_off
from refine_replay.checks.breakage.text.damage import TextFault
from refine_replay.checks.breakage.text.debris import debris, may_hold_debris
from refine_replay.checks.breakage.text.duplicates import duplicates, may_hold_duplicates, repeated_lines
from refine_replay.checks.breakage.text.encoding import garbled
from refine_replay.checks.breakage.text.escaping import mangled
from refine_replay.checks.breakage.text.syntax_errors import syntax_fault
from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import mark_inherited
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.errors import flaw_of, imbalance, is_doubtful
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project

_TEST_DATA = lazy_pattern(
    r"(?i)(?:^|/)_*(?:test[-_]?(?:data|files|inputs|cases)|fixtures?|snapshots|corpus|fuzz\w*|goldens?)_*/"
    r"|(?:^|/)_*(?:tests?|specs?)_*/(?:.*\.(?:json|ya?ml|toml|txt|ipynb)$|(?:.*/)?(?:ui|inputs|data|resources|errors?)/"
    r"|.*(?:invalid|malformed|broken|bad|corrupt|syntax.?error))"
)


def in_version(project: Project) -> Iterator[TextFault]:
    for field in project.fields:
        if not _TEST_DATA.search(field):
            yield from _faults(field, project.facts(field))


def in_edit(edit: Edit) -> Iterator[TextFault]:
    for change in edit.changes.values():
        if change.is_deleted or change.after.text.startswith("version https://git-lfs."):
            continue
        faults = _in_change(edit, change)
        # Test data may be malformed on purpose, unless it was whole before.
        if faults and _TEST_DATA.search(change.field):
            was_whole = not (change.is_new or flaw_of(change.before))
            faults = [one for one in faults if was_whole and one.check not in ("duplicate", "debris")]
        if faults:
            yield from _compared(edit, change, faults)


def _faults(field: str, facts: Facts) -> list[TextFault]:
    found = debris(field, facts)
    return [found] if found else duplicates(field, facts) or [*filter(None, [syntax_fault(field, facts)])]


def _in_change(edit: Edit, change: Change) -> list[TextFault]:
    field, facts = change.field, change.after
    found = garbled(edit, change) or mangled(change)
    starts_anew = facts.text[:40] != change.before.text[:40]
    if not found and (starts_anew or may_hold_debris(change.added) or is_doubtful(facts)):
        found = debris(field, facts)
    if found:
        return [found]
    if may_hold_duplicates(change) and (twice := duplicates(field, facts)):
        return twice
    if not facts.has_grammar and not change.is_new and (found := repeated_lines(change)):
        return [found]
    error = None if _is_a_gap(change) else syntax_fault(field, facts)
    return [*filter(None, [cut_off(edit, change, flaw_of(facts) if error else None) or error])]


def _is_a_gap(change: Change) -> bool:
    """A gap in the grammar can move a string's bounds, but only an edit of brackets changes their plain count."""
    flaw = flaw_of(change.after)
    if not flaw or not flaw.is_of_brackets or flaw_of(change.before):
        return False
    return imbalance(change.after.text) == imbalance(change.before.text)


def _compared(edit: Edit, change: Change, faults: list[TextFault]) -> list[TextFault]:
    """A new file may be an old one under a new name."""
    origins = [edit.changes[field] for field in edit.deleted] if change.is_new else [change]
    earlier = [old for origin in origins for old in _faults(origin.field, origin.before)]
    faults = mark_inherited(faults, earlier, edit)
    # One syntax error hides the next, so none is new in a field that did not parse.
    if not change.is_new and earlier and (old := syntax_fault(change.field, change.before)):
        is_hidden = old.severity == "blocker" and faults[0].check in ("syntax", "cut-off")
        return [structs.replace(faults[0], inherited=True)] if is_hidden else faults
    return faults
