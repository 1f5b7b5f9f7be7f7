"""Write a version to a folder, whole enough to run."""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.model.fields import CORE_FIELDS, Fields, changed_fields, text_of
from refine_replay.sources.folders import RawFile, write_version
from refine_replay.sources.git_trees import tree_files
from refine_replay.store import Snapshot, version_of
from refine_replay.store.overwriting import refuse_own_file
from refine_replay.store.repositories import repository_of
from refine_replay.wording import listed, plural


def write_copy(
    snapshot: Snapshot, version: Entry, folder: Path, *, overwrite: bool = False, fields: Fields | None = None
) -> list[str]:
    """Write the version as files and as one JSON object, and say what was written.

    `fields` is an edited form of the version to write in its place. A repository supplies what the snapshot leaves out.
    """
    if not (overwrite and folder.is_dir()):
        refuse_to_overwrite(folder)
    stored = version_of(snapshot, version)
    fields = stored if fields is None else fields
    as_json = _free_name("version.json", fields)
    if (folder / as_json).is_symlink() or (folder / as_json).is_dir():
        raise InputError(f"{folder / as_json} is a folder or a symbolic link, so nothing was written")

    for name in (*fields, as_json, "index.html") if overwrite else ():
        if os.path.isfile(folder / name):
            refuse_own_file(folder / name, snapshot)

    files: Iterator[tuple[str, Any]] = iter(fields.items())
    remarks = []
    if repository := repository_of(snapshot, version.app):
        whole = _from_repository(repository, version.id, stored, fields)
        try:
            files = chain(list(islice(whole, 1)), whole)
        except InputError as error:
            remarks.append(f"Only what the snapshot holds was written: {error}.")
    count, unwritten = 0, dict[str, list[str]]()
    for name, value in files:
        reason = write_version({name: value}, folder, overwrite).get(name)
        count += reason is None
        if reason:
            unwritten.setdefault(reason, []).append(name)
    if reason := write_version({as_json: json.dumps(dict(fields), indent=2) + "\n"}, folder, overwrite).get(
        as_json
    ):
        raise InputError(f"cannot write {folder / as_json}: {reason}")
    if any(text_of(fields, name) for name in CORE_FIELDS):
        page = _free_name("index.html", fields)
        reason = write_version({page: _page(fields)}, folder, overwrite).get(page)
        remarks.append(
            f"No page was written: {reason}." if reason else f"Open {folder / page} to see the app."
        )
    return [
        f"Wrote {plural(count, 'file')} to {folder}, and all fields to {folder / as_json}.",
        *(f"No file for {listed(names)}: {reason}." for reason, names in unwritten.items()),
        *remarks,
    ]


def refuse_to_overwrite(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, so nothing was written; name another folder, or use --force"
        )


def _from_repository(
    repository: Path, commit: str, stored: Fields, fields: Fields
) -> Iterator[tuple[str, Any]]:
    """The commit's tree with the edited fields over it. An edited file stays executable."""
    edited = set(changed_fields(stored, fields))
    executable = set()
    for name, file in tree_files(repository, commit):
        if name not in edited:
            yield name, file
        elif isinstance(file, RawFile) and file.is_executable:
            executable.add(name)
    for name in sorted(edited.intersection(fields)):
        is_program = name in executable and isinstance(fields[name], str)
        yield name, RawFile(fields[name].encode(), is_executable=True) if is_program else fields[name]


def _free_name(name: str, fields: Fields) -> str:
    taken = {field.partition("/")[0].lower() for field in fields}
    while name in taken:
        name = f"_{name}"
    return name


def _page(fields: Fields) -> str:
    """One file, since a browser loads no module from a folder. Nothing in the code can end its own element."""
    from refine_replay.syntax.facts import facts_of
    from refine_replay.syntax.modules import is_module

    css = re.sub(r"</(?=style)", r"<\\/", text_of(fields, "css"), flags=re.IGNORECASE)
    script = re.sub(r"<(?=/script|!--)", r"\\x3C", text_of(fields, "js"), flags=re.IGNORECASE)
    kind = " type=module" if is_module(facts_of("js", text_of(fields, "js"))) else ""
    return (
        '<!doctype html>\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n'
        f"<style>\n{css}\n</style>\n{text_of(fields, 'html')}\n<script{kind}>\n{script}\n</script>\n"
    )
