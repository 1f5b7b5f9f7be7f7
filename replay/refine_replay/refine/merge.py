"""Merge an attempt's output into the code that the attempt was handed."""

from collections.abc import Collection
from dataclasses import dataclass

from refine_replay.model.fields import CORE_FIELDS, SENTINEL, Fields, text_of


@dataclass(frozen=True, slots=True)
class Merged:
    """The merged version, and how each name came to be in it or not."""

    fields: Fields
    written: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def merge(base: Fields, output: Fields, scope: Collection[str] = ()) -> Merged:
    fields = dict(base)
    written, deleted, missing = [], [], []
    for name in dict.fromkeys([*base, *output]):
        value = output.get(name)
        if value == SENTINEL:
            continue
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        is_deletion = name in output and value is None
        is_required = name in CORE_FIELDS or (name in scope and not is_deletion)
        if is_blank and is_required and text_of(base, name).strip():
            missing.append(name)
            del fields[name]
        elif is_deletion and name in base:
            deleted.append(name)
            del fields[name]
        elif value is not None:
            written.append(name)
            fields[name] = value
    kept = fields.keys() - set(written)
    return Merged(fields, tuple(written), tuple(sorted(kept)), tuple(deleted), tuple(missing))
