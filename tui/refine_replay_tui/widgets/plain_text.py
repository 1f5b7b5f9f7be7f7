"""A pane that shows all of a text, however long: lines are cut to its width only as they come into view."""

from textual.geometry import Size
from textual.strip import Strip

from refine_replay_tui.widgets.reader import Scroller
from refine_replay_tui.widgets.text import strip_of, text


class PlainText(Scroller):
    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.content = ""
        self._rows: list[str] = []

    def show(self, content: str) -> None:
        self.content = content
        self.scroll_y = self.scroll_target_y = 0
        self.on_resize()

    def on_resize(self) -> None:
        width = max(2, self.size.width - 1)
        self._rows = []
        for line in self.content.split("\n"):
            step = width if line.isascii() else width // 2  # Other characters may take two cells.
            self._rows += [line[start : start + step] for start in range(0, len(line) or 1, step)]
        self.virtual_size = Size(0, len(self._rows))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        at = self.scroll_offset.y + y
        line = text(self._rows[at] if at < len(self._rows) else "")
        return strip_of(self, line, self.visual_style).adjust_cell_length(self.size.width, self.rich_style)
