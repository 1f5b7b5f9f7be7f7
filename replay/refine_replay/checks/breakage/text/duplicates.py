"""Check `duplicate`: a file, or some of its declarations, written twice."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import groupby

from refine_replay.checks import thresholds
from refine_replay.checks.breakage.text.damage import TextFault
from refine_replay.checks.edit import Change
from refine_replay.syntax.errors import flaw_of
from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.statements import Span

# Go's blank name, and Go's and Kotlin's initialisers.
_MAY_RECUR = ("_", "init")


class WrittenTwice(TextFault, frozen=True):
    check = "duplicate"

    def sentence(self) -> str:
        return "The field is written twice: it starts again here. Keep one copy."

    def mended(self, before: str, after: str) -> str | None:
        if not (copies := _two_copies(facts_of(self.field, after))):
            return None
        first, second = copies
        return _without(after, [_stale(before, after, first, second)])


class RepeatedLines(TextFault, frozen=True):
    check = "duplicate"
    lines: str

    def sentence(self) -> str:
        return f"These {len(self.lines.splitlines())} lines repeat those just above them. Keep one copy."

    def mended(self, before: str, after: str) -> str | None:
        return after.replace(self.lines * 2, self.lines, 1)


class DeclaredTwice(TextFault, frozen=True):
    check = "duplicate"
    names: tuple[str, ...]

    def sentence(self) -> str:
        first, others = self.names[0], len(self.names) - 1
        if others:
            return (
                f"`{first}` and {others} more are declared here for the second time. Keep one copy of each."
            )
        return f"`{first}` is declared here for the second time. Keep one copy."

    def mended(self, before: str, after: str) -> str | None:
        facts = facts_of(self.field, after)
        pairs = [pair for run in _runs(facts) for pair in run]
        return _without(
            after, [_stale(before, after, *(_lines(after, one) for one in pair)) for pair in pairs]
        )


def duplicates(field: str, facts: Facts) -> list[TextFault]:
    if copies := _two_copies(facts):
        return [WrittenTwice(field, facts.line_at(copies[1].start))]
    # In a text that does not parse, what lies inside what is only a guess.
    return [
        DeclaredTwice(field, facts.line_at(run[0][1].span.start), names)
        for run in (() if flaw_of(facts) else _runs(facts))
        if (names := tuple(second.title for _, second in run))
    ]


def may_hold_duplicates(change: Change) -> bool:
    """Whether the text starts twice, or the first line of a declaration in the changed lines recurs."""
    facts, text = change.after, change.after.text
    if _two_copies(facts):
        return True
    heads = [
        _head(text, found)[:80]
        for hunk in change.hunks
        for found in facts.declarations_in(Span(hunk.new_start, hunk.new_end))
        if hunk.new_start <= found.span.start < hunk.new_end
    ]
    return len(heads) > thresholds.LINES_COMPARED or any(text.count(head) > 1 for head in heads)


def repeated_lines(change: Change) -> RepeatedLines | None:
    """In a text with no grammar: an unindented block that now stands twice in a row."""
    text, lines = change.after.text, change.after.text.splitlines(keepends=True)
    added, seen = set(change.added.splitlines(keepends=True)), dict[str, int]()
    for number, line in enumerate(lines):
        if line[0].isspace() or line not in added:
            continue
        first, seen[line] = seen.get(line, number), number
        size = number - first
        if size < thresholds.COPY_LINES or any(
            lines[at] != "".join(lines[at + size : at + size + 1]) for at in range(first, number)
        ):
            continue
        block = "".join(lines[first:number])
        if len(_distinct_lines(block)) >= thresholds.COPY_LINES and block * 2 not in change.before.text:
            is_sample = text.count("\n```", 0, text.find(block * 2)) % 2
            return None if is_sample else RepeatedLines(change.field, number + 1, block)
    return None


def _two_copies(facts: Facts) -> tuple[Span, Span] | None:
    """Where one of the text's first lines comes again, and the two halves are much the same."""
    text = facts.text
    # Code may start with a directive or an import that only one copy has.
    for line in [*re.finditer(r"(?m)^\S.{7,}\n", text[:600])][: 3 if facts.has_grammar else 1]:
        if (again := text.find(line[0], max(len(text) // 4, line.end()), len(text) * 4 // 5)) < 0:
            continue
        if line.start() > again // 4:
            break
        start = 0 if text.endswith(text[: line.start()], 0, again) else line.start()
        again -= line.start() - start
        smaller, larger = sorted((_distinct_lines(text[start:again]), _distinct_lines(text[again:])), key=len)
        shared = len(smaller & larger) / (len(smaller) or 1)
        # The documents of one YAML file may differ in no more than a name.
        is_next_document = text[:again].rstrip().endswith("\n---") and smaller - {"---"} != larger - {"---"}
        is_alike = shared >= thresholds.COPY_SHARE and 2 * len(smaller) >= len(larger)
        if is_alike and len(smaller & larger) >= thresholds.COPY_LINES and not is_next_document:
            return Span(start, again), Span(again, len(text))
    return None


def _distinct_lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines() if len(line.strip()) > 2}


def _runs(facts: Facts) -> Iterator[list[tuple[Declaration, Declaration]]]:
    """Neighbours that each repeat an earlier declaration. Values, rules and short callbacks may, but not many."""
    for has_twin, group in groupby(_twins(facts), key=lambda pair: pair[0] is not pair[1]):
        run = list(group)
        is_definition = has_twin and any(
            _is_declared_once(facts, one) or facts.text_in(one.span).count("\n") >= thresholds.COPY_LINES
            for _, one in run
            if one.kind in ("function", "class")
        )
        if is_definition or (has_twin and len(run) >= thresholds.COPY_LINES):
            yield run


def _is_declared_once(facts: Facts, found: Declaration) -> bool:
    """Python may bind a name again on purpose, which the check `declarations` weighs."""
    return found.name.isidentifier() and found.name not in _MAY_RECUR and facts.family != "python"


def _twins(facts: Facts) -> Iterator[tuple[Declaration, Declaration]]:
    """Each declaration, after the one that it repeats or else itself."""
    text, seen, done = facts.text, dict[Hashable, Declaration](), 0
    heads: dict[tuple[str, ...], Hashable] = {}
    counts = Counter(found.path for found in facts.declarations)
    for found in facts.declarations:
        if found.span.start < done or found.kind == "element":
            continue
        if counts[found.path] == 1:
            yield found, found
            continue
        start = _lines(text, found).start
        lead = re.sub(r"(?m)^\s*(?://|/?\*|#(?!\[)).*", "", text[start : found.span.start]).split()
        # Overloads differ in their heads. A class can be reopened, and a decorator can register each of two.
        is_named = found.kind == "function" and _is_declared_once(facts, found)
        is_decorated = "".join(lead).startswith(("@", "#", "[", "template"))
        own = _head(text, found) if is_named and not is_decorated else facts.text_in(found.span)
        heads[found.path] = heads.get(found.owner), *lead, *_head(text, found).split()
        key = heads[found.path], *own.split()
        if (first := seen.get(key)) and _are_siblings(text, first, found):
            done = found.span.end
            yield first, found
        else:
            seen[key] = found
            yield found, found


def _head(text: str, found: Declaration) -> str:
    return text[found.span.start : found.body.start if found.body else found.span.end].rstrip()


def _are_siblings(text: str, first: Declaration, second: Declaration) -> bool:
    """Whether they stand in one block, so that no condition chooses between them."""
    indents = {_indent(text, one.span.start) for one in (first, second)}
    if len(indents) > 1 or "\n" not in (between := text[first.span.end : second.span.start]):
        return False
    leaves_block = rf"\n[ \t]{{0,{depth - 1}}}\S|" if (depth := indents.pop()) else ""
    return not re.search(rf"\A\s*[,}}\]]|{leaves_block}\n\s*(?:#\s*(?:el|endif|undef)|else\b|</s)", between)


def _indent(text: str, offset: int) -> int:
    line = text[max(offset - 200, 0) : offset].rpartition("\n")[2]
    return len(line) - len(line.lstrip())


def _lines(text: str, found: Declaration) -> Span:
    """Its whole lines, with the decorators, attributes, template heads and comments right above it."""
    above = text[max(found.span.start - 600, 0) : found.span.start]
    lead = re.search(r"(?m)^(?:[ \t]*+(?:[@#/*[].*|requires\b.*|template\b[^;{}]*?>\r?)\n)*+.*\Z", above)
    start = found.span.start - len(lead[0] if lead else "")
    return Span(start, text.find("\n", found.span.end) + 1 or len(text))


def _stale(before: str, after: str, first: Span, second: Span) -> Span:
    """The copy that is more like the old text, since the other holds what the edit was for."""
    from difflib import SequenceMatcher  # Rarely needed, and the gate waits for each import.

    old = before.splitlines()

    def new_lines(span: Span) -> int:
        lines = after[span.start : span.end].strip().splitlines()
        return len(lines) - sum(
            block.size for block in SequenceMatcher(None, lines, old).get_matching_blocks()
        )

    return first if new_lines(first) < new_lines(second) else second


def _without(text: str, spans: list[Span]) -> str:
    for start, end in sorted(set(spans), reverse=True):
        blank = re.search(r"\n((?:\r?\n)+)\Z", text[max(start - 9, 0) : start])
        text = text[: start - len(blank[1] if blank else "")] + text[end:]
    return text
