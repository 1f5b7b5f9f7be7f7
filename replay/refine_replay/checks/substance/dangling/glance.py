"""Regexes that pick out the names worth a closer look. They clear a name; they never convict one."""

import re
from functools import cache, lru_cache
from pathlib import Path

NOT_CALLS = frozenset(
    [
        "async",
        "await",
        "case",
        "catch",
        "class",
        "constructor",
        "default",
        "delete",
        "do",
        "else",
        "export",
        "extends",
        "for",
        "function",
        "if",
        "import",
        "in",
        "instanceof",
        "new",
        "of",
        "return",
        "super",
        "switch",
        "this",
        "throw",
        "typeof",
        "void",
        "while",
        "with",
        "yield",
    ]
)

_LITERAL = re.compile(
    r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    r"""|"(?<!\\")(?:[^"\\\n]++|\\.)*+"|'(?<!\\')(?:[^'\\\n]++|\\.)*+'"""
)
# Read backwards, a call starts with "(", which the regex engine finds far faster than any name.
_CALL_REVERSED = re.compile(r"\((?:>[\w\[\] ,|]{1,80}<)?([\w$]++)(?![.#\\-])")
_METHOD_CALL_REVERSED = re.compile(r"\([\w$]++\.([\w$]++)(?![.#\\-])")
_COMPONENT = re.compile(r"<(?<![\w$]<)([A-Z][\w$]*+)")
_DECLARED = r"[\s*]++(?:([\w$]++)|[{\[]([^;=]{0,600}+))"
_BINDING = re.compile(
    rf"(?:function|class|const|let|var|enum|window\.(?=([\w$]++)\s*+=[^=])|import(?=\s([\w$\s,{{}}*]{{0,4000}}+)))"
    rf"(?:{_DECLARED})?"
)
_PARAMETERS_REVERSED = re.compile(
    r">=\s*+(?:\)([^()]{0,600}+)\(|([\w$]++))|\{\s*+\)([^()]{0,600}+)\((?!\s*+(?:fi|elihw|rof|hctiws)\b)"
)
_WHOLE_FUNCTION = re.compile(r"(?m)^([ \t]*+)([^\n(]*+)\([^\n]*+(?<=[)>] \{)\n(?:\1[ \t][^\n]*+\n|\n)*+\1\}")
_LIST_ENTRIES = re.compile(r"\n[ \t]++([\w$][\w$ ,]*+)(?:(?::|= )[\w$ \[\]]{1,40}+,)?(?=\r?\n)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*+")
_DECLARING = ("function ", "const ", "let ", "var ", "class ", "def ")


@lru_cache(maxsize=4)
def without_literals(text: str) -> str:
    """Roughly: templates stay, and so does a quote with no partner on its line."""
    return _LITERAL.sub(" ", text)


def words_in(code: str) -> set[str]:
    return set(_WORD.findall(code))


def called_in(code: str, with_receivers: bool) -> set[str]:
    """Functions and components; `with_receivers` also the `api` of `api.load()`."""
    backwards = code[::-1]
    names = set(_CALL_REVERSED.findall(backwards))
    if with_receivers:
        names.update(_METHOD_CALL_REVERSED.findall(backwards))
    called = {name[::-1] for name in names if not name[-1].isdigit()}.union(_COMPONENT.findall(code))
    return called - NOT_CALLS


def bound_in(code: str) -> set[str]:
    """Declarations, imports and parameters, and now and then a word that stands among them."""
    groups = [*_BINDING.findall(code)]
    parameters = " ".join(["".join(found) for found in _PARAMETERS_REVERSED.findall(code[::-1])])
    return words_in(" ".join(["".join(found) for found in groups]) + " " + parameters[::-1]) - NOT_CALLS


def bound_for_others_in(code: str) -> set[str]:
    """What these lines may provide to lines around them: not the locals of a function that is whole here."""
    code = _WHOLE_FUNCTION.sub(r"\1\2", code)
    return bound_in(code) | words_in(" ".join(_LIST_ENTRIES.findall(f"\n{code}")))


def bound_in_file(field: str, text: str) -> frozenset[str]:
    return frozenset(bound_in(without_literals(text)))


def declares(text: str, name: str) -> bool:
    """Whether a declaration keyword stands right before the name, outside a comment or a string."""
    at = text.find(f" {name}")
    for _ in range(50):
        if at < 0:
            return False
        end = at + len(name) + 1
        if text.endswith(_DECLARING, 0, at + 1) and not re.match(r"[\w$]", text[end : end + 1]):
            line = text[max(at - 200, 0) : at].rpartition("\n")[2]
            in_comment = text.rfind("/*", 0, at) > text.rfind("*/", 0, at)
            if not in_comment and not any(sign in line for sign in ("//", "#", '"', "'")):
                return True
        at = text.find(f" {name}", end)
    return False


@cache
def known_globals() -> frozenset[str]:
    lines = Path(__file__).with_name("globals.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).split())
