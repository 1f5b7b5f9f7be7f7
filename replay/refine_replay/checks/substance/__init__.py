"""The `substance` rule: tells lost code from moved code. Each signal has a file of its own."""

from refine_replay.checks.substance.fates import block_fates
from refine_replay.checks.substance.rule import judge_substance

__all__ = ["block_fates", "judge_substance"]
