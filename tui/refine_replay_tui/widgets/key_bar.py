"""The footer: as many of the screen's keys as fit, and always the way to the rest."""

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from refine_replay_tui.keys import Action, actions_of
from refine_replay_tui.widgets.text import text


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    KeyBar {
        dock: bottom; height: 1; padding: 0 1; background: $panel; text-wrap: nowrap;
        link-style: none; link-color: $foreground 80%;
    }
    """

    def on_mount(self) -> None:
        self._shown: list[list[Action]] = []
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        by_word: dict[str, list[Action]] = {}
        for action in actions_of(self.screen):
            if action.binding.show and action.enabled:
                by_word.setdefault(action.binding.description, []).append(action)
        always = [by_word.pop("help")] if "help" in by_word else []
        self._shown = [*by_word.values(), *always]
        while len(self._shown) > 1 and self._line().cell_length > self.size.width:
            del self._shown[-2]
        return self._line()

    def _line(self) -> Content:
        return Content("  ").join(self._item(index, group) for index, group in enumerate(self._shown))

    def _item(self, index: int, group: list[Action]) -> Content:
        """Actions that share a word share a place, as in "←→ step"."""
        keys = [action.keys[0] for action in group]
        joined = "".join(keys) if all(key in "←→↑↓[]" for key in keys) else "/".join(keys)
        word = text(group[0].binding.description).stylize(Style.from_meta({"@click": f"press({index})"}))
        return text(text((joined, "accent")).stylize("bold"), " ", word)

    async def action_press(self, index: int) -> None:
        await self._shown[index][-1].run()
