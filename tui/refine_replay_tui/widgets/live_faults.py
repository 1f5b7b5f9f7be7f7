"""What fails in a repository's newest version, whichever commit brought it."""

from collections.abc import Sequence

from refine_replay.model.verdicts import Finding
from refine_replay.wording import plural
from refine_replay_tui.signs import Tone
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.text import text


class LiveFaults(Reader):
    """It is hidden until it has something to say."""

    DEFAULT_CSS = """
    LiveFaults { display: none; height: 1; padding: 0 0 0 1; }
    LiveFaults.panel { height: 4; }
    .-tall LiveFaults.panel { height: 6; }
    """

    def __init__(self) -> None:
        super().__init__(how_to_scroll="tab, ↓ for more")

    def show_checking(self) -> None:
        self._show_line("… checking the newest version for faults", "unsure")

    def show_faults(self, faults: Sequence[Finding]) -> None:
        if not faults:
            self._show_line("The static checks find no fault in the newest version. It was not run.", "muted")
            return
        self.can_focus = self.display = True
        self.add_class("panel")
        self.border_title = text((f"The newest version has {plural(len(faults), 'fault')}", "bad"))
        self.show(
            [(f"{one.field}:{one.line}  " if one.field else "", "muted"), one.message] for one in faults
        )

    def _show_line(self, line: str, tone: Tone) -> None:
        self.can_focus, self.display = False, True
        self.remove_class("panel")
        self.show([[(line, tone)]])
