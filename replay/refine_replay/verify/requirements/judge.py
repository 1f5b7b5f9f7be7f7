"""Any program as the judge. docs/requirements.md describes the protocol."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import msgspec

from refine_replay.programs import Program, ProgramError
from refine_replay.store import Snapshot
from refine_replay.store.judge_answers import keep_judge_answer, kept_judge_answer
from refine_replay.verify.requirements.listed import MOST, Asked, Requirement, numbered

T = TypeVar("T")

PROTOCOL = 1
_ANSWER = (
    'Answer with JSON only: {"judgements": [{"id", "verdict", "reason", "evidence": [{"field", "quote"}]}]}. '
    "`field` is a file's name in `fields`, and `quote` is a line of its code, copied exactly; not a comment."
)
_PROMPTS = {
    "list": "List what `request` requires of the app, each as one sentence that its source can be checked against. "
    'Answer with JSON only: {"requirements": ["..."]}. The list is empty if it requires nothing.',
    "judge": "Say for each of `requirements` whether the source in `fields` meets it. The verdict is `met`, `unmet` "
    "or `unknown`. One with an `origin` is a rule that an earlier stage could not convert: if the user asked for the "
    f"opposite, its verdict is `overruled`, and `request_quote` has the user's words. {_ANSWER}",
    "cite": f"Your evidence for `requirements` was refused, as `problems` says. Cite it again. {_ANSWER}",
}


class Citation(msgspec.Struct):
    field: str = ""
    quote: str = ""


class Opinion(msgspec.Struct):
    id: str | int
    verdict: Literal["met", "unmet", "unknown", "overruled"] = "unknown"
    reason: str | None = None
    evidence: list[Citation] | None = None
    request_quote: str | None = None


class _Listed(msgspec.Struct):
    requirements: list[str | Requirement]


class _Judged(msgspec.Struct):
    judgements: list[Opinion]


@dataclass(frozen=True)
class Judge:
    """Its answers are kept in `snapshot` under `app`, so it is never asked the same thing twice.

    Its methods raise `ProgramError`.
    """

    program: Program
    snapshot: Snapshot
    app: str

    def requirements_in(self, request: str) -> list[str]:
        listed = numbered(self._ask("list", _Listed, request=request).requirements)
        if len(listed) > MOST:
            raise ProgramError(f"it listed more than {MOST} requirements, which is the limit")
        return [each.text for each in listed if each.text.strip()]

    def opinions(
        self, asked: Asked, source: Mapping[str, str], problems: Sequence[Mapping[str, str]] = ()
    ) -> dict[str, Opinion]:
        """With `problems`, it is asked only to mend its citations."""
        about = {
            "request": asked.request,
            "requirements": msgspec.to_builtins(list(asked.requirements)),
            "fields": source,
        }
        answer = (
            self._ask("cite", _Judged, **about, problems=problems)
            if problems
            else self._ask("judge", _Judged, **about)
        )
        return {str(each.id): each for each in answer.judgements}

    def _ask(self, task: str, shape: type[T], **about: Any) -> T:
        question = {"protocol": PROTOCOL, "task": task, "prompt": _PROMPTS[task], **about}
        key = hashlib.sha256(json.dumps([self.program.name, question], sort_keys=True).encode()).hexdigest()
        said = kept_judge_answer(self.snapshot, self.app, key) or self.program.tell(question)
        try:
            # A model may put its JSON in a fence, or amid prose.
            value = json.JSONDecoder().raw_decode(said, said.index("{"))[0] if isinstance(said, str) else said
            answer = msgspec.convert(value, shape)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            why = error if isinstance(error, msgspec.ValidationError) else f"{said!r:.100} is not JSON"
            raise ProgramError(f"its answer cannot be read: {why}") from None
        keep_judge_answer(self.snapshot, self.app, key, json.dumps(msgspec.to_builtins(answer)))
        return answer
