"""Whether a judge's evidence is real: a source file of the app, and code that stands in it."""

import re

from refine_replay.syntax.paths import is_aside
from refine_replay.syntax.project import Project

# A shorter part of a line, such as `return`, could stand anywhere.
_SHORTEST_PART = 12
_LONGEST_QUOTE = 5000


class BadCitation(Exception):
    pass


def cited_line(project: Project, field: str, quote: str) -> int:
    """White space may differ. Raises `BadCitation`."""
    facts = project.facts(field)
    if not facts.text:
        raise BadCitation(f"the app has no file {field!r}")
    if not facts.has_grammar or is_aside(field):
        raise BadCitation(f"{field} is not part of the app's running code")
    pattern = r"\s+".join(map(re.escape, quote.split()))
    matches = list(re.finditer(pattern, facts.text)) if 0 < len(quote.strip()) <= _LONGEST_QUOTE else []
    if not matches:
        raise BadCitation(f"the quote {quote[:80]!r} is not in {field}")
    for match in matches:
        start, end = match.span()
        code = facts.code[start:end].strip()
        line_end = facts.text.find("\n", end)
        line = facts.code[facts.text.rfind("\n", 0, start) + 1 : line_end if line_end >= 0 else None]
        if re.search(r"\w", code) and (len(code) >= _SHORTEST_PART or code == line.strip()):
            return facts.line_at(start)
    raise BadCitation(f"the quote {quote[:80]!r} is not a line of code in {field}")
