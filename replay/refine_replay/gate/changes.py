"""Judge a repository's working tree, its index, or a range of its commits."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from refine_replay.errors import InputError
from refine_replay.gate.removals import judge_files, let_through
from refine_replay.gate.versions import ON_DISK, Versions
from refine_replay.model.fields import changed_fields
from refine_replay.model.verdicts import Finding, Judgement, RuleName
from refine_replay.sources.work_trees import WorkTree

TRAILER = "Allow-Removal"
_ALLOWING_LINE = re.compile(rf"^{TRAILER}:[ \t]*(\S.*?)\s*$", re.IGNORECASE | re.MULTILINE)


class Change(NamedTuple):
    """`base` is the commit that was compared with, if there is one. In a range, `commits` made the findings."""

    judgement: Judgement
    base: str | None
    changed: list[str]
    allowed: list[str]
    commits: Mapping[Finding, str]

    @property
    def is_wholly_judged(self) -> bool:
        judgement = self.judgement
        doubts = judgement.skipped or any(found.severity == "unverified" for found in judgement.findings)
        return not self.changed or not (doubts or judgement.verdict in ("skipped", "unverified"))

    def as_json(self) -> dict[str, Any]:
        findings = [
            found.as_json() | {"commit": self.commits.get(found)} for found in self.judgement.findings
        ]
        more = {"findings": findings, "base": self.base, "changed": self.changed, "allowed": self.allowed}
        return self.judgement.as_json() | more


def judge_uncommitted(tree: WorkTree, rule: RuleName, allow: Sequence[str], *, staged: bool) -> Change:
    if tree.is_bare:
        raise InputError(f"{tree.top} has no working tree and no index; name its commits with --range A..B")
    base = tree.ask("rev-parse", "--revs-only", "HEAD^{commit}").strip() or None
    with Versions(tree) as versions:
        versions.list_ahead(base)
        parent = versions.of_commit(base)
        listing = versions.index if staged else versions.working_tree
        if staged and (conflict := next((path for path in listing if listing[path] == ON_DISK), None)):
            raise InputError(f"{conflict} has a merge conflict; resolve it and run git add first")
        output = versions.version(listing, like=parent)
        versions.search_ahead(changed := changed_fields(parent, output))
        judgement, allowed = let_through(judge_files(parent, output, rule), allow)
        return Change(judgement, base, changed, allowed, {})


def judge_range(tree: WorkTree, rule: RuleName, allow: Sequence[str], commits: str) -> Change:
    """`B` against its merge base with `A`. The messages of the range's commits may allow removals too."""
    from refine_replay.gate.blame import Blame

    ends = re.split(r"\.\.\.?", commits)
    if len(ends) != 2 or not any(ends):
        raise InputError(f"{commits!r} is not a range; write A..B, such as origin/main..HEAD")
    start, tip = (_commit_named(tree, end or "HEAD") for end in ends)
    try:
        base = tree.ask("merge-base", start, tip).strip()
    except InputError:
        raise InputError(f"the two ends of {commits} share no commit{_if_shallow(tree)}") from None
    messages = tree.ask("rev-list", "--format=%B", f"{start}..{tip}")
    with Versions(tree) as versions:
        parent, output = versions.of_commit(base), versions.of_commit(tip)
        whole = judge_files(parent, output, rule)
        judgement, allowed = let_through(whole, [*allow, *_ALLOWING_LINE.findall(messages)])
        blame = Blame(versions, rule, start, tip, whole)
        behind = {found: blame.commit_behind(found) for found in judgement.findings if not found.inherited}
        return Change(judgement, base, changed_fields(parent, output), allowed, behind)


def _commit_named(tree: WorkTree, name: str) -> str:
    try:
        return tree.ask("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
    except InputError:
        raise InputError(f"{tree.top} has no commit {name!r}{_if_shallow(tree)}") from None


def _if_shallow(tree: WorkTree) -> str:
    is_shallow = tree.ask("rev-parse", "--is-shallow-repository").strip() == "true"
    return (
        "; the clone is shallow, so run git fetch --unshallow, or check out with fetch-depth: 0" * is_shallow
    )
