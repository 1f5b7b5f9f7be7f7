"""The imports that an edit left unmet, in the files that it changed and in those that import them."""

import posixpath
import re
from dataclasses import replace

from refine_replay.checks.findings.imports import Unmet, as_finding, may_export, unmet_imports
from refine_replay.checks.findings.inheritance import mark_inherited
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change, Edit, Project
from refine_replay.checks.project.modules import MODULE_LANGUAGES, read_module
from refine_replay.model.verdicts import Finding

_INDEX_FILES = ("index", "__init__")
_ALIAS_CONFIG = r"(?:^|/)(?:[tj]sconfig[^/]*\.json|vite\.config\.\w+)$"


def imports_broken_by(edit: Edit, touched: list[Change]) -> list[Finding]:
    """`touched` are the changes that may alter what a file imports, exports or is called."""
    fields = {change.field for change in touched} | _dependants(edit, touched)
    fields = {field for field in fields if language_of(field) in MODULE_LANGUAGES}
    unmet = [one for field in sorted(fields) for one in unmet_imports(edit.output, field)]
    if not unmet:
        return []
    earlier = [
        as_finding(edit.parent, one) for field in sorted(fields) for one in unmet_imports(edit.parent, field)
    ]
    found = mark_inherited([as_finding(edit.output, one) for one in unmet], earlier, edit)
    return [_blamed(edit, one, finding) for one, finding in zip(unmet, found, strict=True)]


def _dependants(edit: Edit, touched: list[Change]) -> set[str]:
    if any(_changes_aliases(edit, change) for change in touched):
        return set(edit.output.fields)
    return importers_of(edit.output, {change.field for change in touched if _offers_less(edit, change)})


def importers_of(project: Project, fields: set[str]) -> set[str]:
    """The files that may import one of these, also through a file that forwards it."""
    found: set[str] = set()
    while fields:
        stems = {stem for field in fields for stem in _stems(field)}
        importers = {
            field
            for field in project.in_language(*MODULE_LANGUAGES)
            if field not in found and not stems.isdisjoint(project.fact(_imported_stems, field))
        }
        found |= importers
        fields = {field for field in importers if project.module(field).forwards}
    return found


def _changes_aliases(edit: Edit, change: Change) -> bool:
    if not re.search(_ALIAS_CONFIG, change.field):
        return False
    from refine_replay.checks.project.script_config import aliases_of

    return aliases_of(edit.parent, change.field) != aliases_of(edit.output, change.field)


def _offers_less(edit: Edit, change: Change) -> bool:
    if change.is_deleted:
        return True
    if change.is_new:  # it may hide a file that was imported under the same name
        stem = posixpath.splitext(change.field)[0]
        twins = (f"{stem}{middle}.{end}" for middle in ("", "/index") for end in ("ts", "tsx", "js", "jsx"))
        return any(twin in edit.parent for twin in twins)
    old, new = edit.parent.module(change.field), edit.output.module(change.field)
    if new.exports is None:
        return False
    forwards_less = {one.source for one in old.forwards} - {one.source for one in new.forwards}
    return old.exports is None or bool(old.exports - new.exports or forwards_less)


def _stems(field: str) -> list[str]:
    """The words with which an import of this file can end."""
    folder, name = posixpath.split(field)
    stem = name.partition(".")[0]
    return [stem, posixpath.basename(folder).partition(".")[0], ""] if stem in _INDEX_FILES else [stem]


def _imported_stems(field: str, text: str) -> frozenset[str]:
    imports = read_module(field, text).needs
    if language_of(field) == "python":
        return frozenset(word for one in imports for word in (one.source.rpartition(".")[2], *one.names))
    return frozenset(re.split("[.?]", one.source.rpartition("/")[2])[0] for one in imports)


def _blamed(edit: Edit, unmet: Unmet, finding: Finding) -> Finding:
    """An import that the anchor met has lost its code, unless that code only went elsewhere."""
    from refine_replay.checks.findings import REMOVED_IN_USE

    if finding.inherited or finding.severity != "blocker":
        return finding
    old_target = _met_by(edit.parent, unmet)
    if (
        not old_target
        or (unmet.name is None and old_target in edit.output)
        or _lives_on(edit, unmet, old_target)
    ):
        return finding
    if unmet.name is None:
        message = f"The edit removes {old_target}, which this still needs. Restore it, or stop using it."
    else:
        what = "the default export" if unmet.name == "default" else f"`{unmet.name}`"
        message = f"The edit removes {what} from {old_target}, and this still needs it. Restore it."
    return replace(finding, check=REMOVED_IN_USE, message=message)


def _met_by(parent: Project, unmet: Unmet) -> str | None:
    for imported in parent.module(unmet.field).needs:
        if imported.source == unmet.imported.source and (unmet.name is None or unmet.name in imported.names):
            target = parent.resolve(unmet.field, imported)
            if target.kind == "local" and (
                unmet.name is None or may_export(parent, target.field, unmet.name)
            ):
                return target.field
    return None


def _lives_on(edit: Edit, unmet: Unmet, old_target: str) -> bool:
    old_text = edit.parent.text(old_target)
    others = [change for change in edit.changes.values() if not change.is_deleted]
    if unmet.name is None:
        stem = _stems(old_target)[:2]
        if any(
            one.is_new and (_stems(one.field)[:2] == stem or one.after == old_text != "") for one in others
        ):
            return True
    names = [unmet.name] if unmet.name else unmet.imported.names
    if "default" in names:
        default = re.search(r"export\s+default\s+(?:(?:async|function|class)\s+)*([\w$]+)", old_text)
        names = [*(name for name in names if name != "default"), default[1] if default else "default"]
    from refine_replay.checks.substance.dangling.glance import declares

    # What the target only passed on from another file was never its code.
    if unmet.name and not any(declares(old_text, name) for name in names) and "default" not in names:
        return not any(
            declares(one.removed, name) and not declares(one.after, name)
            for one in edit.changes.values()
            for name in names
        )
    return bool(names) and all(any(declares(one.after, name) for one in others) for name in names)
