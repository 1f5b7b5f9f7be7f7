"""A list of things to point at in the code: blocks with their fates, lost names, or findings."""

from collections.abc import Sequence

from refine_replay.diffing.versions import Evidence
from refine_replay_tui.story.changes import evidence_cells
from refine_replay_tui.widgets.rows import Column, RowList
from refine_replay_tui.widgets.text import text


class EvidenceList(RowList):
    def __init__(self) -> None:
        super().__init__(
            Column(width=12),
            Column(width=12, grow=3),
            Column(width=4, right=True),
            Column(width=8, grow=2, needs=42, keeps_end=True),
            empty="Comparing…",
            classes="panel",
        )
        self.items: Sequence[Evidence] = ()

    @property
    def selected(self) -> Evidence | None:
        return self.items[self.cursor] if self.items else None

    def list(
        self, title: str, items: Sequence[Evidence], empty: str, subtitle: str = "", cursor: int = 0
    ) -> None:
        self.border_title, self.border_subtitle = text(title), text(subtitle) if subtitle else None
        cursor = self.cursor if items is self.items else cursor
        self.items = items
        self.show(len(items), lambda index: evidence_cells(items[index]), cursor=cursor, empty=empty)
