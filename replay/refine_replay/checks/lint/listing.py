"""Every lint check."""

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint import (
    contract,
    declarations,
    dependency_pairs,
    design,
    dockerfile,
    endpoints,
    form_requests,
    form_submits,
    form_types,
    framework,
    jsx_runtime,
    packages,
    routes,
    schema_uses,
    stubs,
    table_settings,
)  # fmt: skip
from refine_replay.syntax.project import Project

_FILE_BY_FILE = (
    declarations, dependency_pairs, dockerfile, endpoints, form_requests, form_submits, form_types, framework,
    jsx_runtime, packages, routes, schema_uses, stubs,
)  # fmt: skip
CHECKS = [check for module in _FILE_BY_FILE for check in module.CHECKS]


def in_version(project: Project) -> list[Fault]:
    """A file gets all its checks in a row, while its tree is still at hand."""
    found = [one for field in sorted(project.fields) for check in CHECKS for one in check.run(project, field)]
    return found + contract.contract_faults(project)


def in_edit(edit: Edit) -> list[Fault]:
    found = [fault for check in CHECKS for fault in check.in_edit(edit)]
    return [*found, *contract.in_edit(edit), *table_settings.in_edit(edit), *design.in_edit(edit)]
