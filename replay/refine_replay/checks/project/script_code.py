"""A lexer that tells a script's code from its comments, strings, templates, regexes and JSX text."""

import re
from typing import Literal, NamedTuple, TypeAlias

from refine_replay.checks.languages import language_of
from refine_replay.checks.project.brackets import unpaired_brackets
from refine_replay.syntax.caching import recent

FaultKind: TypeAlias = Literal["unclosed", "stray", "mismatched", "misplaced-jsx"]


class Fault(NamedTuple):
    """A delimiter without its partner. `opener` is what was open when a `mismatched` closer came."""

    kind: FaultKind
    offset: int
    token: str
    opener: str = ""


class Lexed(NamedTuple):
    """`code` has the text's length and lines. Of a literal it keeps the quotes, of a template the first."""

    code: str
    fault: Fault | None
    comments: tuple[tuple[int, int], ...]


_PLAIN = r"""[^'"`/<(){}\[\]]"""
# Innermost pairs are passed over inside the regex, which halves the turns of the loop.
_CODE_TOKEN = re.compile(rf"(?:{_PLAIN}++|\({_PLAIN}*+\)|\[{_PLAIN}*+\]|\{{{_PLAIN}*+\}})*+(.)", re.S)
_OUTERMOST_TOKEN = re.compile(r""""(?:[^"\\\n]*+")?|'(?:[^'\\\n]*+')?|`|/|<""")
_STRINGS = {quote: re.compile(rf"(?:[^{quote}\\\n]++|\\\r?.)*+{quote}", re.S) for quote in "'\""}
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+", re.S)
_REGEX = re.compile(r"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/")
_WORD_BEFORE_VALUE = re.compile(
    r"(?<![\w$.])(?:return|typeof|case|default|in|of|do|else|void|delete|throw|yield|await)\Z"
)
_TAG_OPENING = re.compile(
    r"(?![\w$]+(?:\s*,|\s+extends\s|\s*=)|[A-Z]>\(|const\s)\s?([^\W\d][\w$.:-]*+|(?=>))"
)
_TAG_TOKEN = re.compile(r"""[^"'{}<>/()]*+("[^"]*+"|'[^']*+'|/\s*>|//[^\n]*+|/\*|.)""", re.S)
_TYPE_ARGUMENTS = re.compile(r"<(?:[^<>]++|<[^<>]*+>)*+>")
_TAG_CLOSING = re.compile(r"/\s*+([\w$.:-]*+)\s*+>")
_JSX_TEXT = re.compile(r"[^<{}]*+")
_SPACES = b" " * 10 + b"\n" + b" " * 245
_OPENER_OF = {")": "(", "]": "[", "}": "{"}


def code_only(field: str, text: str) -> str:
    """The text with comments, the contents of literals, and JSX text turned into spaces."""
    return lex(text, language_of(field) != "typescript").code


def lex(text: str, jsx: bool = True) -> Lexed:
    return _lexed(text, jsx)


@recent(2_000_000)
def _lexed(text: str, jsx: bool) -> Lexed:
    """Most texts have no fault, and pairing their brackets in bulk is several times quicker."""
    lexed = _Lexer(text, jsx, skips_brackets=True).run()
    return _Lexer(text, jsx).run() if lexed.fault or unpaired_brackets(lexed.code) else lexed


def blank_out(text: str, spans: list[tuple[int, int]]) -> str:
    """Turn these spans, given in order, into spaces, and keep their line ends."""
    spaces = text.encode("ascii", "replace").translate(_SPACES).decode() if spans else ""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += text[done:start], spaces[start:end]
        done = end
    parts.append(text[done:])
    return "".join(parts)


