"""aider's chat history, which tells the model, the request and the attempts behind each commit.

It is Markdown: a person's lines start with `#### `, aider's own with `> `, and both end with two spaces.
All else is the model's.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal, NamedTuple

from refine_replay.model.records import APPLIED, Attempt

START = "# aider chat started at "

_MODEL = re.compile(r"(?:Main model|Models?): (\S+)(?: with |$)")
_COUNT = r"([\d,]{1,15}(?:\.\d{1,3})?)([kM]?)"
_TOKENS = re.compile(
    rf"Tokens: {_COUNT} sent,(?:.*,)? {_COUNT} received|{_COUNT} prompt tokens, {_COUNT} comp"
)
_COMMIT = re.compile(r"Commit ([0-9a-f]{7,64})\b")
_DIRTY = re.compile(r"Committing .* before applying edits|Git repo has uncommitted changes")
_REJECTION = re.compile(r"The LLM did not conform to the edit format|Malformed (?:response|ORIGINAL)")
_REPAIR = re.compile(r"(?:Attempt to fix|Fix) (lint|test) errors")
_FAILED_BLOCKS = re.compile(r"# \d+ SEARCH/REPLACE blocks? failed")
_LAST_OF_ERROR = ("The SEARCH section must exactly match", "Just reply with fixed versions")
_FILE_ADDED = re.compile(
    r"Add (?!URL|command output|.*tokens of command output|http).*to the chat\?.* [ya]\w*$", re.IGNORECASE
)
_LINT_ERRORS = "# Fix any errors below"
# What aider sends in the person's place.
_OWN_PROMPT = re.compile(
    rf"{_LINT_ERRORS}|{_FAILED_BLOCKS.pattern}|UnifiedDiffNo|No filename provided|InvalidEditBlock"
    r"|I added these|I ran this command"
)
_NOTICE = re.compile(
    r"Tokens: |Commit |Applied edit|The LLM did not|Aider v|(?:Main m|M)odels?: |Committing |.*\(Y\)es/\(N\)o"
)
_SCALES = {"": 1, "k": 1000, "M": 1_000_000}
_LONGEST_ERROR = 4000


class _Entry(NamedTuple):
    by: Literal["person", "aider", "model", "start"]
    text: str


class Answered(NamedTuple):
    """What led to a commit. `commit` is its hash as aider abbreviates it."""

    commit: str
    model: str | None
    request: str | None
    attempts: tuple[Attempt, ...]


def answered_commits(history: str) -> list[Answered]:
    chat = _Chat()
    for by, text in _entries(history):
        if by == "start":
            chat = _Chat(chat.found)
        elif by == "person":
            chat.take_request(text)
        elif by == "model":
            chat.take_answer(text)
        else:
            chat.take_notice(text)
    return chat.found


def _entries(history: str) -> Iterator[_Entry]:
    lines = history.split("\n")
    # An editor may have trimmed the two spaces. Only a line's start is then left to go by.
    ending = "  " if re.search(r"^> .*  $", history, re.MULTILINE) else ""
    # Where aider counts tokens, that line ends each answer, so a heading within one is the model's own.
    are_headings_told = ending or "\n> Tokens: " not in history
    answer: list[str] = []
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        entry = None
        if line.startswith(START):
            entry = _Entry("start", "")
        elif _is_request(line, ending) and (are_headings_told or not any(answer)):
            while end < len(lines) and _is_request(lines[end], ending):
                end += 1
            entry = _Entry("person", "\n".join(said[5:].removesuffix("  ") for said in lines[at:end]).strip())
        elif line.startswith("> ") and (line.endswith(ending) or not answer or _NOTICE.match(line, 2)):
            # Only the first line of a long notice is marked, and only its last ends with the spaces.
            while ending and end < len(lines) and not _ends_notice(lines[end - 1], lines[end], end == at + 1):
                end += 1
            if not ending and _FAILED_BLOCKS.match(line, 2):
                rest = takewhile(lambda index: not lines[index].startswith("> "), range(end, len(lines)))
                end = max(
                    (index + 1 for index in rest if lines[index].startswith(_LAST_OF_ERROR)), default=end
                )
            entry = _Entry("aider", "\n".join(lines[at:end])[2:].strip())
        if entry:
            yield from [_Entry("model", text)] if (text := "\n".join(answer).strip()) else []
            yield entry
            answer = []
        else:
            answer.append(line)
        at = end
    if text := "\n".join(answer).strip():
        yield _Entry("model", text)


def _is_request(line: str, ending: str) -> bool:
    return (line.startswith("#### ") or line == "####") and line.endswith(ending)


def _ends_notice(line: str, following: str, is_first: bool) -> bool:
    is_last = line.endswith("  ") and (is_first or (not line[:-2].endswith(" ") and bool(line[:-2])))
    return is_last or following.startswith((START, "> ")) or _is_request(following, "  ")


@dataclass
class _Chat:
    """One run of aider. `attempts` are the answers since the last request or commit."""

    found: list[Answered] = field(default_factory=list)
    model: str | None = None
    request: str | None = None
    attempts: list[Attempt] = field(default_factory=list)
    # Whether the last answer was applied or sent back. One that only talks or plans is no attempt.
    has_outcome: bool = False
    is_answering: bool = False
    is_quoting_error: bool = False
    is_dirty_commit_due: bool = False
    lint_errors: str = ""
    # What aider asks the model to put right in its next answer.
    prompt: str = ""
    is_repair: bool = False

    def take_request(self, text: str) -> None:
        self.is_answering = self.is_dirty_commit_due = False
        errors = self.attempts[-1].errors if self.attempts else ()
        if text.startswith(_LINT_ERRORS):
            self.prompt, self.is_repair = text[:_LONGEST_ERROR], True
        elif not (
            _OWN_PROMPT.match(text) or self.is_repair or (errors and text[:80] in errors[0] and "\n" in text)
        ):
            self.request, self.attempts = None if text == "<blank>" else text, []
            self.prompt = self.lint_errors = ""
        self.is_quoting_error = False

    def take_answer(self, text: str) -> None:
        self.is_quoting_error = False
        if self.is_answering:  # What stood between was the model's own quotation.
            self.attempts[-1] = replace(self.attempts[-1], answer=f"{self.attempts[-1].answer}\n{text}")
            return
        if self.attempts and not self.has_outcome:
            self.attempts.pop()
        is_told = self.prompt and not (self.attempts and self.attempts[-1].errors)
        extra = {"prompted_by": self.prompt} if is_told else {}
        self.attempts.append(Attempt(answer=text, step="repair" if self.is_repair else None, extra=extra))
        self.has_outcome, self.is_answering, self.is_repair, self.prompt = False, True, False, ""

    def take_notice(self, text: str) -> None:
        self.is_answering &= not (
            _NOTICE.match(text) or _REJECTION.match(text) or re.search(r"\? [yn]", text)
        )
        self.is_quoting_error &= not _NOTICE.match(text)
        if model := _MODEL.match(text):
            self.model = model[1]
        elif _DIRTY.match(text):
            self.is_dirty_commit_due = True
        elif commit := _COMMIT.match(text):
            self._take_commit(commit[1])
        elif repair := _REPAIR.match(text):
            self.is_repair = not re.search(r"[?:] n\w*$", text, re.IGNORECASE)
            # What the tests printed is left out, as all tool output is.
            self.prompt = (
                self.lint_errors[:_LONGEST_ERROR].strip() or f"aider asked to fix {repair[1]} errors."
            )
            self.lint_errors = ""
        elif text.startswith(_LINT_ERRORS) or (self.lint_errors and not _NOTICE.match(text)):
            self.lint_errors += f"{text}\n"
        elif self.attempts:
            self._take_outcome(text)

    def _take_outcome(self, text: str) -> None:
        last = self.attempts[-1]
        if (tokens := _TOKENS.match(text)) and last.input_tokens is None:
            parts = [part for part in tokens.groups() if part is not None]
            sent, received = (
                round(float(number.replace(",", "") or 0) * _SCALES[scale])
                for number, scale in (parts[:2], parts[2:])
            )
            last = replace(last, input_tokens=sent, output_tokens=received)
        elif text.startswith("Applied edit"):
            self.has_outcome, self.is_dirty_commit_due = True, False
            if last.errors and not _REJECTION.match(last.errors[0]):
                last = replace(last, errors=(), extra={k: v for k, v in last.extra.items() if k != APPLIED})
        elif _REJECTION.match(text):
            self.has_outcome, self.is_quoting_error, self.is_dirty_commit_due = True, True, False
            last = replace(last, errors=(text,), extra={**last.extra, APPLIED: False})
        elif _FILE_ADDED.match(text) and not self.has_outcome:
            self.has_outcome = True
            asked_again = "aider added the files that the answer named to the chat, and asked again."
            last = replace(last, errors=(asked_again,), extra={**last.extra, APPLIED: False})
        elif self.is_quoting_error and text and not text.startswith(("https://", "Retrying", "litellm.")):
            # An error that repeats the whole answer ends with what is wrong.
            said = f"{last.errors[0]}\n{text[text.rfind('^^^') :] if '^^^' in text else text}"
            last = replace(last, errors=(said[:_LONGEST_ERROR],))
        self.attempts[-1] = last

    def _take_commit(self, commit: str) -> None:
        if self.is_dirty_commit_due:  # The person's own changes, from before the answer.
            self.is_dirty_commit_due = False
        elif self.attempts and self.has_outcome:
            *earlier, last = self.attempts
            if last.errors and _REJECTION.match(
                last.errors[0]
            ):  # Its other edits did apply, and they are this commit.
                self.prompt = last.errors[0]
                extra = {key: value for key, value in last.extra.items() if key != APPLIED}
                last = replace(last, errors=(), extra=extra | {"applied_in_part": self.prompt})
            self.found.append(Answered(commit, self.model, self.request, (*earlier, last)))
            self.attempts = []
