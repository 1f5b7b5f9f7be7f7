"""Write down what happens to one synthetic app, as a builder's table would have it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from refine_replay.demo.code import Code, answer
from refine_replay.model.fields import CORE_FIELDS, SENTINEL, Fields
from refine_replay.model.records import Attempt, Event, PolicyName
from refine_replay.settings import Settings

OLDER_MODEL, OLD_MODEL, NEW_MODEL = "older-model", "old-model", "new-model"
NO_ALERT = "js: alert() is not allowed; show the message in the page"

_PROMPT_TOKENS = 32_350
_CHARACTERS_A_TOKEN = 3.3


@dataclass(frozen=True, slots=True)
class Version:
    id: str
    code: Code
    others: Fields

    @property
    def fields(self) -> dict[str, Any]:
        return {"html": self.code.html, "css": self.code.css, "js": self.code.js, **self.others}


def attempt(base: Code, code: Code, *errors: str) -> Attempt:
    """The answer that turns `base` into `code`, with token counts that fit their sizes."""
    output = {
        name: SENTINEL if getattr(code, name) == getattr(base, name) else getattr(code, name)
        for name in CORE_FIELDS
    }
    read = len(base.html) + len(base.css) + len(base.js)
    written = sum(len(text) for text in output.values())
    return Attempt(
        output,
        errors,
        input_tokens=_PROMPT_TOKENS + round(read / _CHARACTERS_A_TOKEN),
        output_tokens=1_000 + round(1.3 * written / _CHARACTERS_A_TOKEN),
    )


def with_alert(code: Code) -> Code:
    """The same app, breaking the builder's rule against `alert()`."""
    return code.adding_script('rowActions.push({ label: "Details", run: (entry) => alert(entry.email) });\n')


def specification(noun: str) -> Fields:
    """The fields that the code editor does not show."""
    return {
        "backend_requirements": {"storage": [f"{noun}s"], "notifications": ["email"]},
        "design_spec": {"layout": "one column", "tone": "friendly"},
        "technical_summary": f"A form and a list of {noun}s. Features add rules, filters and views.",
    }


def about(customer: int) -> dict[str, Any]:
    """The keys that a builder's table has beyond those of the history format."""
    return {"customer_id": f"cus_{customer}", "synthetic": True}


class Recorder:
    """Each method records one event and returns it. `now` is the version that users see."""

    def __init__(
        self, app: str, customer: int, model: str = OLD_MODEL, policy: PolicyName = "legacy"
    ) -> None:
        self.app = app
        self.model = model
        self.policy = policy
        self.extra = about(customer)
        self.count = 0
        self.now: Version

    def generate(self, at: datetime, request: str, code: Code, others: Fields | None = None) -> Event:
        self.now = Version(self.next_id(), code, others or {})
        return self._event(at, kind="generate", fields=self.now.fields, model=self.model, request=request)

    def refine(
        self,
        at: datetime,
        request: str,
        code: Code,
        attempts: Sequence[Attempt] = (),
        written: Fields | None = None,
    ) -> Event:
        """Publish `code`, and any other fields `written`. Without `attempts`, the first one was accepted."""
        *rejected, last = attempts or [attempt(self.now.code, code)]
        if written:
            last = replace(last, output={**last.output, **written})
        fields = self._publish(code, {**self.now.others, **(written or {})})
        return self._refine(at, request, (*rejected, last), fields=fields)

    def fail(self, at: datetime, request: str, attempts: Sequence[Attempt]) -> Event:
        self.next_id()
        return self._refine(at, request, tuple(attempts), status="failed")

    def chat(self, at: datetime, request: str) -> Event:
        self.next_id()
        return self._event(at, kind="chat", model=self.model, request=request)

    def restore(self, at: datetime, version: Version) -> Event:
        self.next_id()
        self.now = version
        return self._event(at, kind="restore", restores=version.id)

    def save(self, at: datetime, code: Code) -> Event:
        """A save from the faulty editor: it keeps only the fields that it shows, and appends its glue."""
        glue = f"{Settings.glue_start}\n{answer('glue', code.noun)}\n{Settings.glue_end}\n"
        fields = self._publish(replace(code, html=code.html + glue), {})
        return self._event(at, kind="save", fields=fields)

    def next_id(self) -> str:
        self.count += 1
        return f"r{self.count}"

    def _publish(self, code: Code, others: Fields) -> dict[str, Any]:
        before = self.now.fields
        self.now = Version(self.next_id(), code, others)
        return {name: SENTINEL if before.get(name) == new else new for name, new in self.now.fields.items()}

    def _refine(self, at: datetime, request: str, attempts: tuple[Attempt, ...], **outcome: Any) -> Event:
        scope = tuple(name for name, value in attempts[0].output.items() if value != SENTINEL)
        return self._event(
            at,
            model=self.model,
            request=request,
            scope=scope,
            policy=self.policy,
            attempts=attempts,
            **outcome,
        )

    def _event(self, at: datetime, **values: Any) -> Event:
        return Event(self.app, f"r{self.count}", at, extra=self.extra, **values)
