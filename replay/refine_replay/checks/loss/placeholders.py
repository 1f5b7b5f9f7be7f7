"""Placeholders: a new remark such as "rest unchanged", standing where code was. It needs loss beside it."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice

from refine_replay.checks import thresholds
from refine_replay.checks.edit import Change
from refine_replay.checks.loss.gutted import LossFault
from refine_replay.checks.loss.phrases import any_phrase, is_unmistakable
from refine_replay.checks.loss.tracing import Loss, Tracer
from refine_replay.checks.loss.words import runs_of, words_of
from refine_replay.checks.thresholds import ABRIDGED, FEWEST_WORDS, MOST_NAMED, MOSTLY
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts, blanked

# With no grammar, only brackets, dots or a comment's sign set a remark off from prose that means what it says.
_SET_OFF = lazy_pattern(r"[\s*_#>]*+(?:[\[(<…（【]|\.\.\.|//|/\*|--\s)|\s*+#\s++[^A-Z]")
_BARE = ("... ", "…", "[...", "(...")


class Placeholder(LossFault, frozen=True):
    check = "placeholder"

    remark: str
    remark_line: int
    characters: int
    is_on_the_spot: bool = True

    def sentence(self) -> str:
        lost = f"{self.characters:,} characters of code"
        what = f"stands where {lost} were" if self.is_on_the_spot else f"is new, and {lost} are gone"
        return f"“{self.remark[:80]}”, on line {self.remark_line} of the output, {what}. Write that code out in full."


def placeholders(tracer: Tracer, loss: Loss) -> list[LossFault]:
    field, change = loss.field, tracer.changes[loss.field]
    if len(change.removed) <= FEWEST_WORDS or not (remarks := list(new_remarks(change))):
        return []
    if found := list(islice(_on_the_spot(tracer, field, remarks), MOST_NAMED)):
        return found
    # A model that abridges a field does not always leave its remark on the very spot.
    has_shrunk = len(tracer.after(field).words) < (1 - ABRIDGED) * len(tracer.before(field).words)
    sure = next((remark for remark in remarks if is_unmistakable(remark[1].lower())), None)
    if not (sure and has_shrunk and loss.share >= ABRIDGED) or tracer.successors(field):
        return []
    line = tracer.first_lost_line(loss)
    return [Placeholder(field, line, sure[1], sure[0] + 1, loss.characters, is_on_the_spot=False)]


def new_remarks(change: Change) -> Iterator[tuple[int, str]]:
    """The added lines that read like a placeholder, each with its index in the output."""
    after = change.after
    fresh = Counter(change.added.split("\n")) - Counter(change.removed.split("\n"))
    if not (after.comments or not after.has_grammar or "..." in change.added or "…" in change.added):
        return
    lines, codes = after.text.split("\n"), [*_lines_of_code(after), ""]
    for index, line in enumerate(lines):
        if line not in fresh:
            continue
        code = codes[index]
        if code == "..." or code.startswith(_BARE) or (not after.has_grammar and _SET_OFF.match(line)):
            remark, code = line.strip(), ""
        elif code != line.strip():
            remark = line.replace(code, "", 1).strip() if code in line else line.strip()
        else:
            continue
        if len(remark) < thresholds.LONGEST_REMARK and any_phrase().search(lower := remark.lower()):
            is_caption = words_of(code) or len(words_of(codes[index + 1])) > 1
            if not is_caption or is_unmistakable(lower):
                yield index, remark


def _on_the_spot(tracer: Tracer, field: str, remarks: list[tuple[int, str]]) -> Iterator[LossFault]:
    old, new = _lines_of_code(tracer.changes[field].before), _lines_of_code(tracer.changes[field].after)
    landmarks = _landmarks(old, new)
    gaps = {bisect(landmarks, (index, -1)): (index, remark) for index, remark in reversed(remarks)}
    for gap, (index, remark) in sorted(gaps.items()):
        (new_start, old_start), (new_end, old_end) = landmarks[gap - 1], landmarks[gap]
        had, has = "\n".join(old[old_start + 1 : old_end]), "\n".join(new[new_start + 1 : new_end])
        if _is_lost(tracer, field, words_of(had), words_of(has)):
            line = next(number for number in range(old_start + 1, old_end) if old[number]) + 1
            yield Placeholder(field, line, remark, index + 1, len(had))


def _is_lost(tracer: Tracer, field: str, had: list[bytes], has: list[bytes]) -> bool:
    """A near copy that stands elsewhere in the field does not do this code's work."""
    if len(had) - len(has) < max(thresholds.REPLACED_WORDS, ABRIDGED * len(had)):
        return False
    runs = (Counter(runs_of(had)) - Counter(runs_of(has))).keys()
    shifted = tracer.before(field).runs.keys() - tracer.taken_out(field).keys()
    gone = runs - shifted - tracer.written
    gone = gone.difference(*(tracer.after(home).runs for home in tracer.homes(field)))
    return len(gone) > MOSTLY * len(runs)


def _lines_of_code(facts: Facts) -> list[str]:
    """Without comments, but with imports: a placeholder can stand for those too."""
    code = blanked(facts.text, facts.comments)
    starts = [0, *(found.end() for found in re.finditer("\n", facts.text))]
    return [code[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The lines that each side has once, as (index in `new`, index in `old`), between the two ends."""
    in_old, in_new = Counter(old), Counter(new)
    places = dict(zip(old, count()))
    shared = [
        (index, places[line])
        for index, line in enumerate(new)
        if len(line) >= thresholds.SHORTEST_LANDMARK and in_old.get(line) == in_new[line] == 1
    ]
    return [(-1, -1), *shared, (len(new), len(old))]
