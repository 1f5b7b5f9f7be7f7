"""What became of each of the parent's declarations: kept, moved, rewritten, hollowed or lost."""

from collections import Counter
from collections.abc import Iterator, Set
from functools import cache

from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.hollowed import hollows
from refine_replay.checks.loss.tracing import Tracer, is_mostly
from refine_replay.checks.loss.words import Code, Run
from refine_replay.checks.thresholds import HOLLOW, SHORTEST_LISTED_VALUE
from refine_replay.model.fields import Fields, omitted_because
from refine_replay.model.verdicts import Block, Fate
from refine_replay.syntax.outline import Declaration


def block_fates(parent: Fields, output: Fields) -> list[Block]:
    """The blocks of the changed fields, largest first. A field with no blocks is listed as one."""
    finder = _Finder(Tracer(Edit(parent, output)))
    blocks = [
        block
        for field, change in finder.tracer.changes.items()
        if change.before.text.strip() and not omitted_because(output.get(field))
        for block in finder.blocks(field)
    ]
    return sorted(blocks, key=lambda block: (-block.size, block.field, block.line))


class _Finder:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self._places: dict[str, dict[Run, int]] = {}
        # Code that the edit wrote in many files points to none, so one writer is enough to know.
        self._writer = {run: field for field in tracer.changes for run in tracer.put_in(field)}

    def blocks(self, field: str) -> Iterator[Block]:
        tracer, before, after = self.tracer, self.tracer.before(field), self.tracer.after(field)
        shells = {hollow.had: hollow.shell for hollow in hollows(tracer, field)}
        # Only on demand, since it compares a deleted file with every new one.
        twins = cache(lambda: {found: (heir, twin) for found, heir, twin in tracer.twins(field)})
        listed = {key: found for key, found in before.named.items() if _is_listed(found)}
        for key, found in listed.items() or [(((), 0), before.whole)]:
            namesake = after.named.get(key, None if listed or field not in tracer.output else after.whole)
            fate: Fate = "lost"
            home, offset = field, namesake.span.start if namesake else None
            if found in shells:
                fate = "hollowed"
            elif namesake and after.words_in(namesake.span) == before.words_in(found.span):
                fate = "kept"
            elif place := self._place(field, found):
                fate = "kept" if place[0] == field else "moved"
                home, offset = (home, offset) if namesake and fate == "kept" else place
            elif twin := twins().get(found):
                home, offset = twin[0], twin[1].span.start
                fate = "kept" if home == field else "moved"
            elif namesake and _size(namesake) >= HOLLOW * _size(found):
                fate = "rewritten"
            to = () if offset is None else (home, tracer.after(home).facts.line_at(offset))
            yield Block(field, found.title, before.facts.line_at(found.span.start), _size(found), fate, *to)

    def _place(self, field: str, found: Declaration) -> tuple[str, int] | None:
        """The file and offset at which most of a declaration's code now stands."""
        tracer, before = self.tracer, self.tracer.before(field)
        runs = before.runs_in(found.body or found.span) or before.runs_in(found.span)
        if not runs or is_mostly(tracer.missing(field, runs), runs):
            return None
        writers = Counter(self._writer[run] for run in runs if run in self._writer)
        homes = [field, *(home for home, _ in writers.most_common(3)), *tracer.homes(field)]
        home = max(homes, key=lambda home: len(runs & tracer.after(home).runs.keys()))
        return home, self._offset_in(home, found.name, runs)

    def _offset_in(self, home: str, name: str, runs: Set[Run]) -> int:
        code: Code = self.tracer.after(home)
        if namesake := code.first_named.get(name):
            return namesake.span.start
        if home not in self._places:
            self._places[home] = {run: index for index, run in reversed(list(enumerate(code.in_order)))}
        here = runs & code.runs.keys()
        places = self._places[home]
        return code.offset_of_word(min([(code.runs[run], places[run]) for run in here], default=(0, 0))[1])


def _is_listed(found: Declaration) -> bool:
    return found.kind != "value" or _size(found) >= SHORTEST_LISTED_VALUE


def _size(found: Declaration) -> int:
    return found.span.end - found.span.start
