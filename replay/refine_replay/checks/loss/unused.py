"""What the parent held and did not use. Removing it loses nothing."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from refine_replay.checks.loss.tracing import Loss, Tracer
from refine_replay.checks.loss.words import runs_of
from refine_replay.checks.thresholds import MOSTLY
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.modules import exports_of
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.paths import is_entry, is_routed
from refine_replay.syntax.resolution import imported_files

_NAME = lazy_pattern(r"[\w$]++")
_SELECTED = lazy_pattern(r"[.#]([A-Za-z_][\w-]*+)")


def unused_files(tracer: Tracer, still_imported: Collection[str]) -> set[str]:
    """The deleted files that nothing used. Unchanged files can only use those that are `still_imported`."""
    parent = tracer.parent
    deleted = tracer.deleted
    if not deleted or not any(map(is_entry, parent.fields)) or len(deleted) > MOSTLY * len(parent.fields):
        return set()  # With no entry point, nothing shows that a file is unused.
    files = (field for field in deleted if "." in field and field not in still_imported)
    unused = {field for field in files if not (is_entry(field) or is_routed(parent, field))}
    users = [field for field in tracer.changes if field in parent and field not in unused]
    while users and unused:
        users += (used := unused.intersection(imported_files(parent, users.pop())))
        unused -= used
    return unused


def less_unused(tracer: Tracer, loss: Loss) -> Loss:
    """The loss, less the declarations and style rules that the parent never named. Reads the whole parent."""
    field, before = loss.field, tracer.before(loss.field)
    remaining = {found.name for found in tracer.after(field).facts.declarations}
    top = [found for found in before.facts.declarations if not found.owner]
    dropped, stayed = (
        [found for found in top if (found.name in remaining) == stays] for stays in (False, True)
    )
    if not (dropped and stayed):
        return loss
    mentions = _Mentions(tracer, field)
    unused = mentions.unused(dropped)
    # Where even the code that stays is not called by name, as in a library, a lack of callers proves nothing.
    if not unused or len(mentions.unused([*stayed, *unused])) - len(unused) >= MOSTLY * len(stayed):
        return loss
    stretches = [before.words_in(found.span) for found in sorted(unused, key=lambda found: found.span)]
    gone = loss.gone - set(runs_of([word for words in stretches for word in words]))
    lost, lives = before.share_of(gone), 1 - before.share_of(loss.gone)
    share = min(loss.share, lost / (lost + lives)) if lost else 0.0
    return replace(tracer.measured(field, gone, min(loss.share, lost)), share=share)


class _Mentions:
    """Goes by the text alone, in any file and even in strings, since a name can be used in many ways."""

    def __init__(self, tracer: Tracer, field: str) -> None:
        self._parent, self._field, self._code = tracer.parent, field, tracer.before(field)
        self._default = (exports_of(self._code.facts) or {}).get("default")

    def unused(self, candidates: list[Declaration]) -> list[Declaration]:
        """What only unused code names is unused too."""
        counts = Counter(_NAME.findall(self._code.text))
        found: list[Declaration] = []
        while more := [one for one in candidates if self._is_unused(one, counts)]:
            candidates = [one for one in candidates if one not in more]
            for one in more:
                counts.subtract(_NAME.findall(self._code.text[one.span.start : one.span.end]))
            found += more
        return found

    def _is_unused(self, found: Declaration, counts: Counter[str]) -> bool:
        if found.kind == "rule":
            selectors = [_SELECTED.findall(selector) for selector in found.name.split(",")]
            return all(not all(map(self._is_named_elsewhere, names)) for names in selectors)
        line_before = (
            self._code.text[max(found.span.start - 200, 0) : found.span.start].rstrip().rpartition("\n")[2]
        )
        is_registered = found.kind == "element" or line_before.lstrip().startswith("@")
        if is_registered or found.name in ("default", self._default) or not _NAME.fullmatch(found.name):
            return False
        return counts[found.name] <= 1 and not self._is_named_elsewhere(found.name)

    def _is_named_elsewhere(self, name: str) -> bool:
        return is_routed(self._parent, self._field) or name in self._elsewhere

    @cached_property
    def _elsewhere(self) -> str:
        return "\n".join(self._parent.text(other) for other in self._parent.fields if other != self._field)
