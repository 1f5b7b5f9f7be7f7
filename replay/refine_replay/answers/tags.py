"""Edits in the tags of bolt, Dyad, Lovable and Cline. These are not XML: a file's text stands in them raw."""

import re
from collections.abc import Iterator

from refine_replay.answers.edits import Delete, Edit, Move, UnusableError, Write
from refine_replay.answers.search_replace import blocks_for

START = re.compile(
    r"<(?P<tag>boltAction|(?:dyad|lov)-(?:write|edit|search-replace|line-replace|rename|copy|delete)"
    r'|write_to_file|replace_in_file)(?P<attributes>(?:\s+[\w-]+="[^"]*")*)\s*(?P<empty>/?)>'
)
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')


def tag_edits(answer: str) -> Iterator[Edit]:
    at = 0
    while start := START.search(answer, at):
        tag, body, at = start["tag"], "", start.end()
        attributes = {name.lower(): value for name, value in _ATTRIBUTE.findall(start["attributes"])}
        if not (attributes or answer[at : at + 100].lstrip().startswith("<")):
            continue  # Prose that mentions the tag.
        if not (start["empty"] or tag.endswith(("rename", "copy", "delete"))):
            if (end := answer.find(f"</{tag}>", at)) < 0:
                raise UnusableError(f"stops inside a <{tag}> tag")
            body, at = answer[at:end], end
        try:
            if tag == "boltAction":
                yield from _bolt(attributes, body)
            else:
                yield _cline(tag, body) if "_" in tag else _dyad(tag, attributes, body)
        except KeyError as lacking:
            raise UnusableError(f"has a <{tag}> tag with no {lacking.args[0]}") from None


def without_fence(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(lines[lines[0].startswith("```") : len(lines) - lines[-1].startswith("```")])


def _bolt(attributes: dict[str, str], body: str) -> Iterator[Write]:
    if attributes.get("type") == "file":
        path, text = attributes["filepath"].removeprefix("/home/project/"), body.strip()
        if not path.endswith(".md"):
            text = without_fence(text).replace("&lt;", "<").replace("&gt;", ">")
        yield Write(path, f"{text}\n")


def _dyad(tag: str, attributes: dict[str, str], body: str) -> Edit:
    def attribute(name: str, as_lovable_has_it: str) -> str:
        return attributes.get(as_lovable_has_it) or attributes[name]

    match action := tag.partition("-")[2]:
        case "rename" | "copy":
            paths = attribute("from", "original_file_path"), attribute("to", "new_file_path")
            return Move(*paths, is_copy=action == "copy")
        case "delete":
            return Delete(attribute("path", "file_path"))
        case "write":
            return Write(attribute("path", "file_path"), without_fence(body.strip()))
        case "search-replace":
            return blocks_for(attribute("path", "file_path"), body)
    raise UnusableError(f"has a <{tag}> tag, which only its own builder can apply")


def _cline(tag: str, body: str) -> Edit:
    def inner(name: str, *, is_code: bool) -> str:
        _, opened, rest = body.partition(f"<{name}>")
        text, closed, _ = (rest.rpartition if is_code else rest.partition)(f"</{name}>")
        if not (opened and closed):
            raise KeyError(f"<{name}>")
        return text

    path = inner("path", is_code=False).strip()
    if tag == "replace_in_file":
        return blocks_for(path, inner("diff", is_code=True))
    # Cline trims the text, and its editor ends the file with a newline.
    return Write(path, without_fence(inner("content", is_code=True).strip()) + "\n")