class _Lexer:
    """Each mode reads from a position until the innermost open thing changes, and returns where it got to.

    The first fault is kept, and reading goes on, so that the rest of a broken text is still told apart.
    """

    def __init__(self, text: str, jsx: bool, skips_brackets: bool = False) -> None:
        self.skips_brackets = skips_brackets
        self.text = text
        self.jsx = jsx
        self.open: list[tuple[str, int]] = []  # brackets, "`", "<name" inside a tag, "<name>" after it
        self.blanks: list[tuple[int, int]] = []
        self.comments: list[tuple[int, int]] = []
        self.fault: Fault | None = None
        self.code_before_comment = (-1, -1)  # where the last comment ends, and the code before it
        self.no_regex_until = 0

    def run(self) -> Lexed:
        at = self._comment(0, "\n") if self.text.startswith(("#!", "\ufeff#!")) else 0
        while at < len(self.text):
            inner = self.open[-1][0] if self.open else "{"
            if self.skips_brackets and not self.open:
                at = self._outermost_code(at)
            elif inner == "`":
                at = self._template(at)
            elif inner[0] != "<":
                at = self._code(at)
            else:
                at = self._children(at) if inner[-1] == ">" else self._tag(at)
        if self.open:
            self._report("unclosed", self.open[-1][1], self.open[-1][0])
        return Lexed(blank_out(self.text, self.blanks), self.fault, tuple(self.comments))

    def _outermost_code(self, at: int) -> int:
        """Code in no template or element, whose brackets therefore end nothing."""
        note = self.blanks.append
        for found in _OUTERMOST_TOKEN.finditer(self.text, at):
            start, at = found.span()
            if at - start > 1:
                note((start + 1, at - 1))
            elif (token := found[0]) == "/":
                return self._slash(at)
            elif token == "`":
                self.open.append((token, start))
                return at
            elif token != "<":
                return self._string(token, at)
            elif self.jsx and self._expects_value(start) and (tag := _TAG_OPENING.match(self.text, at)):
                return self._open_tag(tag)
        return len(self.text)

    def _report(self, kind: FaultKind, offset: int, token: str, opener: str = "") -> None:
        self.fault = self.fault or Fault(kind, offset, token, opener)

    def _code(self, at: int) -> int:
        text, stack, next_token = self.text, self.open, _CODE_TOKEN.match
        while found := next_token(text, at):
            token, at = found[1], found.end()
            if token in "({[":
                stack.append((token, at - 1))
            elif token in ")}]":
                if not stack:
                    self._report("stray", at - 1, token)
                    continue
                if (opener := stack.pop()[0]) != _OPENER_OF[token]:
                    self._report("mismatched", at - 1, token, opener)
                if stack and stack[-1][0][0] in "`<":
                    return at
            elif token in "'\"":
                at = self._string(token, at)
            elif token == "/":
                at = self._slash(at)
            elif token == "`":
                stack.append((token, at - 1))
                return at
            elif self.jsx and self._expects_value(at - 1) and (tag := _TAG_OPENING.match(text, at)):
                return self._open_tag(tag)
        return len(text)

    def _string(self, quote: str, at: int) -> int:
        if found := _STRINGS[quote].match(self.text, at):
            self.blanks.append((at, found.end() - 1))
            return found.end()
        self._report("unclosed", at - 1, quote)
        end = self._line_end(at)
        self.blanks.append((at, end))
        return end

    def _slash(self, at: int) -> int:
        text = self.text
        if text.startswith(("/", "*"), at):
            return self._comment(at - 1, "\n" if text[at] == "/" else "*/")
        if text[at - 2 : at] == "</" and (tag := _TAG_CLOSING.match(text, at - 1)):
            self._report("stray" if self.jsx else "misplaced-jsx", at - 2, f"</{tag[1]}>")
            return tag.end()
        if not self.jsx and text.startswith(">", at) and not self._expects_value(at - 1):
            self._report("misplaced-jsx", at - 1, "/>")
        if at > self.no_regex_until and self._expects_value(at - 1):
            if found := _REGEX.match(text, at):
                self.blanks.append((at, found.end() - 1))
                return found.end()
            self.no_regex_until = self._line_end(at)  # or a line of slashes is read once for each
        return at

    def _comment(self, start: int, closer: str) -> int:
        if closer == "\n":
            end = self._line_end(start)
        elif (end := self.text.find(closer, start + 2) + 2) == 1:
            self._report("unclosed", start, "/*")
            end = len(self.text)
        self.code_before_comment = (end, self._code_before(start))
        self.blanks.append((start, end))
        self.comments.append((start, end))
        return end

    def _line_end(self, at: int) -> int:
        end = self.text.find("\n", at)
        return len(self.text) if end < 0 else end

    def _code_before(self, at: int) -> int:
        comment_end, code_end = self.code_before_comment
        while at > 0 and at != comment_end and self.text[at - 1].isspace():
            at -= 1
        return code_end if at == comment_end else at

    def _expects_value(self, at: int) -> bool:
        """Whether `/` here starts a regex, and `<` a tag, as opposed to being an operator."""
        end = self._code_before(at)
        tail = self.text[max(end - 2, 0) : end]
        if not tail:
            return True
        if tail in ("++", "--") or (tail[-1] == "!" and (tail[0].isalnum() or tail[0] in ")]")):
            return False
        if tail[-1] in "(,=:[!&|?{};+-*%~^" or tail in ("=>", ".."):
            return True
        return _WORD_BEFORE_VALUE.search(self.text, max(end - 7, 0), end) is not None

    def _template(self, at: int) -> int:
        end = _end_of(_TEMPLATE_TEXT, self.text, at)
        if self.text.startswith("${", end):
            self.blanks.append((at, end + 1))
            self.open.append(("{", end + 1))
            return end + 2
        if self.text.startswith("`", end):
            self.open.pop()
        end = min(end + 1, len(self.text))
        self.blanks.append((at, end))
        return end

    def _open_tag(self, name: re.Match[str]) -> int:
        self.open.append((f"<{name[1]}", name.start() - 1))
        types = _TYPE_ARGUMENTS.match(self.text, name.end())
        return (types or name).end()

    def _tag(self, at: int) -> int:
        while found := _TAG_TOKEN.match(self.text, at):
            token, at = found[1], found.end()
            if token[0] in "'\"" and len(token) > 1:
                self.blanks.append((found.start(1) + 1, at - 1))
            elif token.startswith(("//", "/*")):
                at = self._comment(found.start(1), "\n" if token[1] == "/" else "*/")
            elif token == "{":
                self.open.append((token, at - 1))
                return at
            else:
                tag, start = self.open.pop()
                if token == ">":
                    self.open.append((f"{tag}>", start))
                elif token[-1] != ">":
                    self._report("unclosed", start, tag)
                return at
        return len(self.text)

    def _children(self, at: int) -> int:
        text = self.text
        end = _end_of(_JSX_TEXT, text, at)
        if not text[at:end].isspace():
            self.blanks.append((at, end))
        token, at = text[end : end + 1], end + 1
        if token == "{":
            self.open.append((token, end))
        elif token == "<" and (tag := _TAG_CLOSING.match(text, at)):
            if (opener := self.open.pop()[0]) != f"<{tag[1]}>":
                self._report("mismatched", end, f"</{tag[1]}>", opener)
            return tag.end()
        elif token == "<" and (tag := _TAG_OPENING.match(text, at)):
            return self._open_tag(tag)
        elif token:
            self._report("mismatched", end, token, self.open[-1][0])
        return at


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
