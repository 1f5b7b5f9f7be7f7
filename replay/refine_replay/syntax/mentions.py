"""How a function's name stands in code, for the languages whose names and imports are not resolved."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.statements import Span

_OWN = ("this", "self", "Self", "static")
_QUALIFIER = lazy_pattern(r"([\w]*)(?:[?!]?\.|->|::)\s*\Z")
_BINDS_AFTER = lazy_pattern(r"\s*(?::=|=(?![=>~])|:(?!:)|\|(?!\|))")
# A type or a keyword before a name declares it, also where a macro hides that from the grammar.
_BINDS_BEFORE = lazy_pattern(
    r"(?:(?<!:):|[|@$]|\b(?!(?:return|await|else|throw|yield|try|case|in|if|unless|while|until|when|match|switch|defer|go"
    r"|range|and|or|not|do|then|echo|print|puts|raise)\b)\w+!?(?: [*&]*|[*&]+ ))\Z"
)
_OVERRIDES = lazy_pattern(r"(?i)\boverride\b|\bsuper\b|\bbase\.|\bparent::|\bvirtual\b|\bactual\b")
_BORROWS = lazy_pattern(
    r"(?m)^\s+(?:include|extend|prepend|use) [A-Z]|method_missing|__call|\bpartial\b"
    r"|^\s*@(?:Data|Getter|Setter|Value)\b"
)
_STANDS_IN = lazy_pattern(r"function_exists|#\s*if(?!ndef \w+_H)|respond_to\?|method_defined\?|\[cfg\(")
_LIKE_A_BUILTIN = lazy_pattern(r"str[a-z_]+|mem[a-z]+|(?:array|mb|is|ctype|posix|pthread)_\w+|__\w+")


class Mention(NamedTuple):
    """`prototype` declares the function without a body. `binding` may give the name a meaning, as an import does."""

    at: int
    kind: Literal["call", "prototype", "binding"]


def plain_name(declaration: Declaration) -> str:
    """`save` of `Store::save`. Empty if its name is more than words, as a route's is."""
    return found[1] if (found := re.fullmatch(r"(?:\w+(?:::|\.))*(\w+[?!]?)", declaration.name)) else ""


def head_of(facts: Facts, declaration: Declaration) -> str:
    return facts.text[declaration.span.start : (declaration.body or Span(declaration.span.end, 0)).start]


def mentions_of(
    facts: Facts, function: Declaration, head: str, qualifiers: set[str], is_home: bool
) -> Iterator[Mention]:
    """A call through any other qualifier than these, the function's owner or its receiver is of something else."""
    name, text = plain_name(function), facts.text
    receiver = re.findall(r"^\w+ \((\w+) ", head)
    owner = [*function.owner[-1:], *function.name.split("::")[-2:-1]]
    # Outside its own file, a method is reached only through the name of its owner.
    is_free = not (owner or receiver)
    own = (*_OWN, *(receiver or [""])) if is_home else ()
    qualifiers = {*qualifiers, ""} if is_free else {*owner, *own}
    for found in re.finditer(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?![\w?!])", text):
        at, before = found.start(), text[max(found.start() - 40, 0) : found.start()]
        if any(start <= at < end for start, end in (*facts.comments, *facts.strings, *facts.prose)):
            continue
        heads = [one for one in facts.declarations if 0 <= at - one.span.start < len(head_of(facts, one))]
        is_called, qualified = text.startswith("(", found.end()), _QUALIFIER.search(before)
        # Where calls need brackets, a bare name may be anything.
        is_bare = not (is_called or qualified) and ("(" in head or any(one.body for one in heads))
        is_imported = any(start <= at < end for start, end in facts.imports)
        if named := [one for one in heads if plain_name(one) == name]:
            yield Mention(at, "prototype" if named[-1].kind == "value" and is_called else "binding")
        elif is_bare or is_imported or _BINDS_BEFORE.search(before) or _BINDS_AFTER.match(text, found.end()):
            yield Mention(at, "binding")
        elif (is_called or "(" not in head) and ((qualified[1] or ".") if qualified else "") in qualifiers:
            yield Mention(at, "call")


def may_stand_in(facts: Facts, function: Declaration) -> bool:
    """Whether it overrides an inherited function, or fills in for one that some platforms have."""
    lead_in = facts.text[max(function.span.start - 200, 0) : function.span.start].rpartition("\n\n")[2]
    own_text = lead_in.rpartition("}")[2] + facts.text_in(function.span)
    is_marked = _OVERRIDES.search(own_text) or _STANDS_IN.search(lead_in)
    return bool(is_marked or (not function.owner and _LIKE_A_BUILTIN.fullmatch(function.name)))


def heritage_of(facts: Facts, owner: tuple[str, ...]) -> str | None:
    """The bases in the head of a class, and any sign that it takes methods in another way. None if it is gone."""
    heads = [head_of(facts, one).partition(one.name)[2] for one in facts.declarations if one.path == owner]
    bases = re.findall(r"(?:extends|implements|with|:|< )[^{]*", re.sub(r"\([^)]*\)", "", " ".join(heads)))
    return " ".join([*bases, *_BORROWS.findall(facts.text)]).strip() if heads else None
