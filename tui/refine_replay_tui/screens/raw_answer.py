"""What did the model write, word for word?"""

from textual.app import ComposeResult

from refine_replay.model.records import Event
from refine_replay.wording import plural
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.text.story.replay import whereabouts
from refine_replay_tui.text.story.told import Told
from refine_replay_tui.widgets.reader import Reader


class RawAnswerScreen(BaseScreen):
    TITLE = "Raw answer"
    AUTO_FOCUS = "Reader"
    DEFAULT_CSS = "RawAnswerScreen Reader { height: 1fr; padding-left: 1; }"

    def __init__(self, event: Event, decoding: Told) -> None:
        super().__init__()
        self._event, self._number, self._text = event, decoding.attempt, decoding.answer or ""

    def body(self) -> ComposeResult:
        yield Reader(classes="panel")

    def on_mount(self) -> None:
        lines = self._text.split("\n")
        self.answer(f"The model wrote {plural(len(lines), 'line')} in attempt {self._number}.")
        self.locate(*whereabouts(self._event))
        self.query_one(Reader).show([line] for line in lines)

    def excerpt(self) -> Excerpt:
        return Excerpt(self._text, f"answer-{self._number}.txt", "the raw answer")
