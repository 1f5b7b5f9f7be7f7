"""Bindings that describe themselves. The footer, the help and the palette are all generated from them."""

from dataclasses import dataclass
from typing import Any

from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.keys import format_key
from textual.screen import Screen

__all__ = ["Action", "BindingType", "actions_of", "bind", "key_name"]

_KEY_NAMES = {"escape": "esc", "enter": "enter", "pageup": "pgup", "pagedown": "pgdn"}


def bind(keys: str, action: str, tooltip: str, footer: str = "", *, priority: bool = False) -> Binding:
    """`tooltip` is the line in help and palette. With a `footer` word, the key is in the footer too."""
    return Binding(keys, action, footer, bool(footer), priority=priority, tooltip=tooltip, id=action)


@dataclass
class Action:
    node: DOMNode
    binding: Binding
    keys: list[str]
    enabled: bool

    async def run(self) -> None:
        await self.node.app.run_action(self.binding.action, self.node)


def key_name(key: str) -> str:
    return _KEY_NAMES.get(key) or format_key(key)


def actions_of(screen: Screen[Any]) -> list[Action]:
    """What can be done now, from the focused widget's actions to the app's, each with all its keys."""
    actions: dict[tuple[DOMNode, str], Action] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if binding.id and binding.tooltip:
            action = actions.setdefault((node, binding.id), Action(node, binding, [], enabled))
            action.keys.append(key_name(binding.key))
    return list(actions.values())
