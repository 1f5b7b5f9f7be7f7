"""What the text checks share."""

import re

from refine_replay.checks.faults import Fault


class TextFault(Fault, frozen=True, kw_only=True):
    def mended(self, before: str, after: str) -> str | None:
        """The field's new text with this damage undone, given its old text. None if that takes judgement."""
        return None


def is_document(field: str) -> bool:
    """Written for people, so that anything may be quoted in it."""
    return bool(re.search(r"(?i)\.(?:md|mdx|mdc|markdown|rst|adoc|txt)$(?<!requirements\.txt)", field))


def line_of(text: str, part: str) -> int:
    return text.count("\n", 0, max(text.find(part), 0)) + 1
