"""The checks that do not yet read facts."""

from refine_replay.checks.rules import judge as judge_substance

__all__ = ["judge_substance"]
