"""What a pane offers to be copied, saved or opened in an editor."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Excerpt:
    """`filename` is a suggestion, and may be a field's name. `what` completes "Copied ..."."""

    text: str
    filename: str
    what: str
    line: int = 1

    @property
    def safe_filename(self) -> str:
        name = self.filename.rpartition("/")[2]
        return re.sub(r"[^\w.-]", "_", name)[-60:].lstrip(".-") or "excerpt.txt"

    @property
    def encoded(self) -> bytes:
        return self.text.encode("utf-8", "backslashreplace")
