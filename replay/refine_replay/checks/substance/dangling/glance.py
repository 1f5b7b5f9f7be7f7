"""Regexes that pick out the names worth a closer look. They clear a name; they never convict one."""

import os
import re
from functools import cache

from refine_replay.syntax.caching import recent

FEW_NAMES = 24
_NOT_CALLS = """
async await case catch class constructor default delete do else export extends for function if import in
instanceof new of return super switch this throw typeof void while with yield
"""
NOT_CALLS = frozenset(_NOT_CALLS.split())
_LIBRARY_GLOBALS = """
$ Chart L Stripe THREE axios bootstrap d3 dataLayer dayjs fbq ga gtag jQuery lucide marked moment tailwind
"""
LIBRARY_GLOBALS = frozenset(_LIBRARY_GLOBALS.split())
_COMMON_METHODS = """
addEventListener append appendChild apply at bind call catch closest concat contains createElement
endsWith entries every filter finally find findIndex flatMap forEach getAttribute getElementById getItem
hasOwnProperty includes indexOf join keys localeCompare log map max min now padStart parse preventDefault push
querySelector querySelectorAll reduce replace replaceAll round setAttribute setItem setState slice some splice
split startsWith stringify then toFixed toISOString toLocaleString toLowerCase toString toUpperCase trim
valueOf values
"""
COMMON_METHODS = frozenset(_COMMON_METHODS.split())

HANDLER = re.compile(
    r"""(?:on(?<=\son)[a-zA-Z]{3,20}+\s*+=\s*+|href=(?=\\?["']javascript:))"""
    r"""(?:\\?"([^"\n]{0,400}+)"|\\?'([^'\n]{0,400}+)')"""
)
_LITERAL = re.compile(
    r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    r"""|"(?<!\\")(?:[^"\\\n]++|\\.)*+"|'(?<!\\')(?:[^'\\\n]++|\\.)*+'"""
)
# Read backwards, a call starts with "(", which the regex engine finds far faster than any name.
_CALL_REVERSED = re.compile(r"\((?:>[\w\[\] ,|]{1,80}<| (?=[\w$]++[ \t]*+(?:\n|\Z)))?([\w$]++)(?![.#\\-])")
_METHOD_CALL_REVERSED = re.compile(r"\((?:dnib\.)?([\w$]++)\.([\w$]++)(?![.#\\-])")
_CALLBACK = re.compile(
    r"(?:Listener\([ \t]*+,|Timeout\(|Interval\(|Frame\(|\.on[a-z]{3,20}+ =|on[A-Z]\w{2,30}+=\{)"
    r" ?([A-Za-z_$][\w$]*+)[,;)}\n]"
)
_METHOD = re.compile(
    r"\n[ \t]++(?:(?:static|async|private|public|protected) ){0,3}+([\w$]++)"
    r"(?:\([^\n]{0,300}?(?:\)(?::[^\n{]{1,80}+)? ?\{|\r?\n(?<=\(\n))|(?::| =) (?:async\b|function\b|\(|[\w$]++ =>))"
)
_COMPONENT = re.compile(r"<(?<![\w$]<)([A-Z][\w$]*+)")
_DECLARED = r"[\s*]++(?:([\w$]++)|[{\[]([^;=]{0,600}+))"
_BINDING = re.compile(
    rf"(?:function|class|const|let|var|enum|window\.(?=([\w$]++)\s*+=[^=])|import\s([\w$\s,{{}}*]{{0,4000}}+))"
    rf"(?:{_DECLARED})?"
)
_PARAMETERS_REVERSED = re.compile(
    r">=\s*+(?:\)([^()]{0,600}+)\(|([\w$]++))|\{\s*+\)([^()]{0,600}+)\((?!\s*+(?:fi|elihw|rof|hctiws)\b)"
)
_WHOLE_FUNCTION = re.compile(r"(?m)^([ \t]*+)([^\n(]*+)\([^\n]*+(?<=[)>] \{)\n(?:\1[ \t][^\n]*+\n|\n)*+\1\}")
_LIST_ENTRIES = re.compile(r"\n[ \t]++([\w$][\w$ ,]*+)(?:(?::|= )[\w$ \[\]]{1,40}+,)?(?=\r?\n)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*+")
_MADE = re.compile(r" = (?:\{\s*+\n|new (?!(?:Date|Map|Set|URL\w*|FormData|Blob|Image|Audio|Intl|RegExp)\b))")
_DECLARING = ("function ", "const ", "let ", "var ", "class ", "def ")


@recent(200_000)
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
        names.update(receiver for _, receiver in _METHOD_CALL_REVERSED.findall(backwards))
    called = {name[::-1] for name in names if not name[-1].isdigit()}
    return called.union(_COMPONENT.findall(code), _CALLBACK.findall(code)) - NOT_CALLS


def methods_in(code: str) -> set[str]:
    """What these lines may define in a class or an object."""
    return set(_METHOD.findall(f"\n{code}")) - NOT_CALLS


def own_methods_called_in(code: str, *texts: str) -> set[str]:
    """The methods that are called on `this`, or on what `code` or `texts` may have made."""
    calls = {(name[::-1], on[::-1]) for name, on in _METHOD_CALL_REVERSED.findall(code[::-1])}
    calls = {(name, on) for name, on in calls if name not in COMMON_METHODS and on not in known_globals()}
    made = {"this"}
    if receivers := {on for _, on in calls if on != "this" and not on[0].isupper()}:
        is_local = len(receivers) <= FEW_NAMES and all(f"const {on} = " in code for on in receivers)
        for text in texts if texts and not is_local else [code]:
            ends = [found.start() for found in _MADE.finditer(text)]
            made.update(
                _WORD.findall(" ".join([text[max(end - 40, 0) : end].rpartition(" ")[2] for end in ends]))
            )
    return {name for name, on in calls if on in made or on[0].isupper()}


def has_method(text: str, name: str) -> bool:
    at = -1
    for _ in range(50):
        if (at := text.find(f" {name}(", at + 1)) < 0:
            break
        if (found := _METHOD.match(text, text.rfind("\n", max(at - 80, 0), at + 1))) and found[1] == name:
            return True
    return False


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
    # Not pathlib, which `check` would import for this alone.
    with open(os.path.join(os.path.dirname(__file__), "globals.txt"), encoding="utf-8") as lines:
        return LIBRARY_GLOBALS.union(" ".join(line for line in lines if not line.startswith("#")).split())
