"""Every policy's outcome, always in view."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from refine_replay.model.records import PolicyName
from refine_replay.refine.policies import POLICIES
from refine_replay_tui.signs import Part, Sign, sign_of
from refine_replay_tui.text.glossary import POLICY_CHECKS
from refine_replay_tui.widgets.text import strip_of, text

_WIDEST = 40


class PolicyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "PolicyBar { height: 3; }"

    @dataclass
    class Clicked(Message):
        policy: PolicyName

    _outcomes: Mapping[PolicyName, tuple[Sign, str, str]] = {}
    _selected: PolicyName | None = None

    def show(self, outcomes: Mapping[PolicyName, tuple[Sign, str, str]], selected: PolicyName) -> None:
        self._outcomes, self._selected = outcomes, selected
        self.refresh()

    @property
    def _cell(self) -> int:
        return max(1, min(_WIDEST, (self.size.width + 1) // len(POLICIES)))

    def render_line(self, y: int) -> Strip:
        cells = []
        for name in POLICIES:
            sign, words, aside = self._outcomes.get(name, (sign_of("checking"), "", ""))
            style, is_selected = self.visual_style, name == self._selected
            if is_selected:
                style += self.app.stylesheet.parse_style("on $primary 22%")
            title: Part = (f"[{name}]", "strong") if is_selected else name
            lines: list[list[Part]] = [
                [title, (aside and f" ({aside})", "muted")],
                [(POLICY_CHECKS[name], "muted")],
                [(f"{sign.mark} {words}", sign.tone)],
            ]
            line = text(" ", *lines[min(y, 2)])
            cells.append(strip_of(self, line, style).adjust_cell_length(self._cell, style.rich_style))
        return Strip.join(cells).adjust_cell_length(self.size.width, self.rich_style)

    def on_click(self, event: events.Click) -> None:
        if (index := event.x // self._cell) < len(POLICIES):
            self.post_message(self.Clicked(list(POLICIES)[index]))
