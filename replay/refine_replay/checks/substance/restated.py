"""The same code in other words: renamed, minified, or near copies folded into one."""

import re
from collections import Counter
from collections.abc import Sequence

from refine_replay.checks.substance.code import Code, Triple, skeleton_of, words_of

_WINDOW = 10
_PROBES = 48
_SAME_SKELETON = 0.55
_SAME_LITERALS = 0.6
_SAME_VARIETY = 0.4
_SAME_UNMANGLED = 0.75
_FEWEST_UNMANGLED = 15
_SPACED = 0.05
_REPETITIVE = 0.6
_ONE_COPY = 0.4
_SAME_LENGTH = 0.8
_LEAST_NESTING = 20
_FOLDED = 0.7
_SAME_PARTS = 0.9

_NOT_NESTING = bytes(c for c in range(256) if chr(c) not in "{}[]<>=")
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_PROPERTY = re.compile(r"\.(?<!\.\.)[A-Za-z_]\w*+")
_WORD_PART = re.compile(rb"[A-Z]?[a-z\x80-\xff]++|[A-Z]++|[0-9]++")


def renamed_share(before: Code, afters: Sequence[Code]) -> float:
    """The share of `before` that stands in `afters` under other names; 0 unless most of it does."""
    # Copies of one surviving function have the skeleton of its lost siblings, but not their variety.
    if sum(len(after.triples) for after in afters) < _SAME_VARIETY * len(before.triples):
        return 0.0
    if _is_minified(before) != _is_minified(max(afters, key=lambda after: len(after.words))):
        share = _unmangled_share(before, afters)
        if share >= _SAME_UNMANGLED:
            return share
    share = _skeleton_share(skeleton_of(before.text), b"".join(skeleton_of(after.text) for after in afters))
    if share < _SAME_SKELETON:
        return 0.0
    literals = _literal_words(before)
    missing = literals.difference(*(after.vocabulary for after in afters))
    return share if len(missing) <= (1 - _SAME_LITERALS) * len(literals) else 0.0


def is_reworded(before: Code, after: Code) -> bool:
    """Whether only names, values and wording changed, as in a translation or a new colour scheme."""
    # In bytes too, for the languages that are written without spaces.
    sizes = ((len(code.words), sum(map(len, code.words))) for code in (before, after))
    if all(has < _SAME_LENGTH * had for had, has in zip(*sizes, strict=True)):
        return False
    old, new = (skeleton_of(code.text).translate(None, _NOT_NESTING) for code in (before, after))
    return len(old) >= _LEAST_NESTING and old == new


def is_folded(before: Code, afters: Sequence[Code]) -> bool:
    """Whether near copies became one piece of code, and all that told them apart is still there."""
    if len(before.triples) > _REPETITIVE * len(before.words):
        return False
    if sum(len(after.words) for after in afters) > _FOLDED * len(before.words):
        return False
    if all(after.triples <= before.triples for after in afters):
        return False
    counts = sum((after.counts for after in afters), Counter[Triple]())
    copies = [counts[triple] for triple, count in before.counts.items() if count > 2]
    if sum(0 < count <= 2 for count in copies) < _ONE_COPY * len(copies):
        return False
    if sum(len(after.text) for after in afters) > len(before.text):
        return False
    parts = _word_parts(before.vocabulary)
    missing = parts.difference(*(_word_parts(after.vocabulary) for after in afters))
    return len(missing) <= (1 - _SAME_PARTS) * len(parts)


def _is_minified(code: Code) -> bool:
    """Going by its equals signs, since templates keep their line breaks."""
    return code.text.count(" = ") + code.text.count(" => ") < _SPACED * code.text.count("=")


def _unmangled_share(before: Code, afters: Sequence[Code]) -> float:
    """A minifier rewrites the statements too. Only properties and the words in quotes come through."""
    had, has = _unmangled(before), sum(map(_unmangled, afters), Counter[bytes]())
    if len(had) < _FEWEST_UNMANGLED:
        return 0.0
    shared = had & has
    return min(len(shared) / len(had), shared.total() / had.total())


def _unmangled(code: Code) -> Counter[bytes]:
    return Counter(words_of(" ".join(_PROPERTY.findall(code.text) + _STRING.findall(code.text))))


def _skeleton_share(before: bytes, after: bytes) -> float:
    """Sampled, and by count: one copy of a shape does not stand for ten."""
    last = len(before) - _WINDOW
    if last < _WINDOW:
        return 0.0
    probes = [before[(start := last * step // _PROBES) : start + _WINDOW] for step in range(_PROBES + 1)]
    found = {probe: min(1.0, after.count(probe) / before.count(probe)) for probe in set(probes)}
    return sum(found[probe] for probe in probes) / len(probes)


def _literal_words(code: Code) -> set[bytes]:
    """Numbers, and the words of sentences in quotes: what a renaming leaves alone."""
    sentences = " ".join(string for string in _STRING.findall(code.text) if " " in string)
    return {*words_of(sentences), *filter(bytes.isdigit, code.vocabulary)}


def _word_parts(vocabulary: set[bytes]) -> set[bytes]:
    return set(map(bytes.lower, _WORD_PART.findall(b" ".join(vocabulary))))
