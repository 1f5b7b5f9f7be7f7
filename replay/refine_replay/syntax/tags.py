"""What a plain look at a page's tags tells. The grammar of HTML closes elements silently, as browsers do."""

import re
from collections import Counter

from refine_replay.syntax.facts import Facts
from refine_replay.syntax.flaws import Flaw
from refine_replay.syntax.statements import Span

_ATTRIBUTES = r"""(?:[^<>"'{]|"[^"]*+"|'[^']*+'|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"""
# One pass, so that a tag in a comment, an attribute or a script is none.
_PART = (
    r"(?is)(?P<comment><!--)(?:.*?(?P<ended>-->)|.*)"
    rf"|<(?P<raw>script|style|textarea|title)(?=[\s>]){_ATTRIBUTES}(?<!/)>(?:.*?(?P<closed></(?P=raw))|.*)"
    rf"|<(?P<slash>/?)(?P<name>[a-z][\w.:-]*+){_ATTRIBUTES}>"
)
_UNFINISHED_TAG = rf"""<(?:/?[a-zA-Z]{_ATTRIBUTES}(?:"[^"]*+|'[^']*+|\{{.*)?|/?)"""
_VOID = "area base br col embed hr img input link meta param source track wbr"


def page_flaw(facts: Facts) -> Flaw | None:
    """Browsers forgive all but a page that ends inside a comment, a script or a tag."""
    text, done = facts.text, 0
    for part in re.finditer(_PART, text):
        if (part["comment"] and not part["ended"]) or (part["raw"] and not part["closed"]):
            return Flaw("unclosed", part.start(), part["comment"] or f"<{part['raw']}>", reaches_end=True)
        done = part.end()
    if (start := text.rfind("<", done)) >= 0 and re.fullmatch(_UNFINISHED_TAG, text[start:].rstrip(), re.S):
        return Flaw("unclosed", start, "<", reaches_end=True)
    return None


def open_elements(facts: Facts) -> Counter[str]:
    """For each name, how many more elements open than close. Svelte's blocks count too."""
    opened: Counter[str] = Counter()
    for part in re.finditer(_PART, facts.text):
        if part["name"] and not part[0].endswith("/>") and part["name"].lower() not in _VOID.split():
            opened[part["name"].lower()] += -1 if part["slash"] else 1
    for sign, name in re.findall(r"(?<!\{)\{([#/])(if|each|await|key|snippet)\b", facts.text):
        opened[name] += 1 if sign == "#" else -1
    return opened


def verbatim_spans(facts: Facts) -> list[Span]:
    """The elements that show their text as it is, and the scripts that are no code."""
    pattern = r"(?is)<(pre|code|textarea|xmp|script(?=[^>]*type=.text/(?!javascript)))\b(?:.*?</\1|.*)"
    return [Span(*found.span()) for found in re.finditer(pattern, facts.text)]
