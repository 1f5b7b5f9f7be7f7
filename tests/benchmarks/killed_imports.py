"""Kill 100 imports at random moments. After each, the snapshot must be whole, and a repeat must complete it.

Usage: python -m tests.benchmarks.killed_imports [KILLS]
"""

import sys
import tempfile
from pathlib import Path

from tests.sources.faults import kill_imports

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        outcomes = kill_imports(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 100, events=300, seed=0)
    places = ", ".join(f"{count} {place}" for place, count in outcomes.items())
    print(f"{outcomes.total()} imports killed ({places}): nothing was lost, and each repeat completed.")
