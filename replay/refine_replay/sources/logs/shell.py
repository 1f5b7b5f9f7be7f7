"""The little that can be told of a shell command without running it."""

import re

from refine_replay.sources.logs.sessions import Call, Command, Step

_WORD = r"""(?:'[^'\n]+'|"[^"$`\n]+"|[^\s'"$`;&|<>*?~(){}]+)"""
_HEREDOC = re.compile(
    rf"(?:mkdir -p {_WORD}\s*(?:&&|;|\n)\s*)?cat\s*(?:>\s*(?P<first>{_WORD})\s*)?"
    rf"<<\s*(['\"])(?P<end>\w+)\2\s*?(?(first)|>\s*(?P<last>{_WORD})) *\n"
)
_SHOWING = re.compile(rf"(?:cat|sed -n ['\"]?1,(?P<last>\d{{1,9}})p['\"]?) (?!-)(?P<path>{_WORD})")
_START = r"(?:^|[\s;&|(])"
_REPLACING = re.compile(rf"{_START}(?:rm|mv|cp|git (?:checkout|restore))\s")
_ALTERING = re.compile(
    rf"{_START}(?:sed|perl) +(?:-\w+ +)*-\w*i|{_START}(?:tee|patch|black|isort|rustfmt)\s|--write|--fix|\sformat\s"
    r"|(?:fmt|imports) (?:-\w )*-w|write_text|writeFile|\.write\("
)
_SWITCHING = re.compile(
    rf"{_START}git (?:checkout(?! -b)|switch(?! -c)|stash|reset|restore|pull|merge|rebase)\s"
)


def steps_of(call_id: str, command: str, folder: str, has_worked: bool) -> list[Step]:
    """A command that starts by writing a file from a quoted here-document counts as a call of Write."""
    if not (has_worked and (start := _HEREDOC.match(command.lstrip()))):
        return [Command(command)]
    text, ended, rest = f"\n{command.lstrip()[start.end() :]}\n".partition(f"\n{start['end']}\n")
    written = {"file_path": (start["first"] or start["last"]).strip("'\""), "content": f"{text}\n"[1:]}
    return [Call(call_id, "Write", written, folder), Command(rest)] if ended else [Command(command)]


def file_shown(command: str, output: str) -> str | None:
    """The path, if the command did nothing but print a whole file."""
    shown = _SHOWING.fullmatch(command.strip())
    if not shown or (shown["last"] and output.count("\n") >= int(shown["last"])):
        return None
    return shown["path"].strip("'\"")


def replaces(command: str, name: str) -> bool:
    """Whether it may have removed the file, or put another in its place."""
    parts = re.split(r"&&|[;|\n]", command) if _names(command, name) else []
    return any(
        _names(part, name) and (_REPLACING.search(part) or _redirects_to(part, name)) for part in parts
    )


def may_change(command: str, name: str) -> bool:
    is_altered = _names(command, name) and _ALTERING.search(command)
    return bool(is_altered or replaces(command, name) or switches_files(command))


def switches_files(command: str) -> bool:
    return "git " in command and bool(_SWITCHING.search(f"{command} "))


def _names(command: str, name: str) -> bool:
    last = name.rpartition("/")[2]
    return last in command and bool(re.search(rf"(?<![\w.`-]){re.escape(last)}(?![\w`])", command))


def _redirects_to(command: str, name: str) -> bool:
    return any(_names(target, name) for target in re.findall(r">\s*(\S+)", command))
