"""The terminal UI: the snapshot, the current rule, the keys that work everywhere, and how it ends."""

import gc
import os
import sys
import threading
from typing import TYPE_CHECKING, Any, ClassVar

from rich.console import Console, RenderableType
from textual import events
from textual.app import App
from textual.message import Message
from textual.screen import Screen

from refine_replay.checks.rules import DEFAULT_RULE, RULES
from refine_replay.errors import InputError
from refine_replay.model.verdicts import RuleName
from refine_replay_tui.exits import Exit
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.themes import DARK, LIGHT
from refine_replay_tui.visible import visible

if TYPE_CHECKING:
    from textual.command import Provider

    from refine_replay.model.entries import Entry
    from refine_replay.store import Snapshot


def _palette() -> "type[Provider]":
    from refine_replay_tui.screens.palette import Palette

    return Palette


class NewData(Message):
    pass


class ReplayApp(App[None], inherit_bindings=False):
    """Opens on the last of `screens`; going back leads through the others.

    With `follow_every`, it looks for new data after each pause of that many seconds.
    """

    TITLE = "refine-replay"
    COMMANDS = {_palette}  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("r", "switch_rule", "Switch the rule between substance and names-size"),
        bind("F", "fleet", "Fleet: is the new model worse, and where should thresholds lie?", "fleet"),
        bind("X", "fixtures", "Fixtures: what is pinned, and does it still hold?", "fixtures"),
        bind("ctrl+t", "toggle_light", "Switch between the dark and the light theme"),
        bind("colon,ctrl+p", "command_palette", "Search all actions"),
        bind("question_mark", "help", "Show every key", "help"),
        bind("ctrl+c", "quit", "Quit", priority=True),
    ]

    def __init__(
        self,
        snapshot: "Snapshot | None",
        *screens: Screen[Any],
        rule: RuleName = DEFAULT_RULE,
        follow_every: float | None = None,
    ) -> None:
        super().__init__()
        self.snapshot = snapshot
        self.synthetic = snapshot is not None and snapshot.synthetic
        self.rule = rule
        self._opening = screens
        self._follow_every, self._stop_following = follow_every, threading.Event()
        self._fault: BaseException | None = None
        # Textual's report of a crash prints local variables, which hold customers' prompts.
        self.error_console = Console(quiet=True)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        # Textual took the asked name before ours were registered, and only a change makes it look again.
        self.theme = DARK.name
        if (asked := os.environ.get("TEXTUAL_THEME")) in self.available_themes:
            self.theme = asked

    def on_mount(self) -> None:
        if self.snapshot:
            self._notice_outside, self.snapshot.notice = self.snapshot.notice, self.notify
        for screen in self._opening:
            self.push_screen(screen)
        if self._follow_every and self.snapshot and not self.snapshot.read_only:
            from refine_replay.store.following import follow

            def changed() -> None:
                self.post_message(NewData())

            def failed(why: str) -> None:
                self.notify(f"A source cannot be read: {why}", severity="warning")

            arguments = (self.snapshot.path, self._follow_every, self._stop_following, changed, failed)
            threading.Thread(target=follow, args=arguments, daemon=True).start()

    def on_new_data(self) -> None:
        if self.snapshot:
            self.snapshot.return_to_the_file()
        if isinstance(self.screen, BaseScreen):
            self.screen.data_changed()

    def on_unmount(self) -> None:
        self._stop_following.set()
        if self.snapshot:
            self.snapshot.notice = self._notice_outside

    def is_first(self, screen: Screen[Any]) -> bool:
        return self.screen_stack[1] is screen

    def open_once(self, kind: type[BaseScreen]) -> None:
        """Go back to the screen of this kind if one is open, else open one."""
        if any(isinstance(screen, kind) for screen in self.screen_stack):
            while not isinstance(self.screen, kind):
                self.pop_screen()
        else:
            self.push_screen(kind())

    def open_graft(self, event: "Entry") -> None:
        """Diff leads to a graft, and a graft to its diff, so neither screen may be the one to open the other."""
        from refine_replay_tui.screens.graft import GraftScreen

        if self.snapshot:
            self.push_screen(GraftScreen.of(self.snapshot, event))

    def action_fleet(self) -> None:
        from refine_replay_tui.screens.fleet import FleetScreen

        self.open_once(FleetScreen)

    def action_fixtures(self) -> None:
        from refine_replay_tui.screens.fixtures import FixturesScreen

        self.open_once(FixturesScreen)

    def action_help(self) -> None:
        from refine_replay_tui.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen))

    def action_switch_rule(self) -> None:
        self.rule = RULES[(RULES.index(self.rule) + 1) % len(RULES)]
        if isinstance(self.screen, BaseScreen):
            self.screen.follow_rule()

    def action_toggle_light(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "fleet" or self.snapshot is not None

    def notify(self, message: str, *, title: str = "", **options: Any) -> None:
        """Every notice is plain text, whoever sends it."""
        options["markup"] = False
        super().notify(visible(message, multiline=True), title=visible(title), **options)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste):
            event.text = "\n".join(visible(line) for line in event.text.splitlines())
        # Every key's action runs here, and Textual would end the app on any exception.
        try:
            await super().on_event(event)
        except InputError as error:
            self.notify(str(error), severity="error")

    # Textual has no hook for a crash, but calls one of these two while it handles the exception.
    def bell(self) -> None:
        self._fault = self._fault or sys.exception()
        super().bell()

    def panic(self, *renderables: RenderableType) -> None:
        self._fault = self._fault or sys.exception()
        super().panic(*renderables)

    def run_to_the_end(self, **options: Any) -> None:
        """Raises what crashed the app, once the terminal is back to normal."""
        self.run(**options)
        if self.return_code:
            raise self._fault or RuntimeError("the screens stopped unexpectedly")


def run_app(snapshot: "Snapshot | None", *screens: Screen[Any], rule: RuleName = DEFAULT_RULE) -> Exit:
    """Run the UI until it is closed, and give the exit status."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the screens need a terminal; in a script, use scan, history, replay or diff")
    # A busy worker keeps the interpreter for this long each time that a key press asks for it.
    sys.setswitchinterval(0.0005)
    app = ReplayApp(snapshot, *screens, rule=rule, follow_every=2)
    gc.freeze()  # Else each full collection walks all that was imported, and holds up a key press.
    app.run_to_the_end()
    return Exit.FINE
