"""The footer: as many of the screen's keys as fit, and always the way to the rest."""

from collections.abc import Sequence
from typing import Any

from textual.content import Content
from textual.screen import Screen
from textual.style import Style
from textual.widget import Widget

from refine_replay_tui.keys import Action, actions_of
from refine_replay_tui.widgets.text import STYLES


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    KeyBar {
        dock: bottom; height: 1; padding: 0 1; background: $panel; text-wrap: nowrap;
        link-style: none; link-color: $foreground 80%;
    }
    """

    def __init__(self, first: Sequence[str]) -> None:
        super().__init__()
        self._ranks = {word: rank - len(first) for rank, word in enumerate(first)} | {"close": 1, "help": 2}
        self._groups: list[list[Action]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._follow)
        self._follow(self.screen)

    def _follow(self, screen: Screen[Any]) -> None:
        """Actions that share a word share a place, as in "←→ step"."""
        by_word: dict[str, list[Action]] = {}
        for action in actions_of(screen):
            if action.binding.show and action.enabled:
                by_word.setdefault(action.binding.description, []).append(action)
        groups = sorted(by_word.values(), key=lambda group: self._ranks.get(group[0].binding.description, 0))
        if groups != self._groups:
            self._groups = groups
            self.refresh()

    def render(self) -> Content:
        items = [
            (index, _keys(group), group[0].binding.description) for index, group in enumerate(self._groups)
        ]
        while (
            len(items) > 1 and sum(len(keys) + len(word) + 3 for _, keys, word in items) > self.size.width + 2
        ):
            del items[-2]
        parts: list[str | tuple[str, str | Style]] = []
        for index, keys, word in items:
            clickable = Style.from_meta({"@click": f"press({index})"})
            parts += ["  ", (keys, f"bold {STYLES['accent']}"), " ", (word, clickable)]
        return Content.assemble(*parts[1:])

    async def action_press(self, index: int) -> None:
        await self._groups[index][-1].run()


def _keys(group: list[Action]) -> str:
    keys = [action.keys[0] for action in group]
    return "".join(keys) if all(key in "←→↑↓[]" for key in keys) else "/".join(keys)
