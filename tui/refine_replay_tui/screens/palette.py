"""The palette: every action of the screen underneath with its keys, in the order of the help."""

from collections.abc import Iterator

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from refine_replay_tui.keys import Action
from refine_replay_tui.screens.help import grouped_actions
from refine_replay_tui.widgets.text import text


class Palette(Provider):
    async def discover(self) -> Hits:
        for action in self._actions():
            yield DiscoveryHit(_line(action), action.run, action.binding.tooltip)

    async def search(self, query: str) -> Hits:
        words = query.casefold().split()
        for place, action in enumerate(self._actions()):
            tooltip = action.binding.tooltip
            if all(word in f"{tooltip} {action.binding.description}".casefold() for word in words):
                yield Hit(1 / (place + 1), _line(action), action.run, tooltip)

    def _actions(self) -> Iterator[Action]:
        for actions in grouped_actions(self.screen).values():
            yield from (each for each in actions if each.enabled and each.binding.action != "command_palette")


def _line(action: Action) -> Content:
    return text((f"{action.keys[0]:>9}", "accent"), " ", action.binding.tooltip)
