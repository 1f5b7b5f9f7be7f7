"""What a backend offers, going by the routes in its source."""

import re
from dataclasses import replace

from refine_replay.checks.lint.app.backend import routes_of
from refine_replay.checks.lint.app.bodies import body_of, keys_read_in, taken_by
from refine_replay.checks.lint.app.handlers import Route
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import imported_files
from refine_replay.verify.toolchain.backend.operations import Operation
from refine_replay.verify.toolchain.backend.servers import Server
from refine_replay.verify.toolchain.workspace import Workspace

# `<int:id>` in Flask, `:id` in Express, and `{id}` or `{id:int}` in FastAPI.
_PARAMETER = re.compile(r"<(?:[^:>]*:)?(\w+)>|\{(\w+)(?::[^}]*)?\}|:(\w+)\??")


def operations_in_source(workspace: Workspace, server: Server) -> list[Operation]:
    """Those under the server's folder and in its language. A route whose path is in doubt is left out."""
    is_python = family_of(server.field) == "python"
    operations = []
    for route in workspace.project.derived(routes_of):
        is_own = route.field.startswith(server.folder) and (family_of(route.field) == "python") == is_python
        if is_own and route.method and "*" not in route.pattern:
            path = _PARAMETER.sub(lambda found: f"{{{found[found.lastindex or 0]}}}", route.pattern)
            operation = Operation(route.method, path, field=route.field, line=route.line)
            operations.append(
                _with_body(operation, workspace.project, route) if route.method == "POST" else operation
            )
    return operations


def _with_body(operation: Operation, project: Project, route: Route) -> Operation:
    if body := body_of(project, route):
        properties = {name: _schema(one.type) for name, one in body.members.items() if not one.is_assigned}
        return replace(operation, body={"properties": properties}, is_form=body.is_form)
    if taken_by(project, route):
        return operation
    # The handler is only named here. It lies in this file or, most likely, in one that is named for the record.
    imported = sorted(
        imported_files(project, route.field), key=lambda name: operation.noun not in name.lower()
    )
    keys = next(filter(None, (project.summary(keys_read_in, name) for name in (route.field, *imported))), [])
    return replace(operation, body={"properties": {key: {} for key in keys}}) if keys else operation


def _schema(kind: str) -> dict[str, str]:
    if kind in ("date", "date-time", "time", "uuid"):
        return {"type": "string", "format": kind}
    return {"type": kind} if kind else {}
