"""The shape of a loss: a patch, a retry on a fragment, or else a short rewrite."""

from refine_replay.checks.names_size import is_script
from refine_replay.model.fields import Fields, changed_fields, text_of
from refine_replay.refine.replay import replay
from refine_replay.store import Snapshot, entry, recorded


def is_loss(before: int, after: int) -> bool:
    """Whether over 60% of the characters are gone."""
    return 10 * after < 4 * before


def how_it_ran(snapshot: Snapshot, key: int, *, lost: bool) -> tuple[int, bool, bool]:
    """How many attempts its own policy blocked; and whether a loss was built on a fragment, and is a patch."""
    event, anchor = recorded(snapshot, entry(snapshot, key))
    if anchor is None:
        return 0, False, False
    was_refused = len(event.attempts) > 1 or (event.attempts and event.status == "failed")
    attempts = replay(event, anchor, event.policy).attempts if was_refused else []
    retries = [tried for tried in attempts[1:] if not tried.attempt.is_repair]
    return (
        sum(tried.blocked for tried in attempts),
        lost and bool(retries) and _is_fragment(anchor.fields, retries[-1].call.fields),
        lost and event.fields is not None and _is_patch(anchor.fields, event.fields),
    )


def _is_fragment(anchor: Fields, base: Fields) -> bool:
    return any(
        is_script(name) and is_loss(len(text_of(anchor, name)), len(text_of(base, name)))
        for name in changed_fields(anchor, base)
    )


def _is_patch(anchor: Fields, published: Fields) -> bool:
    """The page and its styles are untouched, and the script that is left calls what exists nowhere."""
    changed = changed_fields(anchor, published)
    if {"html", "css"}.intersection(changed):
        return False
    # The anchor is large, and is needed only to excuse a call that it made too.
    emptied = {name: "" if name in changed else anchor[name] for name in anchor}
    return _calls_undefined(emptied, published) and _calls_undefined(anchor, published)


def _calls_undefined(parent: Fields, published: Fields) -> bool:
    from refine_replay.checks.breakage import methods, undefined
    from refine_replay.checks.edit import Edit

    edit = Edit(parent, published)
    return any(
        isinstance(fault, undefined.UndefinedName | methods.MissingMethod)
        and is_script(fault.field)
        and not fault.inherited
        for check in (undefined, methods)
        for fault in check.in_edit(edit)
    )
