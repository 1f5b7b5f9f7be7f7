"""The links of a page, and the code that navigates."""

import re
from itertools import islice
from typing import NamedTuple

from refine_replay.checks.lint.app.addresses import HOLE, address_of, is_path, spelled, without_query
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.values import Value, find

_STARTS_OF_PATHS = ('"/', "'/", "`/")
_SIGNS = ("to=", "href", "avigate(", "etLocation(", "redirect(", "outer.", "history.", "location.")
_LINK_TAG = re.compile(r"a|\w*Link|router-link|Navigate|Redirect")
_NAVIGATION = re.compile(
    r"navigate|setLocation|redirect|(?:[rR]outer|history|(?:window\.)?location)\.(?:push|replace|assign|navigate)"
)


class Link(NamedTuple):
    """A link that is not `routed` loads the address from the server. `label` is what it says, if that is known."""

    path: str
    line: int
    is_routed: bool
    label: str


def read_links(facts: Facts) -> tuple[Link, ...]:
    links = []
    for start in find(facts, "string", *_STARTS_OF_PATHS) if facts.holds(_SIGNS) else ():
        target = start
        while target.parent and target.parent.terms and target.parent.parts[0] is target:
            target = target.parent
        if (is_routed := _is_routed(target)) is not None:
            # What a template engine fills in is a hole too.
            path = without_query(re.sub(r"(?s)(?:\{|<%).*", HOLE, spelled(address_of(target))))
            if is_path(path) and not target.is_in_template_comment:
                links.append(Link(path, target.line, is_routed, _label(target)))
    return tuple(links)


def _is_routed(target: Value) -> bool | None:
    """None if nothing navigates to it."""
    if (holder := target.parent) is None:
        return None
    if holder.kind == "call" and holder.argument(0) is target and _NAVIGATION.fullmatch(holder.dotted):
        return "location" not in holder.dotted
    if holder.kind == "binding" and holder.parts[0].dotted.endswith("location.href"):
        return False
    tag = holder.parent if holder.kind == "entry" and holder.name in ("to", "href") else None
    if tag and tag.kind == "element" and _LINK_TAG.fullmatch(tag.name) and "download" not in tag.entries:
        return tag.name != "a" and tag.entries.keys().isdisjoint(("reloadDocument", "target"))
    return None


def _label(target: Value) -> str:
    attribute = next((one for one in target.around if one.kind == "entry"), None)
    if not (attribute and (tag := attribute.parent) and tag.kind == "element"):
        return ""
    texts = [text.text for text in islice(tag.find(), 60) if text.kind == "text" and text.text.strip()]
    texts += [given.string or "" for name, given in tag.entries.items() if name in ("aria-label", "title")]
    return " ".join(texts[0].split())[:40] if texts else ""
