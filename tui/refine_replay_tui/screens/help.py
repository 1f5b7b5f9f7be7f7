"""Every key of the screen underneath, generated from its bindings; and the glossary."""

from collections.abc import Mapping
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
from refine_replay_tui.text.glossary import GLOSSARY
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
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("q,question_mark", "cancel", "Close"),
        bind("tab,shift+tab", "turn", "Switch between the keys and the glossary", priority=True),
    ]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._about = about
        self._groups = grouped_actions(about)
        self._reader, self._is_glossary = Reader(classes="box"), False

    def compose(self) -> ComposeResult:
        self._show()
        yield self._reader

    def action_turn(self) -> None:
        self._is_glossary = not self._is_glossary
        self._show()
        self._reader.refresh(layout=True)

    def _show(self) -> None:
        if self._is_glossary:
            title, other, lines = "Glossary", "the keys", _table(GLOSSARY)
        else:
            title, other = f"{self._about.TITLE or 'Help'}: keys", "the glossary of terms"
            keys = {
                place: {" ".join(action.keys): action.binding.tooltip for action in actions}
                for place, actions in self._groups.items()
            }
            lines = [*map(text, cleandoc(self._about.HELP or "").splitlines()), *_table(keys)]
        self._reader.border_title = text(title)
        self._reader.border_subtitle = f"tab shows {other} · ↑↓ scroll · esc closes"
        self._reader.show(lines if lines[0] else lines[1:])


def _table(groups: Mapping[str, Mapping[str, str]]) -> list[Content]:
    """Under each heading, its keys or terms with their meanings."""
    width = max(len(term) for meanings in groups.values() for term in meanings)
    lines = []
    for heading, meanings in groups.items():
        if meanings:
            lines += [text(), text((heading, "strong"))]
        for term, meaning in meanings.items():
            first, *more = wrap(meaning, _TEXT_WIDTH - width - 2, break_on_hyphens=False)
            lines.append(text((term.rjust(width), "accent"), "  ", first))
            lines += [text(" " * (width + 2), line) for line in more]
    return lines
