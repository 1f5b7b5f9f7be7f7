"""How much code stands in the place of the parent's, whether old or new, padding aside."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from refine_replay.checks.substance.code import Code, Triple, skeleton_of, triples_of, without_strings

_SHAPE = 8


def remains_under(limit: float, before: Code, afters: Sequence[Code]) -> bool:
    """Whether `afters` hold less code than this share of `before`.

    New code counts if it speaks of what the old code spoke of, or if it is as varied in shape as code is.
    Repeats, numbered filler, data and random text are neither.
    """
    has = afters[0].triples if len(afters) == 1 else set[Triple]().union(*(one.triples for one in afters))
    new = has - before.triples
    wanted = (limit - before.share_of(has - new)) * before.amount
    if len(new) < wanted:
        return True
    return wanted > 0 and _familiar(new, before, afters) < wanted and _shapely(before, afters) < limit


def _familiar(new: set[Triple], before: Code, afters: Sequence[Code]) -> int:
    """The size of `new` when numbers, and all words that `before` lacks, are one word."""
    known = {word: word for word in before.vocabulary if not word.isdigit()}.get
    plain: set[Triple] = set()
    for after in afters:
        is_new = map(new.__contains__, after.in_order)
        plain.update(compress(triples_of(list(map(known, after.words))), is_new))
    return len(plain)


def _shapely(before: Code, afters: Sequence[Code]) -> float:
    """A run of operators counts as often as the parent had it, and a new one counts once."""
    had, has = _shapes([before]), _shapes(afters)
    return sum(min(count, had[shape]) or 1 for shape, count in has.items()) / had.total() if had else 0.0


def _shapes(codes: Sequence[Code]) -> Counter[bytes]:
    # Base64 is full of these two.
    skeleton = b"".join(skeleton_of(without_strings(code.text)) for code in codes).translate(None, b"+/")
    return Counter([skeleton[start : start + _SHAPE] for start in range(len(skeleton) - _SHAPE)])
