"""The parts of an HTML page that are not markup: scripts, styles, comments and verbatim text."""

import re
from collections import Counter
from typing import NamedTuple

from refine_replay.checks.project.script_code import blank_out
from refine_replay.syntax.caching import recent


class Part(NamedTuple):
    """`name` is the element's, or `!--`. Its content lies between `start` and `end`."""

    name: str
    attributes: str
    tag_start: int
    start: int
    end: int
    is_closed: bool

    def attribute(self, name: str) -> str | None:
        for found in _ATTRIBUTE.finditer(self.attributes):
            if found[1].lower() == name:
                return (found[2] or "").strip("\"'").strip()
        return None

    @property
    def is_script(self) -> bool:
        """Whether it holds or loads JavaScript, as opposed to JSON, a shader or a template."""
        return self.name == "script" and (self.attribute("type") or "").lower() in _SCRIPT_TYPES

    @property
    def is_inline_script(self) -> bool:
        return self.is_script and self.attribute("src") is None


ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|(?!["'])))*+"""

_VOID = """
area base br col embed hr img input link meta param source track wbr
"""
VOID_ELEMENTS = frozenset(_VOID.split())
_OPTIONAL_END = """
html head body p li dt dd option optgroup tr td th thead tbody tfoot colgroup
"""
OPTIONAL_END = frozenset(_OPTIONAL_END.split())
VERBATIM = ("pre", "code", "samp", "kbd", "template")

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel", "text/jsx")
# Other tags are matched too, so that "<script>" in an attribute's value starts nothing.
_OPENING = re.compile(
    rf"<(?:(!--)|(script|style|textarea|title|xmp)(?![\w-])({ATTRIBUTES})>|[a-z][\w-]*+\s{ATTRIBUTES}>)", re.I
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S++))?""")
_SERVER_TEMPLATE = re.compile(r"\{%|<%|<\?(?:php|=)|\{\{\s*[#>]")


@recent(1_000_000)
def read_page(text: str) -> tuple[Part, ...]:
    parts, at = [], 0
    while found := _OPENING.search(text, at):
        at = found.end()
        if name := (found[1] or found[2] or "").lower():
            attributes = found[3] or ""
            if attributes.endswith("/") and name != "script":  # as SVG allows
                continue
            closer = re.compile("--!?>" if found[1] else rf"</{name}[\s>]", re.I).search(text, at)
            end = closer.start() if closer else len(text)
            parts.append(Part(name, attributes, found.start(), at, end, closer is not None))
            at = end
    return tuple(parts)


def markup_only(text: str) -> str:
    """The page with the content of its parts turned into spaces."""
    return blank_out(text, [(part.start, part.end) for part in read_page(text)])


@recent(1_000_000)
def scripts_only(text: str) -> str:
    """The page's inline scripts as one script, each at its own offset and line."""
    gaps, done = [], 0
    for part in read_page(text):
        if part.is_inline_script:
            gaps.append((done, part.start))
            done = part.end
    return blank_out(text, [*gaps, (done, len(text))])


def is_server_template(text: str) -> bool:
    """Whether a server fills this in, so that what the browser gets is not known."""
    return _SERVER_TEMPLATE.search(text) is not None


class Nesting(NamedTuple):
    """`outermost` spans the elements that lie in no other; an element that never ends runs to the end."""

    unclosed: list[str]
    stray: list[str]
    outermost: list[tuple[int, int]]
    verbatim: list[tuple[int, int]]


@recent(1_000_000)
def nesting(text: str) -> Nesting:
    """How the elements that need an end tag pair up."""
    result = Nesting([], [], [], [])
    stack: list[tuple[str, int]] = []
    counts: Counter[str] = Counter()
    for tag in re.finditer(rf"<(/?)([a-zA-Z][\w:-]*+)({ATTRIBUTES})>", markup_only(text)):
        name = tag[2].lower()
        if name in VOID_ELEMENTS or name in OPTIONAL_END or tag[3].endswith("/"):
            continue
        if not tag[1]:
            stack.append((name, tag.start()))
            counts[name] += 1
        elif not counts[name]:
            result.stray.append(name)
        else:
            closed = ""
            while closed != name:
                closed, start = stack.pop()
                counts[closed] -= 1
            if not stack:
                result.outermost.append((start, tag.end()))
            if name in VERBATIM and not any(counts[other] for other in VERBATIM):
                result.verbatim.append((start, tag.end()))
    result.unclosed.extend(name for name, _ in stack)
    result.outermost.extend((start, len(text)) for _, start in stack[:1])
    return result
