"""What every screen has: its answer on the first line, where it is, the footer, and the keys all share."""

import asyncio
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from refine_replay.model.verdicts import RuleName
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.excerpts import Excerpt, copy_excerpt, edit_excerpt, save_excerpt
from refine_replay_tui.screens.work import WorkingScreen
from refine_replay_tui.widgets.key_bar import KeyBar
from refine_replay_tui.widgets.text import Shown, text

if TYPE_CHECKING:
    from refine_replay.model.entries import Entry
    from refine_replay.store import Snapshot

_FIRST_PAINT_WAITS = 0.15


class Shell(Protocol):
    """What a screen knows of the app around it."""

    snapshot: "Snapshot | None"
    synthetic: bool
    rule: RuleName

    def is_first(self, screen: Screen[Any]) -> bool: ...

    def open_graft(self, event: "Entry") -> None: ...


class ContextLine(Widget):
    """Where the user is, on the left; on the right, what must never be cut off."""

    left = right = if_room = Content()

    def render(self) -> Content:
        room = max(0, self.size.width - self.right.cell_length - 1)
        whole = self.left + self.if_room
        left = whole if whole.cell_length <= room else self.left
        return left.truncate(room, ellipsis=True, pad=True) + " " + self.right

    async def on_click(self, event: events.Click) -> None:
        if event.x > self.size.width - self.right.cell_length:
            await self.app.run_action("switch_rule")


class BaseScreen(WorkingScreen[None], inherit_bindings=False):
    """Give it a `TITLE` and a `body`; call `answer` and `locate` as soon as there is something to say."""

    DEFAULT_CSS = """
    BaseScreen {
        overflow: hidden;
        & > #answer { height: auto; max-height: 5; padding: 0 1; background: $panel; }
        & > ContextLine { height: 1; padding: 0 1; background: $surface; text-wrap: nowrap; }
        .panel {
            border: round $foreground 25%; border-title-color: $foreground 80%; background: $background;
            border-subtitle-color: $foreground 62%; scrollbar-size: 1 1;
            &:focus, &:focus-within { border: round $primary; border-title-style: bold; }
        }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("tab", "app.focus_next", "Go to the next pane"),
        bind("shift+tab", "app.focus_previous", "Go to the previous pane"),
        bind("y", "copy", "Copy what is selected"),
        bind("Y", "save", "Save what is selected to a file"),
        bind("e", "edit", "Open a copy of what is selected in $VISUAL or $EDITOR"),
        bind("escape", "back", "Go back"),
        bind("q", "leave", "Go back, or quit from the first screen", "close"),
    ]
    # Words of the footer that a narrow terminal keeps before all others.
    FOOTER_FIRST: ClassVar[tuple[str, ...]] = ()
    # A stylesheet can say `MyScreen.-wide #pane { ... }`.
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self._answer = Static(id="answer")
        self._context_line = ContextLine()
        self._rule_shown: RuleName | None = None
        self._held_paint: ExitStack | None = None

    def body(self) -> ComposeResult:
        """The widgets between the first lines and the footer. Class `panel` gives one a border."""
        yield from ()

    def excerpt(self) -> Excerpt | None:
        """What `y` copies, `Y` saves and `e` opens."""
        return Excerpt(self.answered, "answer.txt", "the answer")

    def came_into_view(self) -> None:
        """Called when the screen is first shown, and each time that another one uncovers it."""

    def data_changed(self) -> None:
        """Called on the screen in view when the snapshot has new data."""

    def rule_changed(self) -> None:
        """Called when the rule is switched or, if this screen was hidden then, when it is shown again."""

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def snapshot(self) -> "Snapshot":
        assert self.shell.snapshot is not None
        return self.shell.snapshot

    @property
    def rule(self) -> RuleName:
        return self.shell.rule

    @property
    def answered(self) -> str:
        return str(self._answer.content)

    def answer(self, *parts: Shown) -> None:
        """Answer the screen's question in words, on its first line."""
        said, room = text(*parts), self._answer.size.width
        stays_one_line = self._answer.size.height == 1 and said.cell_length <= room
        if not (isinstance(shown := self._answer.content, Content) and said.is_same(shown)):
            self._answer.update(said, layout=not stays_one_line)

    def locate(self, *parts: Shown, if_room: Shown = "") -> None:
        """Say on the second line, after the screen's title, what is being looked at."""
        self._context_line.if_room = text(if_room)
        self._context_line.left = text((f"{self.TITLE}  ", "accent"), *parts)
        self._context_line.refresh()

    def compose(self) -> ComposeResult:
        if not self._context_line.left:
            self.locate()
        self.follow_rule()
        # Textual would add these after a first layout, and then style and lay out everything again.
        points = self.HORIZONTAL_BREAKPOINTS or [], self.VERTICAL_BREAKPOINTS or []
        for length, breakpoints in zip(self.app.size, points, strict=True):
            self.add_class(max(point for point in breakpoints if point[0] <= length)[1], update=False)
        # A quick first answer is waited for, so that no empty frame is laid out, or flashes by.
        self._held_paint = ExitStack()
        self._held_paint.enter_context(self.app.batch_update())
        asyncio.get_running_loop().call_later(_FIRST_PAINT_WAITS, self._paint)
        yield self._answer
        yield self._context_line
        yield from self.body()
        yield KeyBar(self.FOOTER_FIRST)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles &= self.stack_updates > 0
        self.follow_rule()
        self.came_into_view()
        self._paint_if_answered()

    def on_work_done(self, _: object) -> None:
        self.call_next(self._paint_if_answered)

    def _paint_if_answered(self) -> None:
        if not self.is_working:
            self._paint()

    def _paint(self) -> None:
        if held := self._held_paint:
            self._held_paint = None
            held.close()
            for screen in self.app.screen_stack[-1:]:
                screen.refresh()

    def follow_rule(self) -> None:
        before, self._rule_shown = self._rule_shown, self.rule
        if before == self.rule:
            return
        badge = text(" ", text((" synthetic ", "warn")).stylize("reverse")) if self.shell.synthetic else ""
        self._context_line.right = text(("r", "accent"), (" rule ", "muted"), self.rule, badge)
        self._context_line.refresh()
        if before is not None:
            self.rule_changed()

    def action_back(self) -> None:
        if not self.shell.is_first(self):
            self.app.pop_screen()

    def action_leave(self) -> None:
        if self.shell.is_first(self):
            self.app.exit()
        else:
            self.app.pop_screen()

    def action_copy(self) -> None:
        marked = self.get_selected_text()
        copy_excerpt(self.app, Excerpt(marked, "", "the marked text") if marked else self.excerpt())

    def action_save(self) -> None:
        save_excerpt(self.app, self.excerpt())

    def action_edit(self) -> None:
        edit_excerpt(self.app, self.excerpt())
