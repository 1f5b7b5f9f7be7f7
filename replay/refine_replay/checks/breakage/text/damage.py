"""What the text checks share."""

import re
from bisect import bisect

from refine_replay.checks.faults import Fault
from refine_replay.syntax.statements import Span


class TextFault(Fault, frozen=True):
    def mended(self, before: str, after: str) -> str | None:
        """The field's new text with this damage undone, given its old text. None if that takes judgement."""
        return None


def is_document(field: str) -> bool:
    """Written for people, so that anything may be quoted in it."""
    return bool(re.search(r"(?i)\.(?:md|mdx|mdc|markdown|rst|adoc|txt)$(?<!requirements\.txt)", field))


def is_within(spans: list[Span], offset: int) -> bool:
    """The spans are in order, and none holds another."""
    return (index := bisect(spans, offset, key=lambda span: span.start)) > 0 and offset < spans[index - 1].end


def line_of(text: str, part: str) -> int:
    return text.count("\n", 0, max(text.find(part), 0)) + 1
