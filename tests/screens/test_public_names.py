"""Textual may change a private name in any release, so the interface uses and overrides none."""

import re
from pathlib import Path

import textual

import refine_replay_tui

BASES = ("app", "screen", "widget", "dom", "message_pump", "scroll_view")


def test_no_private_name_of_textual_is_used_or_overridden():
    theirs = "".join((Path(textual.__file__).parent / f"{name}.py").read_text("utf-8") for name in BASES)
    private = set(re.findall(r"(?:def |self\.)(_[a-z]\w*)", theirs))
    assert "_dispatch_message" in private
    used = {
        (path.name, name)
        for path in Path(refine_replay_tui.__file__).parent.rglob("*.py")
        if "textual" in (source := path.read_text("utf-8"))
        for name in re.findall(r"(?:    def |\.)(_[a-z]\w*)", source)
        if name in private
    }
    assert used == set()
