"""The form that turns a refine into a fixture."""

import os
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from textual import on
from textual.app import App, ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Checkbox, Input, Static

from refine_replay.errors import InputError
from refine_replay.fixtures.drafts import DEFAULT_CORPUS, Curator, Draft
from refine_replay.fixtures.records import CLASSES, FixtureClass
from refine_replay.fixtures.review import near_duplicates
from refine_replay.model.records import Anchor, Event
from refine_replay.wording import plural, short_id, size
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.dialog import Dialog
from refine_replay_tui.signs import Part
from refine_replay_tui.visible import visible
from refine_replay_tui.widgets.plain_text import PlainText
from refine_replay_tui.widgets.rows import Column, RowList
from refine_replay_tui.widgets.text import text

# The corpus that was last written to or opened, which the form and the Fixtures screen both start from.
last_corpus: WeakKeyDictionary[App[Any], Path] = WeakKeyDictionary()

_WORKING = text(("… judging and redacting", "unsure"))
_KINDS = tuple(CLASSES)
_REDACTION = {False: "no: the customer's words are replaced", True: "YES: the customer's words are written"}


class FixtureForm(Dialog[Path]):
    """Dismissed with the folder that it wrote."""

    CSS_PATH = "fixture_form.tcss"
    AUTO_FOCUS = "#reason"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter", "write", "Write the fixture", priority=True),
        bind("down", "class(1)", "Next class"),
        bind("up", "class(-1)", "Previous class"),
    ]

    def __init__(self, event: Event, anchor: Anchor | None) -> None:
        super().__init__()
        self._subject = f"{event.app}/{short_id(event.id)}"
        self._curator = Curator(event, anchor)
        self._kinds = RowList(Column(width=11), Column(grow=1), id="classes")
        self._reason = Input(
            placeholder="why this fixture exists (never redacted)", id="reason", compact=True
        )
        self._folder = Input(id="folder", compact=True, select_on_focus=False)
        self._original = Checkbox(_REDACTION[False], id="original", compact=True)
        self._status = Static(_WORKING, id="status")
        self._files = RowList(Column(grow=1), Column(width=4, right=True), id="files")
        self._preview = PlainText(id="preview")
        self._kind: FixtureClass | None = None
        self._drafted: tuple[Draft, Path] | None = None
        self._paths: list[str] = []
        self._write_when_ready = False

    def compose(self) -> ComposeResult:
        self._folder.value = visible(str(last_corpus.get(self.app, DEFAULT_CORPUS)))
        self._kinds.can_focus = False
        with Vertical(classes="box") as box:
            box.border_title = text(f"New fixture from {self._subject}")
            box.border_subtitle = "↑↓ class · tab next · space toggles · enter writes · esc cancels"
            fields = {"Class": self._kinds, "Reason": self._reason, "Corpus": self._folder}
            for label, field in {**fields, "Original": self._original}.items():
                yield Horizontal(Static(label, classes="label"), field, classes="field")
            yield self._status
            yield Horizontal(self._files, self._preview, id="written")

    def on_mount(self) -> None:
        self._kinds.show(len(_KINDS), lambda i: [(_KINDS[i], "strong"), (CLASSES[_KINDS[i]], "muted")])

    def action_class(self, step: int) -> None:
        self._kinds.action_move(step)
        self._choose(_KINDS[self._kinds.cursor])

    @on(RowList.Highlighted, "#classes")
    def _clicked_class(self) -> None:
        if self._kind or self._kinds.cursor:
            self._choose(_KINDS[self._kinds.cursor])

    def _choose(self, kind: FixtureClass) -> None:
        if kind != self._kind:
            self._kind = kind
            self._redraft()

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _redraft(self) -> None:
        chosen, reason, original = self._kind, self._reason.value, self._original.value
        typed = self._folder.value.strip()
        self._original.BUTTON_INNER = "X" if original else " "  # Textual tells them apart by colour alone.
        self._original.label = _REDACTION[original]
        if self._drafted and (
            self._drafted[0].fixture.kind,
            self._drafted[0].fixture.case.origin.redacted,
        ) != (
            chosen,
            not original,
        ):
            self._status.update(_WORKING)
        self._drafted = None

        def draft() -> tuple[Draft, Path, list[Path]]:
            if not typed:
                raise InputError("name the folder that holds your fixtures")
            corpus = Path(os.path.expanduser(typed))
            made = self._curator.draft(chosen or self._curator.likely_class(), reason, redacted=not original)
            return made, made.folder_in(corpus), near_duplicates(made.fixture.case, corpus)

        self.work("draft", draft, lambda drafted: self._show(*drafted), self._refuse)

    def _show(self, draft: Draft, folder: Path, twins: list[Path]) -> None:
        self._drafted, self._kind, self._paths = (draft, folder), draft.fixture.kind, list(draft.files)
        self._kinds.move_to(_KINDS.index(self._kind))
        warning: list[Part] = [(f"! Near duplicate of {twins[0].name}. ", "warn")] if twins else []
        heading = f"Enter writes {plural(len(draft.files), 'file')} to {folder}. "
        self._status.update(text((heading, "strong"), *warning, (" ".join(draft.notes), "muted")))
        paths = self._paths
        self._files.show(len(paths), lambda i: [paths[i], (size(len(draft.files[paths[i]])), "muted")])
        if self._write_when_ready:
            self.action_write()

    def _refuse(self, error: Exception) -> None:
        self._write_when_ready = False
        self._status.update(text((f"✗ {error}", "bad")))
        if not self._drafted:
            self._files.show(0, lambda _: ())
            self._preview.show("")

    @on(RowList.Highlighted, "#files")
    def _show_file(self) -> None:
        if self._drafted:
            content = self._drafted[0].files[self._paths[self._files.cursor]]
            self._preview.show(content.decode("utf-8", "replace"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # An input passes Enter on itself, after the letters that were typed before it.
        return action != "write" or not isinstance(self.focused, Input)

    @on(Input.Submitted)
    def action_write(self) -> None:
        self._write_when_ready = self.is_working
        if not self._drafted:
            return
        draft, folder = self._drafted
        try:
            draft.write(folder)
        except (InputError, OSError) as error:
            self._refuse(error)
            return
        self._drafted = None
        last_corpus[self.app] = folder.parent
        self.notify(f"Wrote {folder}. Run it with pytest, or press X.")
        self.dismiss(folder)
