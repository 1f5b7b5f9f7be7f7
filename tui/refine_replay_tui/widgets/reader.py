"""A pane of prose that wraps and scrolls."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import ClassVar, TypeAlias

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.widgets.text import Shown, strip_of, text

Paragraph: TypeAlias = Content | Sequence[Shown]

_WRAPPED_AHEAD = 100
_MOST_WRAPPED_AT_ONCE = 3000


class Scroller(ScrollView, can_focus=True, inherit_bindings=False):
    """A Line API pane with no cursor, and the keys that scroll it."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Scroller { overflow-x: hidden; scrollbar-size: 1 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("down,j", "move(1)", "Scroll down"),
        bind("up,k", "move(-1)", "Scroll up"),
        bind("ctrl+d", "page(0.5)", "Half a page down"),
        bind("ctrl+u", "page(-0.5)", "Half a page up"),
        bind("pagedown", "page(1)", "A page down"),
        bind("pageup", "page(-1)", "A page up"),
        bind("g,home", "first", "Go to the top"),
        bind("G,end", "last", "Go to the end"),
    ]

    def action_move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.size.height * pages))

    def action_first(self) -> None:
        self.scroll_to(y=0, animate=False)

    def action_last(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False, force=True)


class Reader(Scroller):
    """It wraps only a little past what is in view, so that a huge message holds up no key press."""

    def __init__(self, *, id: str | None = None, classes: str = "", how_to_scroll: str = "") -> None:
        """`how_to_scroll` stands on the border whenever there is more than fits."""
        super().__init__(id=id, classes=classes)
        self._how_to_scroll = how_to_scroll
        self._paragraphs: Sequence[Paragraph] = ()
        self._wrapped: list[Content] = []
        self._rest: Iterator[Content] = iter(())
        self._width = 0

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        """Each is `Content`, or the parts that `text` takes."""
        self._paragraphs = list(paragraphs)
        self.scroll_y = self.scroll_target_y = 0
        self._wrap(self._width)
        self._offer_scrolling()
        self.refresh()

    def _offer_scrolling(self) -> None:
        if self._how_to_scroll:
            self.border_subtitle = self._how_to_scroll if len(self._wrapped) > self.size.height else None

    def action_last(self) -> None:
        self._wrap_up_to(len(self._wrapped) + _MOST_WRAPPED_AT_ONCE)
        super().action_last()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._wrap_up_to(int(new_value) + self.size.height + _WRAPPED_AHEAD)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(width)
        return len(self._wrapped)

    def on_resize(self) -> None:
        self._fit(self.size.width)
        self._offer_scrolling()

    def _fit(self, width: int) -> None:
        # The last column is kept for the scroll bar, so that its coming and going wraps nothing anew.
        if width - 1 != self._width:
            self._wrap(width - 1)

    def _wrap(self, width: int) -> None:
        self._width, self._wrapped = width, []
        if width > 0:
            self._rest = (line for whole in self._paragraphs for line in _hanging(whole, width))
            self._wrap_up_to(self.scroll_offset.y + self.size.height + _WRAPPED_AHEAD)

    def _wrap_up_to(self, count: int) -> None:
        self._wrapped += islice(self._rest, max(0, count - len(self._wrapped)))
        self.virtual_size = Size(0, len(self._wrapped))

    def render_line(self, y: int) -> Strip:
        at = self.scroll_offset.y + y
        line = self._wrapped[at] if at < len(self._wrapped) else Content()
        return strip_of(self, line, self.visual_style).adjust_cell_length(self.size.width, self.rich_style)


def _hanging(paragraph: Paragraph, width: int) -> Iterator[Content]:
    """Wrap, keeping the paragraph's own indent."""
    whole = paragraph if isinstance(paragraph, Content) else text(*paragraph)
    if len(whole) <= width and whole.cell_length <= width and "\n" not in whole.plain:
        yield whole
        return
    indent = min(len(whole) - len(whole.plain.lstrip(" ")), width // 2)
    at_once = 40 * (width - indent)
    for start in range(indent, len(whole), at_once):
        yield from (line.pad_left(indent) for line in whole[start : start + at_once].wrap(width - indent))
