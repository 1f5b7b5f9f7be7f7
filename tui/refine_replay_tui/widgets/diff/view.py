"""One field's diff. All that grows with the field is done in a worker; a key press paints only its rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, ClassVar, Protocol, cast

from rich.style import Style as RichStyle
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from refine_replay.diff.layout import CONTEXT, Layout, lay_out
from refine_replay.diff.search import Matches, find, rows_with
from refine_replay.diff.texts import AFTER, BEFORE, SIDES, Side, TextDiff
from refine_replay.diff.versions import Place, Version, diff_field
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.signs import Part, plain
from refine_replay_tui.text.story.changes import shortened
from refine_replay_tui.widgets.diff.highlighting import Highlights
from refine_replay_tui.widgets.diff.painting import Painter, code_width, wrap_cuts
from refine_replay_tui.widgets.rows import RowList
from refine_replay_tui.widgets.selection import Excerpt
from refine_replay_tui.widgets.text import text

SIDE_BY_SIDE_FROM = 110
_FIELD_NAMES = {"js": "app.js", "html": "index.html", "css": "style.css"}


@dataclass(frozen=True)
class Wish:
    """What the pane should show. With `split` None, the width decides."""

    before: Version
    after: Version
    field: str
    split: bool | None = None
    wraps: bool = True
    folds: bool = True
    query: str = ""
    opened: frozenset[tuple[Side, int]] = frozenset()

    @property
    def subject(self) -> tuple[Version, Version, str]:
        return self.before, self.after, self.field


@dataclass(frozen=True)
class Prepared:
    wish: Wish
    width: int
    layout: Layout
    highlights: tuple[Highlights, Highlights]
    matches: Matches | None
    stops: list[int]
    target: int | None


@lru_cache(maxsize=4)
def _compared(before: Version, after: Version, field: str) -> tuple[TextDiff, tuple[Highlights, Highlights]]:
    diff = diff_field(before.fields, after.fields, field)
    diff.removed, diff.added  # noqa: B018 - counted here, in the worker
    old, new = (
        Highlights(field, side, is_json=not isinstance(version.fields.get(field, ""), str))
        for version, side in zip((before, after), diff.sides, strict=True)
    )
    return diff, (old, new)


def _prepare(wish: Wish, width: int, place: Place | None) -> Prepared:
    diff, highlights = _compared(*wish.subject)
    split = width >= SIDE_BY_SIDE_FROM if wish.split is None else wish.split
    side = BEFORE if place and place.in_parent else AFTER
    piece = diff.sides[side].piece_on_line(place.line) if place and place.line else -1
    if piece >= 0:
        wish = replace(wish, opened=wish.opened | {(side, piece)})
    matches = find(diff, wish.query) if wish.query else None
    found = {(s, diff.sides[s].piece_at(at)) for s in SIDES for at in matches.starts[s]} if matches else set()
    room = code_width(diff, width, split)

    def height(piece: str) -> int:
        is_plainly_short = len(piece) <= room and piece.isascii() and piece.rstrip("\n").isprintable()
        return 1 if is_plainly_short else len(wrap_cuts(piece, room)) - 1

    context = CONTEXT if wish.folds else None
    layout = lay_out(
        diff, split=split, context=context, opened=found | wish.opened, height=height if wish.wraps else None
    )
    target = layout.row_of[side][piece] if piece >= 0 else next(iter(layout.hunks), 0) if place else None
    stops = rows_with(matches, layout) if matches else layout.hunks
    return Prepared(wish, width, layout, highlights, matches, stops, target)


class _RunsJobs(Protocol):
    """The screen that holds the pane."""

    def work(
        self,
        name: str,
        job: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None: ...


class DiffView(RowList):
    DEFAULT_CSS = "DiffView { overflow-y: scroll; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter", "choose", "Unfold the unchanged lines at the cursor"),
        bind("right,l", "shift(16)", "Scroll right, when lines do not wrap"),
        bind("left,h", "shift(-16)", "Scroll left, when lines do not wrap"),
    ]

    class Settled(Message):
        """What was asked for is on the screen."""

    def __init__(self) -> None:
        super().__init__(empty="Comparing…", classes="panel")
        self.wish: Wish | None = None
        self.prepared: Prepared | None = None
        self._painter: Painter | None = None
        self._place: Place | None = None
        self._asked_width = self._shift = 0
        self._has_been_placed = False
        self._lexing: set[tuple[Side, int]] = set()
        self._style = cache(self._layered)

    def open(self, before: Version, after: Version, place: Place) -> None:
        wish = self.wish or Wish(before, after, place.field)
        if wish.subject != (before, after, place.field):
            wish = replace(wish, before=before, after=after, field=place.field, opened=frozenset())
        self.wish, self._place = wish, place
        self._request()

    def change(self, **changes: Any) -> None:
        """Alter the `Wish`, staying on the same line."""
        if self.wish:
            self.wish = replace(self.wish, **changes)
            self._request()

    def say_instead(self, why: str) -> None:
        self.wish = self.prepared = self._painter = None
        self.border_title = self.border_subtitle = None
        self.show(0, lambda _: (), empty=why)
        self.post_message(self.Settled())

    def next_stop(self, step: int) -> None:
        """Go to the next or previous match or, with no search, change. The ends join up."""
        if self.prepared and (stops := self.prepared.stops):
            at = bisect_right(stops, self.cursor) if step > 0 else bisect_left(stops, self.cursor) - 1
            self._jump(stops[at % len(stops)])

    def spot(self) -> tuple[Side, int] | None:
        """The side and piece under the cursor; the newer side where the row shows both."""
        if not (self.prepared and self.count):
            return None
        row = self.prepared.layout.rows[self.cursor]
        return row.sides[-1], row.piece(row.sides[-1])

    def excerpt(self, side: Side | None = None) -> Excerpt | None:
        """The whole field, of that side or of the one that the cursor is on."""
        if self.prepared is None or (spot := self.spot()) is None:
            return None
        side, wish = spot[0] if side is None else side, self.prepared.wish
        pieces = self.prepared.layout.diff.sides[side]
        piece = self.prepared.layout.rows[self.cursor].piece(side)
        what = f"{wish.field} of {(wish.before, wish.after)[side].label}"
        line = pieces.lines[piece] if piece >= 0 else 1
        return Excerpt(pieces.text, _FIELD_NAMES.get(wish.field, wish.field), what, line)

    def action_choose(self) -> None:
        if self.wish and (spot := self.spot()):
            self.change(opened=self.wish.opened | {spot})

    def action_shift(self, cells: int) -> None:
        if painter := self._painter:
            in_view = painter.layout.rows[self.scroll_offset.y : self.scroll_offset.y + self._page]
            self._shift = max(0, min(self._shift + cells, painter.overhang(in_view)))
            self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "shift" or not (self.wish and self.wish.wraps)

    def move_to(self, index: int) -> None:
        super().move_to(index)
        if self.prepared:
            self._set_subtitle(self.prepared)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._asked_width:
            self._request()
        elif not self._has_been_placed and self.prepared:
            self._jump(self.cursor)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style.cache_clear()

    def _request(self) -> None:
        wish, place = self.wish, self._place
        # The pane is as wide as the screen, so the work can start before the first layout.
        width = self.scrollable_content_region.width or self.app.size.width - 3
        self._asked_width = width if self.display else 0
        if wish and self.display:
            self._working.work("diff", lambda: _prepare(wish, width, place), self._take, self._fail)

    @property
    def _working(self) -> "_RunsJobs":
        return cast(_RunsJobs, self.screen)

    def _fail(self, error: Exception) -> None:
        self.say_instead(str(error))

    def _take(self, new: Prepared) -> None:
        if self.wish is None:
            return
        old, spot, from_top = self.prepared, self.spot(), self.cursor - self.scroll_offset.y
        wish = self.wish = new.wish
        self.prepared, self._place, self._lexing = new, None, set()
        self._shift = 0 if wish.wraps or new.target is not None else self._shift
        self._painter = Painter(
            new.layout, new.highlights, new.matches, new.width, wish.wraps, self.app.no_color, self._style
        )
        labels: list[Part] = [(f"  - {wish.before.label}", "bad"), (f"  + {wish.after.label}", "good")]
        room = max(12, new.width - len(plain(*labels)) - 4)
        self.border_title = text((shortened(wish.field, room), "strong"), *labels)
        self.show(len(new.layout.rows), lambda _: (), empty="This field is empty in both versions.")
        self.call_after_refresh(self.post_message, self.Settled())
        if new.target is not None:
            self._jump(new.target)
        elif spot and old and old.wish.subject == wish.subject:
            self._jump(new.layout.row_of[spot[0]][spot[1]], from_top)
            if new.matches and wish.query != old.wish.query and self.cursor not in new.stops:
                self.next_stop(1)

    def _jump(self, row: int, from_top: int = CONTEXT + 1) -> None:
        self._has_been_placed = bool(self.size.height)
        self.scroll_to(y=row - min(from_top, self._page - 1), animate=False, force=True)
        self.move_to(row)

    def _set_subtitle(self, shown: Prepared) -> None:
        diff, total = shown.layout.diff, len(shown.stops)
        noun = f"“{shown.wish.query[:24]}”" if shown.matches else "change"
        position = f"{noun} {max(1, bisect_right(shown.stops, self.cursor)):,} of {total:,}"
        nothing = f"{noun} is not in this field" if shown.matches else "unchanged"
        self.border_subtitle = text(
            f"-{diff.removed:,} +{diff.added:,} lines · {position if total else nothing}"
        )

    def _layered(self, *layers: str) -> RichStyle:
        style = self.visual_style
        for layer in filter(None, layers):
            style += self.app.stylesheet.parse_style(layer)
        return style.rich_style

    def _draw(self, index: int, width: int) -> Strip:
        assert self._painter is not None
        strip = self._painter.paint(self._painter.layout.rows[index], self._shift, index == self.cursor)
        return strip.adjust_cell_length(width, self._style())

    def render_lines(self, crop: Region) -> list[Strip]:
        lines = super().render_lines(crop)
        if (painter := self._painter) and painter.unlexed - self._lexing:
            self._lexing = chunks = set(painter.unlexed)

            def lex() -> None:
                for side, chunk in chunks:
                    painter.highlights[side].lex(chunk)

            def repaint(_: None) -> None:
                painter.unlexed -= chunks
                self.redraw()

            self._working.work("highlight", lex, repaint)
        return lines
