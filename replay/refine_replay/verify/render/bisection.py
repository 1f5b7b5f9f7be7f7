"""Find where an app stopped opening, with few renders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from refine_replay.verify.render.result import Render

# A missing browser or package would give the same answer for thousands of versions.
MOST_UNVERIFIED = 8


@dataclass(frozen=True, slots=True)
class Bisection:
    """Versions are named by their keys. `next` is the one to render now, or None once the search is over.

    `first_broken` is the oldest found not to open since `last_open`. `between` are those that lie between the two.
    """

    start: int
    next: int | None
    first_broken: int | None = None
    last_open: int | None = None
    between: int = 0


def bisect(versions: Sequence[int], known: Mapping[int, Render]) -> Bisection:
    """`versions` begin with the one to explain and go back through its ancestors. It stores nothing.

    The steps back double until one opens, so an old break that was since mended is not mistaken for this one.
    """
    verdicts = [known[key].verdict if key in known else None for key in versions]
    start = versions[0]
    if verdicts[0] != "broken":
        return Bisection(start, None if verdicts[0] else start, None, start if verdicts[0] == "ok" else None)
    opens = verdicts.index("ok") if "ok" in verdicts else len(versions)
    broken = max(at for at in range(opens) if verdicts[at] == "broken")
    gap = range(broken + 1, opens)
    untried = [at for at in gap if verdicts[at] is None]
    has_open = opens < len(versions)
    aim = (broken + opens) // 2 if has_open else 2 * broken + 1
    goes_on = untried and len(gap) - len(untried) < MOST_UNVERIFIED
    upcoming = versions[min(untried, key=lambda at: abs(at - aim))] if goes_on else None
    return Bisection(start, upcoming, versions[broken], versions[opens] if has_open else None, len(gap))
