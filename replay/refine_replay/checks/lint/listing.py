"""Every lint check."""

from importlib import import_module

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint import contract, design, table_settings
from refine_replay.checks.lint.watching import FileCheck, words
from refine_replay.syntax.project import Project

_FILE_BY_FILE = words(
    "declarations dependency_pairs dockerfile endpoints form_requests form_submits form_types framework "
    "jsx_runtime packages routes schema_uses stubs"
)
CHECKS: list[FileCheck] = [
    one for name in _FILE_BY_FILE for one in import_module(f"{__package__}.{name}").CHECKS
]


def in_version(project: Project) -> list[Fault]:
    """A file gets all its checks in a row, while its tree is still at hand."""
    found = [one for field in sorted(project.fields) for check in CHECKS for one in check.run(project, field)]
    return found + contract.contract_faults(project)


def in_edit(edit: Edit) -> list[Fault]:
    found = [fault for check in CHECKS for fault in check.in_edit(edit)]
    return [*found, *contract.in_edit(edit), *table_settings.in_edit(edit), *design.in_edit(edit)]
