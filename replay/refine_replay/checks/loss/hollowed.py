"""Hollowed bodies: the names survive, and the code inside them does not."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refine_replay.checks import thresholds
from refine_replay.checks.loss.gutted import LossFault
from refine_replay.checks.loss.tracing import Tracer
from refine_replay.checks.loss.words import Code, runs_of, words_of
from refine_replay.checks.thresholds import FEWEST_WORDS, HOLLOW, MOST_NAMED, MOSTLY, NOTABLE
from refine_replay.syntax.outline import Declaration

# What a body may hold and still do nothing: a log line, a throw, a constant or a scrap of fixed markup.
_IDLE = (
    r"\b(?:console\.\w++|alert|(?:fmt\.P|p)rint(?:ln|f)?|puts|echo|[lL]og(?:ger|ging)?\.\w++|System\.out\.\w++)\b[^\n;]*+"
    r"|\b(?:throw|raise|panic|todo|unimplemented|TODO|fatalError)\b[^\n;]*+"
    r"|</?[a-z][^<>{}]*+>|\b\w++\s*+:"
    r"|\b(?:return|pass|null|nullptr|NULL|nil|undefined|void|default|None|Unit|Ok|[Tt]rue|[Ff]alse|\d++"
    r"|Promise\.resolve|NotImplemented)\b"
)


class Hollowed(LossFault, frozen=True):
    check = "hollowed-body"

    name: str
    characters: int
    is_stub: bool
    shell_line: int
    count: int

    def sentence(self) -> str:
        left = "does nothing" if self.is_stub else "is nearly empty"
        among = f" ({self.count} bodies are like this)" if self.count > MOST_NAMED else ""
        return (
            f"`{self.name}` keeps its name, but its body of {self.characters:,} characters is gone: on line "
            f"{self.shell_line} of the output it {left}{among}. Put the body back."
        )


class Hollow(NamedTuple):
    """A declaration of the parent, its shell in the output, and how many words went from between them."""

    had: Declaration
    shell: Declaration
    words: int
    is_stub: bool


def hollowed(tracer: Tracer, field: str) -> list[LossFault]:
    """Stubs count in any number. A body that still does something is hollow only along with several others."""
    if tracer.taken_out(field).total() < FEWEST_WORDS:
        return []
    before, after = tracer.before(field), tracer.after(field)
    found = list(hollows(tracer, field))
    owners = {one.had.owner for one in found}
    # A class is told by its methods.
    found = [one for one in found if one.is_stub or one.had.path not in owners]
    if not found:
        return []
    stubs, size = [one for one in found if one.is_stub], len(before.words)
    if not (
        _words(one for one in stubs if one.had.kind in ("function", "class")) >= thresholds.STUBBED_WORDS
        or _words(one for one in stubs if one.had.kind != "value") >= NOTABLE * size
        or (len(found) >= thresholds.FEWEST_SHELLS and _words(found) >= thresholds.HOLLOWED * size)
    ):
        return []
    return [
        Hollowed(
            field,
            before.facts.line_at(one.had.span.start),
            one.had.title,
            one.had.span.end - one.had.span.start,
            is_stub=one.is_stub,
            shell_line=after.facts.line_at(one.shell.span.start),
            count=len(found),
        )
        for one in sorted(found, key=lambda one: -one.words)[:MOST_NAMED]
    ]


def hollows(tracer: Tracer, field: str) -> Iterator[Hollow]:
    before, after = tracer.before(field), tracer.after(field)
    for key, had in before.named.items():
        shell = after.named.get(key)
        if not (had.body and shell and shell.body) or ((key[0], 1) in before.named) != (
            (key[0], 1) in after.named
        ):
            continue
        if before.text[slice(*had.body)] == after.text[slice(*shell.body)]:
            continue
        words, is_stub = before.words_in(had.body), _is_stub(after, shell)
        left = 0 if is_stub else len(after.words_in(shell.body))
        if len(words) < FEWEST_WORDS or left >= HOLLOW * len(words) or _is_stub(before, had):
            continue
        # An older copy of the code elsewhere does not do this body's work, unless the body now calls on it.
        runs = set(runs_of(words))
        gone = (runs & tracer.taken_out(field).keys()) - tracer.written
        for home in () if is_stub else tracer.homes(field):
            gone -= tracer.after(home).runs.keys()
        if len(gone) > MOSTLY * len(runs):
            yield Hollow(had, shell, len(words) - left, is_stub)


def _words(some: Iterable[Hollow]) -> int:
    return sum(one.words for one in some)


def _is_stub(code: Code, found: Declaration) -> bool:
    assert found.body
    words = code.words_in(found.body)
    if found.kind in ("rule", "element"):
        return len(words) <= (found.kind == "element")  # An element's body ends with its closing tag.
    return len(words) <= thresholds.LONGEST_STUB and not words_of(
        re.sub(_IDLE, " ", code.bare[slice(*found.body)])
    )
