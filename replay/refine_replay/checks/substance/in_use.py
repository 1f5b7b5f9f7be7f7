"""Code that an edit removed while it was still in use: which field had it, and whether it is really gone."""

from collections.abc import Iterable

from refine_replay.checks.substance.code import skeleton_of, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.model.verdicts import Finding

_ALL_OF_IT = 0.9


def fields_behind(comparison: Comparison, dangling: Iterable[Finding]) -> tuple[set[str], set[str]]:
    """The fields that held what these references miss, and those of them that have lost it.

    A reference to what was only renamed or moved is broken, and nothing is lost.
    """
    held, lost = set(), set()
    for finding in dangling:
        name = finding.message.partition("`")[2].partition("`")[0]
        held.add(field := _holder(comparison, finding, name.lstrip("#")))
        is_declared = field != finding.field and _is_still_declared(comparison, field, name)
        if field not in lost and not is_declared and not _lives_on(comparison, field):
            lost.add(field)
    return held, lost


def _holder(comparison: Comparison, finding: Finding, name: str) -> str:
    """The finding stands at the reference. Its message names the file or the name that was removed."""
    changes = comparison.changes
    for word in finding.message.replace("`", " ").replace("#", " ").split():
        if (path := word.rstrip(",.:;")) in changes and not changes[path].is_new:
            return path
    suspects = [field for field, change in changes.items() if name in change.removed]
    return finding.field if finding.field in suspects or not suspects else suspects[0]


def _is_still_declared(comparison: Comparison, field: str, name: str) -> bool:
    """Though no longer exported, or not from there."""
    homes = (field, *comparison.successors(field)) if field in comparison.changes else ()
    return any(name in comparison.after(home).declared for home in homes)


def _lives_on(comparison: Comparison, field: str) -> bool:
    if not (change := comparison.changes.get(field)):
        return False
    if change.is_deleted:
        before = comparison.before(field)
        return (
            bool(before.triples)
            and before.share_of(comparison.missing(field, before.triples)) < 1 - _ALL_OF_IT
        )
    removed, added = change.removed, change.added
    return skeleton_of(removed) == skeleton_of(added) and len(words_of(removed)) == len(words_of(added))
