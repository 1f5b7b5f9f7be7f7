"""The imports and exports of JavaScript and TypeScript, and of the scripts in a page."""

import re
from collections import Counter
from collections.abc import Iterator
from sys import intern

from refine_replay.checks.languages import language_of
from refine_replay.checks.project.modules import Import, ImportKind, Module
from refine_replay.checks.project.script_code import lex
from refine_replay.checks.project.view import LineCounter

_KEYWORD = re.compile(r"(?:import|export|require)(?![\w$])")
_SOURCE = r"""(?P<source>"[^"\n]*+"|'[^'\n]*+')"""
_LIST = r"\{(?P<list>[\w$,\s]*+)\}"
_IMPORT = re.compile(
    r"\s*+(?:(?P<type>type\s++(?!from\s*['\"]|,))?(?:(?P<default>[\w$]++)\s*+,?\s*+)?"
    rf"(?:{_LIST}|(?P<all>\*)\s*+as\s++(?P<whole>[\w$]++))?\s*+from\s*+)?{_SOURCE}"
)
_CALL = re.compile(rf"\s*+\(\s*+{_SOURCE}\s*+[,)]")
_EXPORT_LIST = re.compile(
    rf"\s*+(?P<type>type\s*+)?(?:{_LIST}|(?P<all>\*)(?:\s*+as\s++(?P<as>[\w$]++))?)(?:\s*+from\s*+{_SOURCE})?"
)
_EXPORT_DECLARATION = re.compile(
    r"\s++(?:(default)\b|(?:(?:declare|abstract|async)\s++)*+"
    r"(?:(?:function[\s*]|(?:class|interface|type|(?:const\s++)?enum|namespace|module|import)\s)[\s*]*+([\w$]++)"
    r"|(const|let|var)\b))"
)
_DECLARATOR_TOKEN = re.compile(r"[(\[{]|[)\]}]|,\s*+(?=([\w$]++)\s*+[=:,;])|;|\n(?=[a-z])")
_DECLARED = re.compile(r"\s*+(?:([\w$]++)|[{\[]([^;]{0,2000}?)[}\]]\s*+[=:])")
_COMMON_JS = re.compile(r"exports(?<![\w$]exports)\s*+(?:\.([\w$]++)|(=\s*+\{)|[=\[,)])")
_REQUIRED_AS = re.compile(r"const\s++(?:([\w$]++)|\{([\w$\s,:]*+)\})\s*+=\s*+\Z")
_TRY_BLOCK = re.compile(r"\b(?:try|if\s*\([^{};]*\)|else)\s*\{?[^{}]*(?:\{[^{}]*\}[^{}]*)?\Z")


def read_script(field: str, text: str) -> Module:
    lexed = lex(text, language_of(field) != "typescript")
    module = _Reader(text, lexed.code).read()
    # After a fault, what is code and what is text is only a guess.
    return module._replace(exports=None) if lexed.fault else module


def read_page_scripts(field: str, text: str) -> Module:
    from refine_replay.checks.project.pages import ATTRIBUTES, markup_only, read_page, scripts_only

    lines = LineCounter(text)
    tags = [
        Import(source, lines.at(part.tag_start), kind="tag")
        for part in read_page(text)
        if part.is_script and (source := part.attribute("src"))
    ]
    links = re.finditer(rf"<link\s{ATTRIBUTES}>", markup_only(text) if "stylesheet" in text else "")
    sheets = [
        Import(address[1], lines.at(link.start()), kind="style")
        for link in links
        if "stylesheet" in link[0] and (address := re.search(r"""href=["']([^"']++)""", link[0]))
    ]
    inline = read_script(field, scripts_only(text))
    return Module((*tags, *inline.imports), uses=(*sheets, *inline.uses))


