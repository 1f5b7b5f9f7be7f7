"""Taking text out of the program: to the clipboard, to a file, or into the user's editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.wording import plural
from refine_replay_tui.widgets.selection import Excerpt

__all__ = ["Excerpt"]

_NOTHING = "nothing is selected"
_TAKE_A_LINE_NUMBER = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx"}


def id_of(event: Entry) -> Excerpt:
    """As the commands take it."""
    return Excerpt(f"{event.app}/{event.id}", "id.txt", "the event's id")


def copy_excerpt(app: App[Any], excerpt: Excerpt | None) -> None:
    if excerpt is None:
        raise InputError(_NOTHING)
    app.copy_to_clipboard(excerpt.encoded.decode())
    app.notify(
        f"Copied {excerpt.what}, {plural(len(excerpt.text), 'character')}. "
        "If your terminal has no clipboard, Y saves to a file."
    )


def save_excerpt(app: App[Any], excerpt: Excerpt | None) -> None:
    from refine_replay_tui.screens.prompt import Prompt

    if excerpt is None:
        raise InputError(_NOTHING)

    def write(typed: str) -> None:
        if not typed.strip():
            raise InputError("type a file name")
        path = Path(os.path.expanduser(typed.strip())).absolute()
        if path.exists():
            raise InputError(f"{path} exists already; choose another name")
        with path.open("xb") as file:
            file.write(excerpt.encoded)
        app.notify(f"Saved {excerpt.what} to {path}")

    app.push_screen(Prompt(f"Save {excerpt.what} as", excerpt.safe_filename, submit=write))


def edit_excerpt(app: App[Any], excerpt: Excerpt | None) -> None:
    """The editor gets a temporary copy: a snapshot's history is never changed."""
    if excerpt is None:
        raise InputError(_NOTHING)
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not named:
        raise InputError("set $VISUAL or $EDITOR to open an editor; Y saves to a file instead")
    failure: Exception | None = None
    with tempfile.TemporaryDirectory(prefix="refine-replay-") as folder:
        path = Path(folder, excerpt.safe_filename)
        path.write_bytes(excerpt.encoded)
        try:
            editor = shlex.split(named)
            at_line = [f"+{excerpt.line}"] if Path(editor[0]).name in _TAKE_A_LINE_NUMBER else []
            with app.suspend():
                try:  # An exception that left this block would leave the app suspended.
                    subprocess.run([*editor, *at_line, str(path)], check=False)
                except OSError as error:
                    failure = error
        except (ValueError, SuspendNotSupported) as error:
            failure = error
    if failure:
        raise InputError(f"cannot run the editor {named}: {failure}")
