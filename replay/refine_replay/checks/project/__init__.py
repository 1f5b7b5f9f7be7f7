"""One version seen as a project: its files, what each imports and exports, and where imports lead."""

from refine_replay.checks.project.edits import Change, Edit
from refine_replay.checks.project.view import Project, line_at

__all__ = ["Change", "Edit", "Project", "line_at"]
