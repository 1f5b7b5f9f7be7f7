"""Write an import of a script or of Python anew: with fewer names, with more, or from another place."""

import posixpath
import re
from collections.abc import Collection

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.languages import family_of

_LIST = lazy_pattern(r"(?s)(?P<head>[^{]*\{|from\s+\S+\s+import\s+\(?)(?P<names>[^})]*)(?P<tail>.*)")
_DEFAULT = lazy_pattern(r"(?<=import)\s+(?!type\b)([\w$]+)\s*,")
_ENTRY = lazy_pattern(r"(?m)(?:#|//).*$|([\w$]+(?:[ \t]+[\w$]+)*)")


def with_only(statement: str, names: Collection[str]) -> str:
    """The statement with just those of its local names."""
    if not (parts := _LIST.fullmatch(statement)):
        return statement
    head, listed, tail = parts.groups()
    if (default := _DEFAULT.search(head)) and default[1] not in names:
        head = _DEFAULT.sub("", head, count=1)
    entries = _entries(listed)
    kept = [entry[0] for entry in entries if _local(entry[0]) in names]
    if not kept and default:
        return f"{head[: default.end() - 1]}{tail[1:]}"
    return head + _relisted(listed, kept) + tail


def with_more(statement: str, earlier: str, names: Collection[str]) -> str | None:
    """With those names of an earlier statement too, each beside its old neighbour. None if they cannot join it."""
    parts, old = _LIST.fullmatch(statement), _LIST.fullmatch(earlier)
    if not (parts and old) or ("import type" in parts["head"]) != ("import type" in old["head"]):
        return None
    had, has = ([entry[0] for entry in _entries(side["names"])] for side in (old, parts))
    if not has or not set(names) <= set(map(_local, had)) or re.search("#|/[/*]", parts["names"]):
        return None
    listed = parts["names"]
    for index, entry in enumerate(had):
        if _local(entry) in names:
            before = next((one for one in reversed(had[:index]) if one in has), None)
            has.insert(place := has.index(before) + 1 if before else 0, entry)
            listed = _with_entry(
                listed, place, entry, _parting(old["names"], max(index, 1) if place else index + 1)
            )
    if has == had and parts["head"] == old["head"] and parts["tail"] == old["tail"]:
        return earlier
    return parts["head"] + listed + parts["tail"]


def destructuring_only(statement: str, names: Collection[str]) -> str | None:
    """A declaration such as `const { a, b: c } = f()` with just those of its local names. None of any other kind."""
    if not (parts := re.fullmatch(r"(?s)(\s*(?:const|let|var) \{)([\w$\s,:]*)(\} = .*)", statement)):
        return None
    kept = [entry.strip() for entry in parts[2].split(",") if entry.rpartition(":")[2].strip() in names]
    return f"{parts[1]} {', '.join(kept)} {parts[3]}"


def with_source(statement: str, source: str, new_source: str) -> str:
    pattern = rf"""(?<=["']){re.escape(source)}(?=["'])|(?<=from ){re.escape(source)}(?= )"""
    return re.sub(pattern, lambda _: new_source, statement, count=1)


def source_for(field: str, target: str) -> str:
    """How one file names another that it imports."""
    path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{field}"))
    stem, suffix = posixpath.splitext(path)
    if family_of(field) == "python":
        is_beside = "/" not in field
        return ("" if is_beside else ".") + stem.removesuffix("/__init__").replace("../", ".").replace(
            "/", "."
        )
    path = stem if suffix in (".ts", ".tsx", ".jsx") else path
    return path if path.startswith("../") else f"./{path}"


def statement_for(field: str, target: str, name: str, *, is_default: bool = False) -> str:
    if family_of(field) == "python":
        return f"from {source_for(field, target)} import {name}"
    return f'import {name if is_default else f"{{ {name} }}"} from "{source_for(field, target)}";'


def export_of(local: str, name: str) -> str:
    if name == "default":
        return f"export default {local};"
    return f"export {{ {local if local == name else f'{local} as {name}'} }};"


def _entries(listed: str) -> list[re.Match[str]]:
    return [found for found in _ENTRY.finditer(listed) if found[1]]


def _local(entry: str) -> str:
    return entry.split()[-1]


def _parting(listed: str, index: int) -> str:
    """What stands before that entry of a list, from the end of the one before."""
    entries = _entries(listed)
    return listed[entries[index - 1].end() : entries[index].start()] if index < len(entries) else ", "


def _with_entry(listed: str, place: int, entry: str, old_parting: str) -> str:
    """The other entries stay as they are written. It is parted as it was, unless the list has another layout now."""
    entries = _entries(listed)
    lead = listed[: entries[0].start()]
    is_alike = ("\n" in old_parting) == ("\n" in lead) and not re.search("#|/[/*]", old_parting)
    parting = old_parting if is_alike else "," + (lead if "\n" in lead else " ")
    at = entries[place - 1].end() if place else entries[0].start()
    return listed[:at] + (parting + entry if place else entry + parting) + listed[at:]


def _relisted(listed: str, names: list[str]) -> str:
    """The names, laid out as the list was."""
    entries = _entries(listed)
    if not entries or names == [entry[0] for entry in entries]:
        return listed
    lead, trail = listed[: entries[0].start()], listed[entries[-1].end() :]
    lead, trail = (re.sub(r"(?:#|//).*", "", part) for part in (lead, trail))
    return lead + ("," + (lead if "\n" in lead else " ")).join(names) + trail
