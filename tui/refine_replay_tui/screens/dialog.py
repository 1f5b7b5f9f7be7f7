"""The frame of every modal: a box over the screen that Esc closes."""

from typing import ClassVar

from textual.screen import ModalScreen

from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.work import Result, WorkingScreen


class Dialog(ModalScreen[Result | None], WorkingScreen[Result | None]):
    """Give its outermost widget the class `box`. It is dismissed with None when cancelled."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle; background: $background 60%;
        & > .box {
            width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
            background: $surface; border: round $primary; scrollbar-size: 1 1;
            border-title-color: $foreground; border-title-style: bold; border-subtitle-color: $foreground 62%;
        }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [bind("escape", "cancel", "Close", "close")]

    def on_mount(self) -> None:
        self.app.clear_notifications()  # They would cover the box.

    def action_cancel(self) -> None:
        self.dismiss(None)
