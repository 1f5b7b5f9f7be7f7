"""Drive screens through Pilot, read what they show, and take pictures of them."""

import subprocess
import time
from collections import deque
from contextlib import asynccontextmanager
from pathlib import Path

from refine_replay_tui.app import ReplayApp

PATIENCE = 180
HOSTILE = "rows[i] [/b] \x1b[31mred\x1b]0;title\x07"
HOSTILE_SHOWN = "rows[i] [/b] ␛[31mred␛]0;title␇"


@asynccontextmanager
async def running(*screens, snapshot=None, size=(80, 24), **options):
    """Yields a pilot, once the screen has its data."""
    async with ReplayApp(snapshot, *screens, **options).run_test(size=size, notifications=True) as pilot:
        await settle(pilot)
        yield pilot


async def settle(pilot):
    """Wait until no job is left, those that other jobs start included. A crash is raised at once."""
    busy = deque([True], maxlen=3)
    await until(pilot, lambda: busy.append(_is_busy(pilot.app)) or not any(busy))


async def until(pilot, condition):
    deadline = time.monotonic() + PATIENCE
    while True:
        await pilot.pause(0.005)
        if pilot.app._exception:
            raise pilot.app._exception
        if condition():
            return
        assert time.monotonic() < deadline, f"still waiting, with this on the screen:\n{shown(pilot)}"


def _is_busy(app):
    """Told from the app's state and never from the clock, since the machine may be loaded."""
    if not app.is_running or app._exit:
        return False
    screen = app.screen
    is_unpainted = screen._callbacks or screen._layout_required or screen._scroll_required
    has_mail = any(node.message_queue_size for node in (app, *screen.walk_children(with_self=True)))
    return bool(getattr(screen, "is_working", False) or is_unpainted or has_mail)


async def press(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)


def shown(pilot):
    """The screen as text. Nothing on it may be able to steer a terminal."""
    lines = [strip.text for strip in pilot.app.screen._compositor.render_strips()]
    assert not any(control in line for line in lines for control in "\x1b\x07\x9b\r\n")
    return "\n".join(lines)


def screenshot(pilot, path):
    """Write an SVG or, through rsvg-convert, a PNG."""
    svg = pilot.app.export_screenshot()
    if Path(path).suffix == ".svg":
        Path(path).write_text(svg, encoding="utf-8")
    else:
        svg = svg.replace("Fira Code", "DejaVu Sans Mono").replace("<svg ", '<svg xml:space="preserve" ', 1)
        subprocess.run(["rsvg-convert", "-o", str(path)], input=svg.encode(), check=True)
