"""Time the static checks on hostile text of two sizes. Linear time gives a growth of about 1.

python -m tests.benchmarks.broken_hostile [CHARACTERS [WORD]]
"""

import sys
import time

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.judge import version_findings
from tests.checks.lint.hostile import FIELDS, TEXTS, hostile_edits

_STEP = 4


def seconds(field, kind, size):
    started = time.process_time()
    for parent, output in hostile_edits(field, kind, size):
        edit_faults(Edit(parent, output))
    version_findings(output)
    return time.process_time() - started


def main():
    size = int(sys.argv[1]) if sys.argv[1:] else 200_000
    print(f"{'text':28} {'slowest field':14} {'seconds':>8} {'growth':>7}")
    for kind in (kind for kind in TEXTS if not sys.argv[2:] or sys.argv[2] in kind):
        large, field = max((seconds(field, kind, size), field) for field in FIELDS)
        growth = large / seconds(field, kind, size // _STEP) / _STEP
        print(f"{kind:28} {field:14} {large:8.2f} {growth:7.1f}", flush=True)


if __name__ == "__main__":
    main()
