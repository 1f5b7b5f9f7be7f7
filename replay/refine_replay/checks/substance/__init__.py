"""The `substance` rule: tells lost code from moved code. Each signal has a file of its own.

The entry points load on first use, so that importing one signal or the thresholds costs nothing more.
"""

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Block, Judgement


def judge_substance(parent: Fields, output: Fields) -> Judgement:
    """Judge one edit as a whole. Both sides are whole versions, with no sentinels."""
    from refine_replay.checks.substance.rule import judge_edit

    return judge_edit(parent, output)


def block_fates(parent: Fields, output: Fields) -> list[Block]:
    """The blocks of the changed fields, largest first. A field with no blocks is listed as one."""
    from refine_replay.checks.substance.fates import trace_blocks

    return trace_blocks(parent, output)
