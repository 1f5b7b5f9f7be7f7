"""Ask for one line of text, or for one choice of a few."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input, Static

from refine_replay.errors import InputError
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.dialog import Dialog
from refine_replay_tui.visible import visible
from refine_replay_tui.widgets.rows import RowList
from refine_replay_tui.widgets.text import Shown, text


class Prompt(Dialog[str]):
    """Dismissed with what was typed. If `submit` raises `InputError`, it stays open and says why."""

    DEFAULT_CSS = """
    Prompt {
        Input { margin: 1 0; background: $panel; }
        #hint { margin-bottom: 1; }
    }
    """

    def __init__(
        self, title: str, value: str = "", *, hint: str = "", submit: Callable[[str], object] | None = None
    ) -> None:
        super().__init__()
        self._asks, self._value, self._submit = title, value, submit
        self._hint = Static(text((hint, "muted"), multiline=True), id="hint")
        self._hint.display = bool(hint)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = text(self._asks)
            box.border_subtitle = "enter accepts · esc cancels"
            yield Input(visible(self._value), compact=True)
            yield self._hint

    def on_input_submitted(self, event: Input.Submitted) -> None:
        typed = self._value if event.value == visible(self._value) else event.value
        try:
            if self._submit:
                self._submit(typed)
        except (InputError, OSError) as error:
            self._hint.update(text((f"✗ {error}", "bad")))
            self._hint.display = True
        else:
            self.dismiss(typed)


class Choice(Dialog[int]):
    """Dismissed with the index of the chosen option."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("q", "cancel", "Close")]

    def __init__(self, title: str, options: Sequence[Shown], cursor: int = 0) -> None:
        super().__init__()
        self._asks, self._options, self._cursor = title, options, cursor

    def compose(self) -> ComposeResult:
        rows = RowList(classes="box")
        rows.border_title = text(self._asks)
        rows.border_subtitle = "enter chooses · esc cancels"
        rows.styles.height = len(self._options) + 2
        yield rows

    def on_mount(self) -> None:
        self.query_one(RowList).show(len(self._options), lambda i: [self._options[i]], cursor=self._cursor)

    def on_row_list_chosen(self, chosen: RowList.Chosen) -> None:
        self.dismiss(chosen.index)
