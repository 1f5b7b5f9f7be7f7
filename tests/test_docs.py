"""The manual describes the product that is there: its commands run, its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import pytest

from refine_replay.settings import Settings
from refine_replay_tui.cli import COMMANDS, cli

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
# Statuses 1 and 3 are answers: something was found, or it could not tell.
_PRELUDE = 'set -e; refine-replay() { command refine-replay "$@" || [[ $? = [13] ]]; }\n'


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def commands(group=cli):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command) if isinstance(command, click.Group) else [command]


@pytest.mark.parametrize("page", sorted(page for page in PAGES if fenced(page, "sh")))
def test_the_commands_of_a_page_run(page, demo_snapshot, tmp_path):
    shutil.copy(demo_snapshot, tmp_path / "demo.db")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = _PRELUDE + "".join(fenced(page, "sh"))
    ran = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr


def test_the_example_of_a_save_holds():
    [example] = fenced("on-call.md", "python")
    assert "assert" in example
    exec(example, {})


def test_every_command_and_setting_is_documented():
    page = PAGES["commands.md"]
    assert [name for name in COMMANDS if f"| `{name} " not in page] == []
    assert [setting.name for setting in fields(Settings) if f"`{setting.name}`" not in page] == []


def test_every_commands_help_has_an_example():
    assert [command.name for command in commands() if "  refine-replay " not in command.help] == []


def test_every_option_that_a_page_shows_exists():
    options = {name for command in commands() for option in command.params for name in option.opts}
    shown = {
        option
        for text in PAGES.values()
        for line in re.findall(r"^(?:\$ )?refine-replay .*", text, re.MULTILINE)
        for option in re.findall(r" (--[a-z-]+)", line)
    }
    assert shown - options - {"--help", "--version"} == set()


def test_every_page_is_listed_and_every_link_leads_somewhere():
    assert [
        page for page in PAGES if page != "README.md" and f"(docs/{page})" not in PAGES["README.md"]
    ] == []
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else ROOT / "docs"
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            linked = folder / (target or page)
            assert linked.exists(), f"{page} links to {target}"
            headings = (
                re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE) if heading else []
            )
            slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
            assert not heading or heading in slugs, f"{page} links to {target}#{heading}"
