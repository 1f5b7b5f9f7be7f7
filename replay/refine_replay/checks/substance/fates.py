"""What became of each of the parent's functions and blocks."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Edit
from refine_replay.checks.substance.code import Triple, code_of, skeleton_of, triples_of, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.hollowed import find_hollows
from refine_replay.checks.substance.loss import measure_losses
from refine_replay.checks.substance.outline import Part, outline
from refine_replay.model.fields import Fields, omitted_because
from refine_replay.model.verdicts import Block, Fate

_Place: TypeAlias = tuple[str, int]

_MOSTLY = 0.5
_SHORTEST_VALUE = 200
_RESTATED = 0.25
_MOST_PLACES = 4


def trace_blocks(parent: Fields, output: Fields) -> list[Block]:
    tracer = _Tracer(Comparison(Edit(parent, output)))
    fields = [
        field
        for field, change in tracer.comparison.changes.items()
        if change.before.strip() and not omitted_because(output.get(field))
    ]
    blocks = [block for field in fields for block in tracer.blocks(field)]
    return sorted(blocks, key=lambda block: (-block.size, block.field, block.line))


class _Tracer:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._parts: dict[str, list[Part]] = {}
        self._indexed: set[str] = set()
        self._places: dict[Triple, list[_Place]] = {}

    def blocks(self, field: str) -> Iterator[Block]:
        comparison = self.comparison
        for home in (field, *comparison.changes, *comparison.unchanged_homes(field)):
            self._index(home)
        parts, shells = _parts_of(field, comparison.changes[field].before), self._output_parts(field)
        [loss] = measure_losses(comparison, [field])
        hollows = {hollow.part: hollow.shell for hollow in find_hollows(comparison, loss, parts, shells)}
        namesakes: dict[tuple[tuple[str, ...], str], list[Part]] = {}
        for shell in reversed(shells):
            namesakes.setdefault((shell.owner, shell.name), []).append(shell)
        restated = self._by_skeleton(field) if loss.share <= _RESTATED else {}
        for part in parts:
            same = namesakes.get((part.owner, part.name))
            namesake = same.pop() if same else None
            fate: Fate
            place: _Place | None
            if part in hollows:
                fate, place = "hollowed", (field, hollows[part].line)
            elif namesake and namesake.text == part.text:
                fate, place = "kept", (field, namesake.line)
            else:
                place = self._trace(part, field) or _take(restated, part)
                if namesake and (place is None or place[0] == field):
                    place = (field, namesake.line)
                fate = "lost" if place is None else "kept" if place[0] == field else "moved"
            yield Block(field, part.title, part.line, len(part.text), fate, *(place or ()))

    def _trace(self, part: Part, field: str) -> _Place | None:
        """Where most of a part's code now stands. Code that stands in many places points to none."""
        triples = set(triples_of(words_of(part.body or part.text))) or set(triples_of(words_of(part.text)))
        found = [self._places[triple] for triple in triples if triple in self._places]
        if len(found) <= _MOSTLY * len(triples):
            return None
        votes = Counter(home for places in found for home in {home for home, _ in places})
        home = max(sorted(votes), key=lambda name: (votes[name], name == field))
        lines = [[line for name, line in places if name == home] for places in found]
        rarest = min(len(some) for some in lines if some)
        telling = sorted(some[0] for some in lines if len(some) == rarest)
        middle = telling[len(telling) // 2]
        for other in self._output_parts(home):
            if other.name == part.name and other.line <= middle <= other.line + other.text.count("\n"):
                return home, other.line
        return home, next(line for line in telling if middle - line <= part.text.count("\n"))

    def _by_skeleton(self, field: str) -> dict[bytes, list[_Place]]:
        """If the field was renamed or minified, its words lead nowhere, but its skeletons do."""
        comparison = self.comparison
        triples = comparison.before(field).triples
        if len(triples - comparison.written) <= _RESTATED * len(triples):
            return {}
        places: dict[bytes, list[_Place]] = {}
        for home, change in comparison.changes.items():
            for part in reversed(self._output_parts(home)) if home == field or change.is_new else ():
                places.setdefault(skeleton_of(part.body or part.text), []).append((home, part.line))
        return places

    def _output_parts(self, field: str) -> list[Part]:
        if field not in self._parts:
            self._parts[field] = _parts_of(field, self.comparison.output.text(field))
        return self._parts[field]

    def _index(self, field: str) -> None:
        if field in self._indexed:
            return
        self._indexed.add(field)
        words: list[bytes] = []
        lines: list[int] = []
        for number, line in enumerate(self.comparison.after(field).text.split("\n"), 1):
            words += words_of(line)
            lines += [number] * (len(words) - len(lines))
        counts = Counter[Triple]()
        for triple, number in zip(triples_of(words), lines, strict=False):
            if counts[triple] < _MOST_PLACES:
                counts[triple] += 1
                self._places.setdefault(triple, []).append((field, number))


def _parts_of(field: str, text: str) -> list[Part]:
    code = code_of(field, text)
    parts = outline(language_of(field), code)
    parts = [part for part in parts if part.kind != "value" or len(part.text) >= _SHORTEST_VALUE]
    return parts or ([Part("(whole field)", (), "value", 1, code, "")] if code.strip() else [])


def _take(places: dict[bytes, list[_Place]], part: Part) -> _Place | None:
    same = places.get(skeleton_of(part.body or part.text))
    return same.pop() if same else None
