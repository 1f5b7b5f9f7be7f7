"""What the parent held and did not use. Removing it loses nothing."""

import re
from collections import Counter
from collections.abc import Collection

from refine_replay.checks.languages import language_of
from refine_replay.checks.substance.code import Code, Triple, code_of, triples_of, words_of
from refine_replay.checks.substance.comparison import Comparison, stem_of
from refine_replay.checks.substance.loss import Loss

_ENTRY_STEMS = frozenset({"App", "app", "main", "index", "layout", "server", "__main__", "manage"})
# A framework or a browser opens these by their path, with no import.
_OPENED = re.compile(r"(?:^|/)(?:page|layout|route|\+page)\.\w+$|\.html?$")
_PAGES_FOLDER = re.compile(r"(?<![^/])(?:pages|routes)/")
_APP_ROOTS = ("App.tsx", "App.jsx", "App.js", "App.vue")
_COMPONENT = re.compile(
    r"\.(?:[jt]sx|vue|svelte|astro|html?)$|(?:^|/)(?:components|pages|views|screens)/.*\.js$"
)
_DEFAULT_EXPORT = re.compile(r"export default (?:async )?(?:function|class) (\w++)")
_SELECTED = re.compile(r"[.#]([A-Za-z_][\w-]*+)")
_TOKEN = re.compile(r"[\w$-]++")
_MOSTLY = 0.6
_LITTLE_NEW = 0.1


def is_page_or_component(field: str) -> bool:
    return bool(_COMPONENT.search(field))


def deleted_in_use(comparison: Comparison, still_imported: Collection[str]) -> set[str]:
    """The deleted files that the app used. Unchanged files can only use those that are `still_imported`."""
    deleted = {field for field, change in comparison.changes.items() if change.is_deleted}
    if not any(map(_is_entry, comparison.parent.fields)) or 2 * len(deleted) > len(comparison.parent.fields):
        return deleted  # With no entry point, nothing shows that a file is unused.
    live = {
        field for field in deleted if "." not in field or _is_routed(comparison, field) or _is_entry(field)
    }
    live.update(deleted.intersection(still_imported))
    by_stem: dict[str, list[str]] = {}
    for field in deleted:
        by_stem.setdefault(stem_of(field), []).append(field)
    users = [*live, *(field for field in comparison.changes if field not in deleted)]
    while users:
        user = users.pop()
        if language_of(user) or is_page_or_component(user):
            for stem in by_stem.keys() & _TOKEN.findall(code_of(user, comparison.changes[user].removed)):
                users += (used := by_stem.pop(stem))
                live.update(used)
    return live


def without_dead_code(comparison: Comparison, loss: Loss) -> Loss:
    """The loss, less the declarations and style rules that nothing referred to."""
    field = loss.field
    before, after = comparison.before(field), comparison.after(field)
    new = len(after.triples - before.triples)
    if new > min(_LITTLE_NEW * len(loss.gone), _MOSTLY * len(after.triples)) or not language_of(field):
        return loss
    is_style = language_of(field) == "css"
    if is_style and not comparison.is_small_app:
        return loss
    remaining = set(_SELECTED.findall(after.text)) if is_style else after.declared
    removed = (set(_SELECTED.findall(before.text)) if is_style else before.declared) - remaining
    if not remaining or (not is_style and _are_all_used(removed, before)):
        return loss
    uses = _uses(comparison, field, is_style)
    if all(uses[name] > 1 for name in removed):
        return loss
    imported = set() if is_style else _imported_names(comparison, field)
    uses.update([*imported, *_DEFAULT_EXPORT.findall(before.text)])
    # Where even the surviving code is not wired up by name, a lack of references proves nothing.
    if "*" in imported or sum(uses[name] > 1 for name in remaining) < _MOSTLY * len(remaining):
        return loss
    dead = _dead_triples(comparison, field, uses, removed)
    gone = loss.gone - dead
    lost = before.share_of(gone)
    scale = lost / before.share_of(loss.gone)
    share = min(loss.share, lost and lost / (lost + 1 - before.share_of(loss.gone)))
    return Loss(field, gone, share, round(loss.characters * scale), round(loss.words * scale))


def _is_routed(comparison: Comparison, field: str) -> bool:
    """Pages beside an `App` are imported by it like any other component."""
    if _OPENED.search(field):
        return True
    folder = _PAGES_FOLDER.search(field)
    return bool(
        folder and all(field[: folder.start()] + root not in comparison.parent for root in _APP_ROOTS)
    )


def _is_entry(field: str) -> bool:
    name = field.rpartition("/")[2]
    return name.partition(".")[0] in _ENTRY_STEMS and field.count("/") <= 2


def _are_all_used(names: set[str], code: Code) -> bool:
    counts = Counter(code.words)
    return all(counts[name.encode()] > 1 for name in names)


def _uses(comparison: Comparison, field: str, is_style: bool) -> Counter[str]:
    """How often each name stands in the parent, its declaration counting as one."""
    text = comparison.before(field).text
    uses = Counter(set(_SELECTED.findall(text))) if is_style else Counter(_names(text))
    if comparison.is_small_app:
        for other in comparison.parent.fields:
            if other != field:
                text = code_of(other, comparison.parent.text(other))
                uses.update(_TOKEN.findall(text) if is_style else _names(text))
    return uses


def _names(text: str) -> list[str]:
    return b" ".join(words_of(text)).decode("utf-8", "replace").split()


def _dead_triples(comparison: Comparison, field: str, uses: Counter[str], removed: set[str]) -> set[Triple]:
    from refine_replay.checks.substance.outline import outline

    text = comparison.before(field).text
    lines = text.split("\n")
    parts = [part for part in outline(language_of(field), text) if not part.owner]
    if language_of(field) == "css":
        dead = [part for part in parts if _selects_nothing(part.name, uses)]
    else:
        candidates = {
            part.name: part
            for part in parts
            if part.name in removed and not lines[part.line - 2].lstrip().startswith("@")
        }
        dead, unused = [], [name for name in candidates if uses[name] <= 1]
        while unused:
            if part := candidates.pop(unused.pop(), None):
                dead.append(part)
                uses.subtract(names := _names(part.text))
                unused += [name for name in names if uses[name] <= 1]
    return set(
        triples_of(words_of("\n".join(part.text for part in sorted(dead, key=lambda part: part.line))))
    )


def _selects_nothing(selectors: str, uses: Counter[str]) -> bool:
    return all(any(uses[name] <= 1 for name in _SELECTED.findall(one)) for one in selectors.split(","))


def _imported_names(comparison: Comparison, field: str) -> set[str]:
    """What other files of a large project take from this one."""
    parent, stem = comparison.parent, stem_of(field)
    if comparison.is_small_app or (language_of(field) != "python" and "export" not in parent.text(field)):
        return set()
    if _is_routed(comparison, field):
        return {"*"}
    return {
        name
        for other in parent.fields
        if language_of(other)
        for module in [parent.module(other)]
        for imported in (*module.imports, *module.forwards)
        if stem in imported.source or stem in imported.names
        for name in (imported.names if imported.names and stem in imported.source else ("*",))
    }
