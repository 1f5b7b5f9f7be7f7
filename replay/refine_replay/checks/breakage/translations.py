"""Translation keys that an edit dropped while code still reads them."""

import posixpath
from collections.abc import Iterator

from refine_replay.checks.breakage.removals import RemovedInUse
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.syntax.paths import stem_of
from refine_replay.syntax.translations import is_catalogue, keys_of, keys_read


def in_edit(edit: Edit) -> Iterator[Fault]:
    sides = {
        field: (keys_of(field, change.before) or set(), keys_of(field, change.after))
        for field, change in edit.changes.items()
        if is_catalogue(field) and change.after.text
    }
    # A key may have gone to another file, whose name may stand for its first part.
    arrived = {(field, key) for field, (old, new) in sides.items() for key in (new or set()) - old}
    for field, (old, new) in sides.items():
        moved = {one for home, key in arrived if home != field for one in (key, f"{stem_of(home)}.{key}")}
        plural = {key.rpartition("_")[0] for key in (new or set()) - old}
        if new is not None and (dropped := old - new - moved - plural):
            yield from _still_read(edit, field, dropped, new)


def _still_read(edit: Edit, catalogue: str, dropped: set[str], kept: set[str]) -> Iterator[Fault]:
    output, stem = edit.output, stem_of(catalogue)
    # In locales/en/cart.json, `cart` is a namespace, and a key without it may belong to a file beside it.
    is_namespace = len(posixpath.basename(posixpath.dirname(catalogue)).partition("-")[0]) == 2
    beside = [
        one
        for one in output.fields
        if is_namespace and is_catalogue(one) and posixpath.dirname(one) == posixpath.dirname(catalogue)
    ]
    kept = kept.union(*(keys_of(one, output.facts(one)) or () for one in beside))
    for field in sorted(
        one for one in output.fields if not is_catalogue(one) and not one.endswith((".md", ".txt", ".json"))
    ):
        reads = output.summary(keys_read, field)
        for key, at, has_default in reads.keys:
            key = key.removeprefix(f"{stem}:")
            meanings = {key, key.removeprefix(f"{stem}."), *(f"{prefix}.{key}" for prefix in reads.prefixes)}
            if (missed := meanings & dropped) and not meanings & kept and output.facts(field).code[at] != " ":
                dropped = dropped - missed
                yield RemovedInUse(
                    field,
                    output.facts(field).line_at(at),
                    f"the translation `{min(missed)}`",
                    catalogue,
                    "renamed" if _is_renamed(edit, catalogue, min(missed)) else "lost",
                    "reads",
                    severity=blocker_unless(has_default),
                )


def _is_renamed(edit: Edit, catalogue: str, key: str) -> bool:
    """Whether its text is still there, under another key."""
    change, last = edit.changes[catalogue], key.rpartition(".")[2]
    texts = [
        line.rpartition(last)[2].strip(" ,\r") for line in change.before.text.split("\n") if last in line
    ]
    return all(change.after.text.count(text) >= change.before.text.count(text) for text in texts)
