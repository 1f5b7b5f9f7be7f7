"""A list of things to point at in the code: blocks with their fates, lost names, or findings."""

from collections.abc import Sequence

from refine_replay.diff.versions import Evidence
from refine_replay.model.verdicts import Block
from refine_replay_tui.signs import plain
from refine_replay_tui.text.story.changes import evidence_cells, file_name
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text

_ROOM_FOR_PLACES = 60


class EvidenceList(RowList):
    """Where it is too narrow for a column of places, the selected row's is on the border while it has focus."""

    def __init__(self) -> None:
        super().__init__(
            Column(width=12),
            Column(width=12, grow=3),
            Column(width=4, right=True),
            Column(width=12, grow=2, needs=_ROOM_FOR_PLACES, keeps_end=True),
            empty="Comparing…",
            classes="panel",
        )
        self.items: Sequence[Evidence] = ()
        self.border_title, self._summary = "Blocks", ""

    @property
    def selected(self) -> Evidence | None:
        return self.items[self.cursor] if self.items else None

    @property
    def _is_narrow(self) -> bool:
        return self.scrollable_content_region.width < _ROOM_FOR_PLACES

    def list(
        self, title: str, items: Sequence[Evidence], empty: str, summary: str = "", cursor: int = 0
    ) -> None:
        self.border_title, self._summary = text(title), summary
        cursor = self.cursor if items is self.items else cursor
        self.items = items
        self.show(len(items), self._cells, cursor=cursor, empty=empty)

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self._label_border()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._label_border()

    def _label_border(self) -> None:
        label = self._summary
        if self.selected and self.has_focus and self._is_narrow:
            place, room = plain(evidence_cells(self.selected)[-1]), self.size.width - 4
            label = place if len(place) <= room else f"…{place[1 - room :]}"
        self.border_subtitle = text(label) if label else None

    def _cells(self, index: int) -> Row:
        fate, name, *rest = evidence_cells(item := self.items[index])
        if self._is_narrow and isinstance(item, Block) and item.fate == "moved" and item.to_field:
            return [fate, text(name, (f" → {file_name(item.to_field)}", "accent")), *rest]
        return [fate, name, *rest]
