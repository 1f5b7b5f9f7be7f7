"""docs/keys.md lists every binding, and a letter has one meaning."""

import re
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest
from textual.binding import Binding

import refine_replay_tui
from refine_replay_tui.keys import key_name

PAGE = (Path(__file__).parents[2] / "docs/keys.md").read_text(encoding="utf-8")
DOCUMENTED = {
    section.partition("\n")[0]: set(re.findall(r"`\\?([^`]+)`", section)) for section in PAGE.split("\n## ")
}
# By a word in the name of the module that binds the keys. All other modules' keys work everywhere.
SECTIONS = {
    "Fleet": ["fleet"],
    "Triage": ["triage", "queue", "apps", "disagreements"],
    "History": ["history"],
    "Recover": ["recovery"],
    "Graft": ["graft"],
    "Replay": ["screens.replay"],
    "Diff": ["diff"],
    "Fixtures": ["fixture"],
}
SAME_MEANING = {"leave": "cancel", "parting": "next", "what_if": "policy", "since": "filter_time"}
SAME_MEANING |= dict.fromkeys(("step", "shift", "jump", "first", "last"), "move")


def bindings():
    for found in walk_packages(refine_replay_tui.__path__, "refine_replay_tui."):
        if re.search(r"\.(app|screens|widgets)\b", found.name):
            for kind in vars(import_module(found.name)).values():
                if isinstance(kind, type) and kind.__module__ == found.name:
                    for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ())):
                        yield found.name, binding


def section_of(module):
    return next((name for name, words in SECTIONS.items() if any(w in module for w in words)), "Everywhere")


@pytest.mark.parametrize("section", [*SECTIONS, "Everywhere"])
def test_the_page_lists_each_screens_keys_and_no_others(section):
    bound = {key_name(binding.key) for module, binding in bindings() if section_of(module) == section}
    assert bound
    assert bound - DOCUMENTED[section] - DOCUMENTED["Everywhere"] == set()
    letters = {key for key in DOCUMENTED[section] - DOCUMENTED["Everywhere"] if len(key) == 1}
    assert letters - bound <= ({"f"} if section == "Fixtures" else set())


def test_every_binding_explains_itself_for_the_help_and_the_palette():
    assert [binding.key for _, binding in bindings() if not (binding.id and binding.tooltip)] == []


def test_a_letter_means_the_same_on_every_screen():
    meanings = defaultdict(set)
    for _, binding in bindings():
        action = binding.action.partition("(")[0]
        meanings[binding.key].add(SAME_MEANING.get(action, action))
    assert {key: found for key, found in meanings.items() if len(key) == 1 and len(found) > 1} == {}
