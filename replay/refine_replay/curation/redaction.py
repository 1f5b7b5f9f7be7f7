"""Replace the customer's words throughout a case, and keep its lengths and structure."""

import random
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from refine_replay.curation.pseudonyms import Pseudonyms, folded
from refine_replay.curation.records import Case
from refine_replay.curation.vocabulary import AFFIXES, kept_spans, kept_words
from refine_replay.history.fields import SENTINEL, Fields, omitted, omitted_because
from refine_replay.history.records import Attempt

_HEX = "[0-9a-fA-F]"
_RUN = r"[A-Za-z0-9_$\x80-\U0010ffff]++"
_TOKEN = re.compile(
    rf"{re.escape(SENTINEL)}|\\x{_HEX}{{2}}|\\u{_HEX}{{4}}|\\U{_HEX}{{8}}|\\u\{{{_HEX}{{2,6}}\}}"
    rf"|\\[\\bfnrtvdswBDSW]|{_RUN}"
)
_PROSE_TOKEN = re.compile(_RUN)
_PIECE = re.compile(r"[^_$]+")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NUMERAL = re.compile(r"(0[xX])([0-9a-fA-F]+)|(0[bBoO][0-7]+)|([0-9]+)([eE][0-9]{1,3}|[A-Za-z]+)?")
_COLOUR = re.compile(rf"#({_HEX}{{3,8}})\b")


def redact(case: Case, rng: random.Random | None = None) -> Case:
    """Unknown keys of events and attempts are dropped, since nothing judges them."""
    outputs = [case.output, *(attempt.output for attempt in case.attempts)]
    errors = [error for attempt in case.attempts for error in attempt.errors]
    origin = case.origin
    prose = [case.request, origin.app, origin.id, origin.anchor, *errors]
    words = _Words(set(_texts([case.parent, outputs, case.scope, prose])), rng or random.Random())
    return Case(
        words.fields(case.parent),
        None if case.output is None else words.fields(case.output),
        tuple(words.attempt(attempt) for attempt in case.attempts),
        words.prose(case.request),
        tuple(map(words.code, case.scope)),
        replace(
            origin,
            app=words.prose(origin.app),
            id=words.prose(origin.id),
            anchor=words.prose(origin.anchor),
            redacted=True,
        ),
    )


class _Words:
    """One word has one stand-in wherever it stands, so imports, ids and routes still meet."""

    def __init__(self, texts: set[str], rng: random.Random) -> None:
        runs = {run for text in texts for run in _PROSE_TOKEN.findall(text)}
        pieces = {piece for run in runs for word, _ in _split(run) for piece in _PIECE.findall(word)}
        private = {folded(part) for piece in pieces for part in (piece, *_PART.findall(piece))}
        self._kept = kept_words()
        self._colours = {colour.lower() for text in texts for colour in _COLOUR.findall(text)}
        self._pseudonyms = Pseudonyms(self._kept | AFFIXES, private, rng)
        self._rng = rng
        self._tokens: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def fields(self, fields: Fields) -> dict[str, Any]:
        return {self.code(name): self._value(value) for name, value in fields.items()}

    def attempt(self, attempt: Attempt) -> Attempt:
        errors = tuple(map(self.prose, attempt.errors))
        step = "repair" if attempt.is_repair else None
        return replace(attempt, output=self._value(attempt.output), errors=errors, step=step, extra={})

    def prose(self, text: str) -> str:
        """No check reads a request, an error or an id, so not even a keyword is kept in them."""
        return _PROSE_TOKEN.sub(lambda run: self._run(run[0], keeping=False), text)

    def code(self, text: str) -> str:
        if text not in self._texts:
            parts, done = [], 0
            for start, end in kept_spans(text):
                parts += [_TOKEN.sub(self._token, text[done:start]), text[start:end]]
                done = end
            self._texts[text] = "".join([*parts, _TOKEN.sub(self._token, text[done:])])
        return self._texts[text]

    def _value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.code(value)
        if why := omitted_because(value):
            return omitted(self.code(why), self.prose(str(value.get("id", ""))))
        if isinstance(value, Mapping):
            return self.fields(value)
        if isinstance(value, list | tuple):
            return [self._value(item) for item in value]
        if isinstance(value, int | float) and not isinstance(value, bool):
            digits, e, exponent = repr(value).partition("e")
            return type(value)(re.sub(r"\d+", lambda number: self.code(number[0]), digits) + e + exponent)
        return value

    def _token(self, found: re.Match[str]) -> str:
        token = found[0]
        if token not in self._tokens:
            if token == SENTINEL:
                self._tokens[token] = token
            else:
                self._tokens[token] = (
                    self._escape(token) if token[0] == "\\" else self._run(token, keeping=True)
                )
        return self._tokens[token]

    def _escape(self, escape: str) -> str:
        """A word can be spelt in escapes. Each becomes that of some Latin letter."""
        digits = escape[2:].strip("{}")
        if not digits or (int(digits, 16) < 0x80 and not chr(int(digits, 16)).isalnum()):
            return escape
        letter = self._rng.choice([code for code in range(0xE0, 0xF7) if code != int(digits, 16)])
        return escape.replace(digits, f"{letter:0{len(digits)}x}")

    def _run(self, run: str, *, keeping: bool) -> str:
        return "".join(self._word(word, keeping) if is_word else word for word, is_word in _split(run))

    def _word(self, word: str, keeping: bool) -> str:
        if keeping and folded(word) in self._kept:
            return word
        return _PIECE.sub(lambda piece: self._piece(piece[0], keeping), word)

    def _piece(self, piece: str, keeping: bool) -> str:
        of = self._pseudonyms.of
        if piece.lower() in self._colours:
            return of(piece, hexadecimal=True)
        if keeping and (numeral := _NUMERAL.fullmatch(piece)):
            prefix, hex_digits, bits, digits, suffix = numeral.groups()
            if prefix:
                return prefix + of(f"0{hex_digits}", hexadecimal=True)[1:]
            if bits:
                return bits[:2] + "".join(self._rng.choices("01", k=len(bits) - 2))
            if suffix and (suffix.lower() in self._kept or suffix[-1].isdigit()):
                return self._word(digits, keeping) + suffix
        parts = _PART.findall(piece)
        # A key or a hash is replaced whole: letter by letter, it could be worked out again.
        if not piece.isascii() or sum(len(part) == 1 or part.isdigit() for part in parts) > 1:
            return of(piece)
        return "".join(part if keeping and part.lower() in AFFIXES else of(part) for part in parts)


def _split(run: str) -> Iterable[tuple[str, bool]]:
    """The words of a run, and the signs between them. Python's `\\w` would cut a word at each accent."""
    if run.isascii():
        return [(run, True)]
    groups = groupby(run, lambda letter: letter.isascii() or unicodedata.category(letter)[0] in "LMN")
    return [("".join(letters), is_word) for is_word, letters in groups]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)
