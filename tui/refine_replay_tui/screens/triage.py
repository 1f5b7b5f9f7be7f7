"""Triage: what is on fire?"""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult

from refine_replay.errors import InputError
from refine_replay.incidents.recovery import version_before
from refine_replay.model.filters import Filter
from refine_replay.model.incidents import Incident
from refine_replay.model.verdicts import Finding
from refine_replay.store import code_of, entry, queue
from refine_replay.store.incidents import flags_on, incident, incident_with
from refine_replay.store.origins import partly_read, sole_repository
from refine_replay.store.timeline import live_version
from refine_replay.wording import ago, plural, when
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.app_actions import ask_for_fixture, ask_for_mark, ask_for_report
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.queue import NO_MATCH, QueueScreen
from refine_replay_tui.signs import Part, plain
from refine_replay_tui.text.incidents import (
    STATE_MEANINGS,
    first_line,
    fleet_answer,
    lost_in,
    standing_word,
    state_of,
    trouble_of,
    unjudged_words,
)
from refine_replay_tui.widgets.live_faults import LiveFaults
from refine_replay_tui.widgets.rows import Column, Row

_REPLACED = "the incidents have been found anew; the list is being reloaded"


class TriageScreen(QueueScreen):
    TITLE = "Triage"
    HELP = (
        "An incident is a run of damage or failed refines in one app. Apps that are still damaged and customers "
        "who are stuck come first, the largest loss at the top. Incidents that no longer matter are left out "
        "until you search or press the . key."
    )
    AUTO_FOCUS = "RowList"
    COLUMNS = (
        Column("State", 11),
        Column("App", 12, grow=1),
        Column("Lost", 4, right=True),
        Column("Events", 6, right=True, needs=140),
        Column("Began", 10, needs=100),
        Column("Model", 12, needs=150),
        Column("What is wrong", 30, grow=8),
    )
    DEFAULT_CSS = """
    TriageScreen {
        #details { height: 10; }
        &.-tall #details { height: 14; }
    }
    """
    FOOTER_FIRST = ("open", "search", "apps", "fleet", "put back", "mark", "recover", "report")
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("a", "apps", "List all apps", "apps"),
        bind("m", "mark", "Mark the incident confirmed, intended or resolved, with a note", "mark"),
        bind("P", "graft", "Graft: put back what the edit behind the incident lost", "put back"),
        bind(
            "R", "recover", "Recover the app's last good version, and list every app that needs it", "recover"
        ),
        bind("w", "report", "Write the app's incident report", "report"),
        bind("d", "diff", "Show what the event behind the incident changed", "diff"),
        bind("f", "fixture", "Pin the incident's worst refine as a regression fixture", "fixture"),
        bind(
            "full_stop", "settled", "List the settled incidents too, or only the open ones again", "settled"
        ),
        bind("D", "disagreements", "List the refines on which the two rules disagree", "rules disagree"),
    ]

    _shown: Incident | None = None
    _shows_settled = False
    _checked_version: int | None = None

    def body(self) -> ComposeResult:
        yield LiveFaults()
        yield from super().body()

    def _check_newest_version(self) -> None:
        """Of a snapshot that is one repository. It waits for a review, unless that has a whole history to read."""
        snapshot, panel = self.snapshot, self.query_one(LiveFaults)
        app = sole_repository(snapshot)
        newest = live_version(snapshot, app) if app else None
        if newest is None or newest.key == self._checked_version:
            return
        panel.show_checking()
        if self.unreviewed and not partly_read(snapshot):
            return
        self._checked_version = newest.key

        def job() -> list[Finding]:
            from refine_replay.incidents.standing.today import live_faults

            return live_faults(code_of(snapshot, newest.key) or {})

        self.work("faults", job, panel.show_faults)

    def key_now(self) -> int | None:
        """A review makes new keys. An incident that was just marked is done with, so the cursor leaves it."""
        found = self._shown and incident_with(self.snapshot, self._shown.first_event, self.rule)
        return found.key if found and self._shown and found.mark == self._shown.mark else None

    def load(self) -> None:
        snapshot, rule, wanted = self.snapshot, self.rule, self.wanted
        is_new_search = bool(wanted.words) and wanted != self._listed_for

        only_open = not (self._shows_settled or wanted)

        def job() -> tuple[Sequence[int], queue.Totals, bool]:
            keys = queue.incident_keys(snapshot, rule, wanted, only_open=only_open)
            only_apps = is_new_search and not keys and bool(queue.app_keys(snapshot, rule, wanted))
            return keys, queue.totals(snapshot, rule), only_apps

        self.work("list", job, lambda found: self._loaded(*found))

    def _loaded(self, keys: Sequence[int], totals: queue.Totals, only_apps: bool) -> None:
        if only_apps:  # The search found apps, but none with an incident.
            self.action_apps()
            self.wanted = Filter()
            return
        self._check_newest_version()
        worst = incident(self.snapshot, keys[0]) if keys and not self.wanted else None
        answer = fleet_answer(totals, worst)
        self.answer(*answer)
        self.list_keys(
            keys,
            "incident" if self._shows_settled or self.wanted else "open incident",
            self._why_empty(totals),
        )
        if not (self.unreviewed or totals.damaged):
            snapshot, rule = self.snapshot, self.rule
            self.work(
                "unjudged",
                lambda: queue.verdict_counts(snapshot, rule),
                lambda counts: self.answer(*answer, (unjudged_words(counts), "unsure")),
            )

    def _why_empty(self, totals: queue.Totals) -> str:
        if not totals.apps:
            return "Add a history with: refine-replay import DB SOURCE"
        if self.unreviewed:
            return "Incidents appear here once the refines are judged.\nMeanwhile, a lists the apps."
        if self.wanted:
            return NO_MATCH
        settled = (
            f"The . key lists {plural(totals.settled, 'settled incident')}."
            if totals.settled
            else "No incidents."
        )
        return f"{settled} a lists all apps, r tries the other rule, and i imports again."

    def row_of(self, key: int) -> Row:
        found = incident(self.snapshot, key)
        if found is None:
            return [("…", "muted")] * len(self.COLUMNS)
        summary = f"[{found.mark}] {trouble_of(found)}" if found.mark else trouble_of(found)
        return [
            state_of(found),
            (found.app, "strong" if found.is_open else "plain"),
            lost_in(found),
            f"{found.events:,}",
            (f"{found.first_at:%Y-%m-%d}", "muted"),
            (found.model or "", "muted"),
            (summary, "plain" if found.is_open else "muted"),
        ]

    def details_of(self, key: int) -> tuple[str, list[list[Part]]]:
        found = incident(self.snapshot, key)
        if found is None:
            self.reload()
            return "", [[_REPLACED]]
        self._shown = found
        cause, before = (
            entry(self.snapshot, found.cause_event),
            version_before(self.snapshot, found.first_event),
        )
        flag = next(flag for flag in flags_on(self.snapshot, cause.key, self.rule) if flag.kind == found.kind)
        lines: list[list[Part]] = []
        if found.today:
            lines.append([("Today  ", "muted"), standing_word(found.standing), f": {found.today}"])
        if cause.request:
            lines.append([("Asked  ", "muted"), first_line(cause.request)])
        if flag.preview:
            place, *code = flag.preview.split("\n")
            is_loss = flag.standing != "breaks"
            lines.append([("Lost   " if is_loss else "Fault  ", "muted"), place])
            lines += [
                [(f"     {'-' if is_loss else ' '} {line}", "bad" if is_loss else "plain")] for line in code
            ]
        made = f"{cause.short_id}{f' on {cause.model}' if cause.model else ''}, {ago(cause.at)}"
        lines.append(
            [
                ("Edit   ", "muted"),
                made,
                "" if flag.kind == "broken" and flag.preview else f": {flag.summary}",
            ]
        )
        span = when(found.first_at) + (f" to {when(found.last_at)}" if found.events > 1 else "")
        since = f" · the version before: {before.short_id}" if before else ""
        lines.append([(f"{plural(found.events, 'event')}, {span}{since}", "muted")])
        if found.mark:
            lines.insert(0, [(f"Marked {found.mark}", "accent"), f": {found.note}" if found.note else ""])
        return f"{found.app}: {STATE_MEANINGS[found.state]}", lines

    @property
    def _incident(self) -> Incident:
        found = incident(self.snapshot, self.selected)
        if found is None:
            self.reload()
            raise InputError(_REPLACED)
        return found

    def excerpt(self) -> Excerpt | None:
        title, lines = self.details_of(self.selected)
        return Excerpt("\n".join([title, *(plain(*line) for line in lines)]), "incident.txt", "the incident")

    def on_row_list_chosen(self) -> None:
        from refine_replay_tui.screens.history import HistoryScreen

        self.app.push_screen(
            HistoryScreen(self._incident.app, at=self._incident.worst_event, words=self.wanted.words)
        )

    def action_settled(self) -> None:
        self._shows_settled = not self._shows_settled
        self.load()

    def action_apps(self) -> None:
        from refine_replay_tui.screens.apps import AppsScreen

        self.app.push_screen(AppsScreen(self.wanted))

    def action_disagreements(self) -> None:
        from refine_replay_tui.screens.disagreements import DisagreementsScreen

        self.app.push_screen(DisagreementsScreen(self.wanted.including(state="", verdict="")))

    def action_diff(self) -> None:
        from refine_replay_tui.screens.diff import DiffScreen

        self.app.push_screen(DiffScreen.of(self.snapshot, entry(self.snapshot, self._incident.cause_event)))

    def action_graft(self) -> None:
        self.shell.open_graft(entry(self.snapshot, self._incident.cause_event))

    def action_fixture(self) -> None:
        ask_for_fixture(self, entry(self.snapshot, self._incident.worst_event))

    def action_mark(self) -> None:
        ask_for_mark(self, self._incident, self.reload)

    def action_recover(self) -> None:
        from refine_replay_tui.screens.recovery import RecoveryScreen

        self.app.push_screen(RecoveryScreen(self._incident.app, self._incident))

    def action_report(self) -> None:
        ask_for_report(self, self._incident.app)
