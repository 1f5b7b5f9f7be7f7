"""Recovery: how does this customer get the lost code back, and who else is waiting?"""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult

from refine_replay.errors import InputError
from refine_replay.incidents.copies import refuse_to_overwrite, write_copy
from refine_replay.incidents.graft.plans import Offer, offer_for
from refine_replay.incidents.recovery import Recovery, find_recovery, version_before
from refine_replay.incidents.review import is_reviewed
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import Incident
from refine_replay.store import queue
from refine_replay.store.timeline import live_version
from refine_replay.wording import plural, size
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.app_actions import ask_for_report, free_name, typed_path
from refine_replay_tui.screens.prompt import Prompt
from refine_replay_tui.screens.reviewing import ReviewingScreen
from refine_replay_tui.signs import Part
from refine_replay_tui.text.grafts import recovery_offers
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text


class RecoveryScreen(ReviewingScreen):
    TITLE = "Recover"
    HELP = (
        "A graft puts the lost code back into the newest version, and keeps all later work. A restore goes back "
        "to the last good version: the newest in the live lineage that comes before all damage still standing. "
        "Writing it out changes nothing in the snapshot, and never overwrites a file."
    )
    AUTO_FOCUS = "RowList"
    DEFAULT_CSS = """
    RecoveryScreen {
        Reader { height: 3fr; padding: 0 0 0 1; }
        RowList { height: 2fr; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("P", "graft", "Graft: put back what the open damage lost, and keep later work", "put back"),
        bind("enter", "write", "Write the version to restore out to a folder", "write out", priority=True),
        bind(
            "B",
            "other_offer",
            "Offer the version just before the incident, or the last good one again",
            "before",
        ),
        bind("d", "diff", "Compare this version with the app's newest", "diff"),
        bind("w", "report", "Write the app's incident report", "report"),
    ]

    def __init__(self, app: str, incident: Incident | None = None) -> None:
        super().__init__()
        self._first, self._incident = app, incident
        self._waiting: list[queue.DamagedApp] = []
        self._recovery: Recovery | None = None
        self._offer: Offer | None = None
        self._just_before = False
        self.reasons = Reader(classes="panel", how_to_scroll="tab, ↓ for more")
        self.table = RowList(
            Column("App", 20, grow=1),
            Column("Lost", 5, right=True),
            Column("Damaged since", 13),
            classes="panel",
        )

    def body(self) -> ComposeResult:
        yield self.reasons
        yield self.table

    def on_mount(self) -> None:
        self.review(self._load)

    def rule_changed(self) -> None:
        self._incident = None
        self.review(self._load)

    def _load(self) -> None:
        snapshot, rule = self.snapshot, self.rule

        def job() -> list[queue.DamagedApp] | None:
            return queue.damaged_apps(snapshot, rule) if is_reviewed(snapshot, self._first, rule) else None

        self._recovery = None
        self.work("apps", job, self._loaded)

    def _loaded(self, damaged: list[queue.DamagedApp] | None) -> None:
        if damaged is None:
            self.show_progress()
            return
        self.can_answer, so_far = True, " so far" if self.unreviewed else ""
        self.table.border_title = text(f"Still to recover: {plural(len(damaged), 'app')}{so_far}")
        names = [app.name for app in damaged]
        self._waiting = (
            damaged if self._first in names else [queue.DamagedApp(self._first, 0, None, None), *damaged]
        )
        self.table.show(
            len(self._waiting), self._row, cursor=names.index(self._first) if self._first in names else 0
        )

    def _row(self, index: int) -> Row:
        app = self._waiting[index]
        return [app.name, size(app.lost) if app.lost else "", (app.since or "not waiting")[:11].rstrip("T")]

    def on_row_list_highlighted(self) -> None:
        self._just_before = False
        self._find()

    def on_row_list_chosen(self) -> None:
        self.action_write()

    def _find(self) -> None:
        snapshot, rule, just_before = self.snapshot, self.rule, self._just_before
        app = self._waiting[self.table.cursor]
        incident = self._incident if self._incident and app.name == self._first else None
        self._recovery, self._offer, self._is_graft_awaited = None, None, False

        def job() -> tuple[Recovery, Entry | None]:
            first_event = incident.first_event if incident else app.first_event
            before = version_before(snapshot, first_event) if first_event else None
            if not (just_before and before):
                return find_recovery(snapshot, app.name, rule), before
            recovery = find_recovery(snapshot, app.name, rule, chosen=before)
            return replace(recovery, why="The incident's first event was built on it."), before

        def found(recovery: Recovery, before: Entry | None) -> None:
            """The restore is known at once. A graft takes longer, and joins it."""
            self._show(recovery, before, None)
            if recovery.damage and not (just_before and before):
                self.answer(
                    ("… trying a graft, which would keep later work. The restore is below.", "unsure")
                )
                self.work(
                    "recovery", lambda: offer_for(snapshot, recovery), partial(offered, recovery, before)
                )

        def offered(recovery: Recovery, before: Entry | None, offer: Offer | None) -> None:
            self._show(recovery, before, offer)
            if self._is_graft_awaited and offer:
                self.action_graft()

        self.work("recovery", job, lambda pair: found(*pair))

    def _show(self, recovery: Recovery, before: Entry | None, offer: Offer | None) -> None:
        self._recovery, self._offer = recovery, offer
        instead: list[Part] = []
        if before and before != recovery.version:
            instead = [
                ("B", "accent"),
                f" offers {before.short_id} instead, the version just before the incident.",
            ]
        answer, *lines = recovery_offers(
            recovery, offer, [("P", "accent"), " shows it piece by piece."], instead
        )
        self.answer(*answer)
        self.locate(recovery.app)
        title = "Ways back" if offer else "Last good version"
        self.reasons.border_title = "Just before the incident" if self._just_before and before else title
        self.reasons.show(text(*line) for line in lines)

    @property
    def _version(self) -> Entry:
        if self._recovery is None or self._recovery.version is None:
            raise InputError(
                "there is no version to offer" if self._recovery else "the version is still being found"
            )
        return self._recovery.version

    def action_graft(self) -> None:
        from refine_replay_tui.screens.graft import GraftScreen

        if self._just_before:
            raise InputError("a graft is offered beside the last good version; B goes back to that")
        self._is_graft_awaited = self._offer is None and self.is_working
        if self._is_graft_awaited:
            return
        if self._offer is None:
            raise InputError("no open damage lost code")
        self.app.push_screen(GraftScreen(self._offer.plan))

    def action_other_offer(self) -> None:
        if self._waiting:
            self._just_before = not self._just_before
            self._find()

    def action_write(self) -> None:
        snapshot, version = self.snapshot, self._version

        def write(typed: str | None) -> None:
            if typed is not None:
                folder = typed_path(typed)
                self.work(
                    "write",
                    lambda: write_copy(snapshot, version, folder),
                    lambda said: self.notify("\n".join(said)),
                )

        folder = free_name(f"{version.app}-{version.short_id}")
        asks = f"Write {version.short_id} to the folder"
        self.app.push_screen(
            Prompt(asks, folder, submit=lambda typed: refuse_to_overwrite(typed_path(typed))), write
        )

    def action_diff(self) -> None:
        from refine_replay_tui.screens.diff import DiffScreen

        version = self._version
        newest = live_version(self.snapshot, version.app) or version
        self.app.push_screen(DiffScreen.of(self.snapshot, version, newest))

    def action_report(self) -> None:
        ask_for_report(self, self._waiting[self.table.cursor].name if self._waiting else self._first)
