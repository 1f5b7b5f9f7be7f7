"""The rules by name. `substance` is imported on first use, since it loads the parsers."""

from refine_replay.checks import names_size
from refine_replay.checks.unseen import judge_partly_seen
from refine_replay.errors import InputError
from refine_replay.model.fields import OTHER_FILES, Fields
from refine_replay.model.verdicts import Judgement, RuleName

RULES: tuple[RuleName, ...] = ("names-size", "substance")
DEFAULT_RULE: RuleName = "substance"

# Raise a revision with any change that can alter a verdict: stored verdicts are then judged again.
REVISIONS: dict[RuleName, int] = {"names-size": names_size.REVISION, "substance": 3}


def judge(parent: Fields, output: Fields, rule: RuleName = DEFAULT_RULE) -> Judgement:
    """Judge one edit. Both sides are whole versions, with no sentinels."""
    if OTHER_FILES in output:
        return judge_partly_seen(parent, output, lambda before, after: judge(before, after, rule))
    if rule == "names-size":
        return names_size.judge_names_size(parent, output)
    if rule == "substance":
        from refine_replay.checks.judge import judge_substance

        return judge_substance(parent, output, REVISIONS[rule])
    raise InputError(f"there is no rule {rule!r}; the rules are {' and '.join(RULES)}")
