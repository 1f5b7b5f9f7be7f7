"""Every lint check."""

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint import (
    declarations,
    dependency_pairs,
    dockerfile,
    endpoints,
    form_requests,
    form_submits,
    form_types,
    framework,
    jsx_runtime,
    packages,
    routes,
    stubs,
)  # fmt: skip
from refine_replay.syntax.project import Project

_MODULES = (
    declarations, dependency_pairs, dockerfile, endpoints, form_requests, form_submits, form_types, framework,
    jsx_runtime, packages, routes, stubs,
)  # fmt: skip
CHECKS = [check for module in _MODULES for check in module.CHECKS]


def in_version(project: Project) -> list[Fault]:
    """File by file, so that a file's tree is still at hand for the next check."""
    return [
        fault for field in sorted(project.fields) for check in CHECKS for fault in check.run(project, field)
    ]


def in_edit(edit: Edit) -> list[Fault]:
    return [fault for check in CHECKS for fault in check.in_edit(edit)]
