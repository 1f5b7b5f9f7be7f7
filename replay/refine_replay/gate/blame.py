"""Which commit of a range made a finding."""

from bisect import bisect_left
from contextlib import suppress

from refine_replay.errors import InputError
from refine_replay.gate.removals import LOSS_CHECKS, judge_files
from refine_replay.gate.versions import Versions
from refine_replay.model.verdicts import Finding, Judgement, RuleName


class Blame:
    """Bisects, so a long range costs a few more judgements. `whole` is the judgement of `tip`."""

    def __init__(self, versions: Versions, rule: RuleName, start: str, tip: str, whole: Judgement) -> None:
        self._versions, self._rule, self._start, self._tip = versions, rule, start, tip
        self._judgements: dict[str, Judgement | None] = {tip: whole}
        lines = versions.tree.ask("rev-list", "--parents", f"{start}..{tip}").splitlines()
        self._parents = {commit: parents for commit, *parents in map(str.split, lines)}

    def commit_behind(self, found: Finding) -> str:
        """A commit that shows the finding while none of its parents does."""
        culprit = self._tip
        while True:
            line = [culprit]
            while (parents := self._parents.get(line[-1])) and parents[0] in self._parents:
                line.append(parents[0])
            line.reverse()
            culprit = line[bisect_left(line, True, hi=len(line) - 1, key=lambda c: self._shows(c, found))]
            merged = [parent for parent in self._parents.get(culprit, ())[1:] if parent in self._parents]
            earlier = next((parent for parent in merged if self._shows(parent, found)), None)
            if earlier is None:
                return culprit
            culprit = earlier

    def _shows(self, commit: str, found: Finding) -> bool:
        """Lines and sizes change with later commits, so a message counts only to tell findings apart."""
        here, at_tip = self._like(found, commit), self._like(found, self._tip)
        if found.check in LOSS_CHECKS or len(at_tip) == 1:
            return bool(here)
        return found.message in here

    def _like(self, found: Finding, commit: str) -> list[str]:
        if commit not in self._judgements:
            self._judgements[commit] = None
            with suppress(InputError):  # A history that was merged in may share no commit with the start.
                base = self._versions.tree.ask("merge-base", self._start, commit).strip()
                sides = self._versions.of_commit(base), self._versions.of_commit(commit)
                self._judgements[commit] = judge_files(*sides, self._rule)
        judgement = self._judgements[commit]
        checks = LOSS_CHECKS if found.check in LOSS_CHECKS else {found.check}
        return [
            other.message
            for other in (judgement.findings if judgement else ())
            if other.field == found.field and other.check in checks and not other.inherited
        ]
