"""The static checks, beyond syntax and references, and what each one watches."""

from refine_replay.checks.findings.registry import FileCheck, ProjectCheck

CHECKS: tuple[FileCheck | ProjectCheck, ...] = ()
