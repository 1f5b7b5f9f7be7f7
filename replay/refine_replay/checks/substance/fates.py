"""What became of each of the parent's functions and blocks."""

from refine_replay.checks import names_size
from refine_replay.checks.verdicts import Block
from refine_replay.history.fields import Fields, changed_fields, text_of


def block_fates(parent: Fields, output: Fields) -> list[Block]:
    """The blocks of the changed fields, largest first."""
    blocks = []
    for field in changed_fields(parent, output):
        before, after = text_of(parent, field), text_of(output, field)
        names = list(names_size.names_in(field, before))
        for name in names:
            line = names_size.line_of_name(field, before, name) or 1
            to_line = names_size.line_of_name(field, after, name)
            size = len(before) // len(names)
            fate = ("kept", field, to_line) if to_line else ("lost",)
            blocks.append(Block(field, name, line, size, *fate))
    return sorted(blocks, key=lambda block: -block.size)