class _Reader:
    def __init__(self, text: str, code: str) -> None:
        self.text = text
        self.code = code
        self.lines = LineCounter(text)
        self.imports: list[Import] = []
        self.forwards: list[Import] = []
        self.exports: set[str] = set()
        self.is_module = False
        self.is_listable = True
        self.uses: list[Import] = []
        self.whole_modules: dict[str, str] = {}

    def read(self) -> Module:
        code = self.code
        keywords = [
            found
            for found in _KEYWORD.finditer(code)
            if not (before := code[found.start() - 1 : found.start()]).isalnum()
            and before not in ("_", "$", ".")
        ]
        for keyword, following in zip(keywords, [*keywords[1:], None], strict=False):
            if keyword[0] == "export":
                self._export(keyword.end(), following.start() if following else len(code))
            elif call := _CALL.match(code, keyword.end()):
                guarded = _TRY_BLOCK.search(code, max(keyword.start() - 200, 0), keyword.start())
                self._add(call, (), "optional" if guarded and keyword[0] == "require" else "dynamic")
                if keyword[0] == "require" and not guarded:
                    self._require(keyword.start(), call.end())
            elif keyword[0] == "import" and (found := _IMPORT.match(code, keyword.end())):
                self._import(found, ["default"] * bool(found["default"]))
                if found["whole"] and not found["type"]:
                    self.whole_modules[found["whole"]] = self.imports[-1].source
        self._common_js_exports()
        self._member_calls()
        # Code with no sign of any module system exports nothing, unless a fence makes it all a template.
        is_listable = self.is_listable and (
            self.is_module or not re.search(r"`\s`|\bdefine\(|\bdeclare\s", code)
        )
        exports = frozenset(map(intern, self.exports)) if is_listable else None
        return Module(tuple(self.imports), exports, tuple(self.forwards), tuple(self.uses))

    def _require(self, start: int, end: int) -> None:
        required = self.imports[-1]
        is_whole = not self.code[end : end + 40].lstrip().startswith((".", "(", "["))
        if is_whole and (bound := _REQUIRED_AS.search(self.code, max(start - 400, 0), start)):
            if bound[1]:
                self.whole_modules[bound[1]] = required.source
            else:
                names = tuple(re.findall(r"(?:^|,)\s*+([\w$]++)", bound[2]))
                self.uses.append(required._replace(names=names, kind="member"))

    def _member_calls(self) -> None:
        own = {
            name: source
            for name, source in self.whole_modules.items()
            if source.startswith((".", "@/", "~/"))
        }
        first: dict[tuple[str, str], int] = {}
        mentions: Counter[str] = Counter()
        for found in re.finditer(r"(?<![\w$./])([\w$]++)(?:\.([\w$]++)(\()?)?", self.code if own else ""):
            if found[1] in own:
                mentions[found[1]] += not found[2]
                if found[3]:
                    first.setdefault((found[1], found[2]), self.lines.at(found.start()))
        # Any other mention than the import's may give the name another meaning.
        self.uses += [
            Import(own[name], line, (member,), "member")
            for (name, member), line in first.items()
            if mentions[name] == 1
        ]

    def _common_js_exports(self) -> None:
        """Of `module.exports = {...}`, every word."""
        done = 0
        for found in _COMMON_JS.finditer(self.code):
            self.exports.add("default")
            if found[1]:
                self.exports.add(found[1])
            elif found[2] and found.start() >= done:
                depth, done = 0, len(self.code)
                for brace in re.compile("[{}]").finditer(self.code, found.start()):
                    depth += 1 if brace[0] == "{" else -1
                    if not depth:
                        done = brace.start()
                        break
                self.exports.update(re.findall(r"[\w$]+", self.text[found.end() : done]))
                self.is_listable &= not re.search(r"\.\.\.|\]\s*+:", self.code[found.end() : done])
            else:
                self.is_listable = False

    def _import(self, found: re.Match[str], names: list[str]) -> None:
        self.is_module = True
        entries = list(_entries(found["list"]))
        values = [*names, *(name for name, _, is_type in entries if not is_type), *["*"] * bool(found["all"])]
        types = [name for name, _, is_type in entries if is_type]
        if values or not types:
            self._add(found, tuple(values), "type" if found["type"] else "static")
        if types:
            self._add(found, tuple(types), "type")

    def _add(self, found: re.Match[str], names: tuple[str, ...], kind: ImportKind) -> None:
        source = self.text[found.start("source") + 1 : found.end("source") - 1]
        line = self.lines.at(found.start())
        self.imports.append(Import(intern(source), line, tuple(map(intern, names)), kind))

    def _export(self, at: int, limit: int) -> None:
        if found := _EXPORT_LIST.match(self.code, at):
            self.exports.update(alias for _, alias, _ in _entries(found["list"]))
            if found["source"]:
                self._import(found, [])
                if found["as"]:
                    self.exports.add(found["as"])
                elif found["all"]:
                    self.forwards.append(self.imports[-1])
        elif found := _EXPORT_DECLARATION.match(self.code, at):
            self.exports.update(self._variables(found.end(), limit) if found[3] else [found[1] or found[2]])
        elif self.code[at : at + 20].lstrip().startswith((":", "?", "(", ",")):  # a property of that name
            return
        else:
            self.is_listable = False
        self.is_module = True

    def _variables(self, at: int, limit: int) -> Iterator[str]:
        """The names of `export const a = 1, b = 2`; of a pattern, every word."""
        if first := _DECLARED.match(self.code, at):
            yield from [first[1]] if first[1] else re.findall(r"[\w$]+", first[2])
        depth = 0
        for token in _DECLARATOR_TOKEN.finditer(self.code, at, limit):
            sign = token[0][0]
            depth += (sign in "([{") - (sign in ")]}")
            if depth <= 0 and token[1]:
                yield token[1]
            elif depth <= 0 and sign in ";\n":
                return


def _entries(listed: str | None) -> Iterator[tuple[str, str, bool]]:
    """The name, the alias, and whether it is a type, for each entry of `{a, b as c, type D}`."""
    for entry in (listed or "").split(","):
        if words := entry.split():
            is_type = words[0] == "type" and len(words) in (2, 4)
            yield words[is_type], words[-1], is_type
