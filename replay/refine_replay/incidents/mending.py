"""Whether a later version has made good what a damaging one did."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from refine_replay.checks import rules
from refine_replay.model.fields import StoredFields, changed_fields, text_of
from refine_replay.model.verdicts import Judgement

# The key and the code of each live version after the damage, in order.
Later: TypeAlias = Sequence[tuple[int, Callable[[], StoredFields]]]

# Judging is dear. The first few edits of the damaged fields are tried, then only those that regain much size.
_ALWAYS_TRIED = 3
_GROWTH_WORTH_A_TRY = 1.25
_VERSIONS_SEARCHED = 200


def edit_mended_by(
    judgement: Judgement, parent: StoredFields, output: StoredFields, later: Later
) -> int | None:
    """The first later version found to pass the rule against the damaged fields as they were before."""
    blockers = {(found.check, found.field) for found in judgement.new_blockers}
    emptied = [check.field for check in judgement.checked if check.destroyed]
    is_loss = judgement.verdict == "destroyed" and bool(emptied)
    damaged = emptied if is_loss else changed_fields(parent, output)
    watched = {*damaged, *(field for _, field in blockers)}
    for key, version in _worth_trying(watched, output, later):
        as_it_was = {name: ref for name, ref in version.refs.items() if name not in damaged}
        as_it_was |= {name: parent.refs[name] for name in damaged if name in parent}
        again = rules.judge(StoredFields(as_it_was, version.load), version, judgement.rule)
        persists = any((found.check, found.field) in blockers for found in again.new_blockers)
        if not persists and again.verdict in (("ok", "broken") if is_loss else ("ok", "broken", "destroyed")):
            return key
    return None


def save_mended_by(dropped: list[str], later: Later) -> int | None:
    """The first later version found to have all the dropped fields again."""
    for key, load in _searched(later):
        version = load()
        if all(version.get(name) is not None for name in dropped):
            return key
    return None


def _worth_trying(
    watched: set[str], damaged: StoredFields, later: Later
) -> Iterator[tuple[int, StoredFields]]:
    previous, tries, largest = [damaged.refs.get(name) for name in watched], 0, 0
    for key, load in _searched(later):
        version = load()
        refs = [version.refs.get(name) for name in watched]
        # The newest is always tried: a file that comes back under another name touches no watched field.
        if key == later[-1][0]:
            yield key, version
        elif refs != previous:
            size = sum(len(text_of(version, name)) for name in watched)
            if tries < _ALWAYS_TRIED or size > largest * _GROWTH_WORTH_A_TRY:
                tries, largest = tries + 1, max(largest, size)
                yield key, version
        previous = refs


def _searched(later: Later) -> Later:
    return later if len(later) <= _VERSIONS_SEARCHED else [*later[:_VERSIONS_SEARCHED], later[-1]]
