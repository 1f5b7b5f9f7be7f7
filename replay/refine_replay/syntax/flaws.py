"""What `errors` and `formats` report."""

from typing import Literal, NamedTuple, TypeAlias

FlawKind: TypeAlias = Literal[
    "unclosed",  # `token` opens here, and nothing closes it
    "stray",  # `token` closes nothing
    "mismatched",  # `token` comes while `detail` is still open
    "unfinished",  # the text ends in the middle of a statement
    "misplaced-jsx",
    "rejected",  # by the format's own parser, for the reason in `detail`
    "unreadable",  # the parser gave up, so nothing is known
]


class Flaw(NamedTuple):
    """A text's first certain syntax error. `reaches_end`: more text at the end could have set it right.

    It `is_forgiven` if what reads such a file goes on past it, or may.
    """

    kind: FlawKind
    offset: int
    token: str = ""
    detail: str = ""
    reaches_end: bool = False
    is_forgiven: bool = False

    @property
    def is_of_brackets(self) -> bool:
        return bool(self.token) and not (self.token + self.detail).strip("()[]{}")
