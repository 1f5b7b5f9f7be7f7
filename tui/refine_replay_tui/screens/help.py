"""Every key of the screen underneath, generated from its bindings."""

from inspect import cleandoc
from textwrap import wrap
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from refine_replay_tui.keys import Action, BindingType, actions_of, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.dialog import Dialog
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.text import text

_TEXT_WIDTH = 74


def grouped_actions(screen: Screen[Any]) -> dict[str, list[Action]]:
    """What is particular to the screen comes first."""
    groups: dict[str, list[Action]] = {"This screen": [], "The pane in focus": [], "Everywhere": []}
    shared = {binding.tooltip for binding in Binding.make_bindings(BaseScreen.BINDINGS)}
    for action in actions_of(screen):
        place = {screen: "This screen", screen.app: "Everywhere"}.get(action.node, "The pane in focus")
        groups["Everywhere" if action.binding.tooltip in shared else place].append(action)
    return groups


class HelpScreen(Dialog[None]):
    DEFAULT_CSS = "HelpScreen > Reader.box { width: 80; }"
    BINDINGS: ClassVar[list[BindingType]] = [bind("q,question_mark", "cancel", "Close")]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._about = about
        self._groups = grouped_actions(about)

    def compose(self) -> ComposeResult:
        reader = Reader(classes="box")
        reader.border_title = text(f"{self._about.TITLE or 'Help'}: keys")
        reader.border_subtitle = "↑↓ scroll · esc closes"
        reader.show(self._lines())
        yield reader

    def _lines(self) -> list[Content]:
        width = max(len(" ".join(action.keys)) for actions in self._groups.values() for action in actions)
        lines = [text(line) for line in cleandoc(self._about.HELP or "").splitlines()]
        for place, actions in self._groups.items():
            if actions:
                lines += [text(), text((place, "strong"))]
            for action in actions:
                keys = " ".join(action.keys).rjust(width)
                first, *more = wrap(action.binding.tooltip, _TEXT_WIDTH - width - 2)
                lines.append(text((keys, "accent"), "  ", first))
                lines += [text(" " * (width + 2), line) for line in more]
        return lines if lines[0] else lines[1:]
