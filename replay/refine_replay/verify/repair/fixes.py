"""The fixes that need no model. Each changes only what a blocker names, and leaves the rest byte for byte."""

import posixpath
import re

from refine_replay.checks.lint import dependency_pairs, dockerfile
from refine_replay.checks.lint.dependency_pairs import BreakingPair
from refine_replay.sources.paths import why_not_read
from refine_replay.syntax.deployment import instructions_of
from refine_replay.syntax.manifests import python_requirements, required_by
from refine_replay.syntax.project import Project
from refine_replay.verify.repair.loop import Fix, FixRequest

_FROZEN_FLAG = {"yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun"}


def without_a_model(request: FixRequest) -> Fix:
    """Attempts no edit if none of the blockers is of a kind that it knows."""
    fields = dict(request.fields)
    notes: list[str] = []
    for check, field in dict.fromkeys((found.check, found.field) for found in request.blockers):
        if mend := {dockerfile.AbsentSource.check: _mend_dockerfile, BreakingPair.check: _pin_pairs}.get(
            check
        ):
            fields[field] = mend(Project(dict(fields)), field, notes)
    if not notes:
        return Fix(None, by="built-in", note="these blockers need a fixer")
    return Fix(fields, by="built-in", note="; ".join(dict.fromkeys(notes)))


def _mend_dockerfile(project: Project, field: str, notes: list[str]) -> str:
    lines = project.text(field).split("\n")
    last_lines = {one.line: one.last_line for one in instructions_of(project.facts(field))}
    mended: dict[int, str] = {}
    unlocked = set()
    for fault in dockerfile.faults_in(project, field):
        instruction = mended.get(fault.line, "\n".join(lines[fault.line - 1 : last_lines[fault.line]]))
        if isinstance(fault, dockerfile.NoLockFile):
            mended[fault.line] = re.sub(r"\bnpm(\s[\s\\]*)ci\b", r"npm\1install", instruction)
            notes.append("npm ci became npm install")
        elif why_not_read(fault.source) == "lock file" and not fault.is_ignored:
            mended[fault.line] = _without_source(instruction, fault.source)
            unlocked.add(_FROZEN_FLAG.get(posixpath.basename(fault.source)))
            notes.append(f"{fault.source} is no longer copied")
    for line, instruction in reversed(mended.items()):
        lines[line - 1 : last_lines[line]] = [instruction] if instruction else []
    text = "\n".join(lines)
    for installer in filter(None, unlocked):  # It would now refuse to install.
        text = re.sub(
            rf"(\b{installer}\b[^&;\n]{{0,200}}?) --(?:frozen-lockfile|immutable)(?![\w-])", r"\1", text
        )
    return text


def _without_source(instruction: str, source: str) -> str:
    """Empty if that was its only source."""
    word = re.escape(source)
    rest = re.sub(rf'"{word}"\s*,\s*|(?<=\s){word}\s+', "", instruction, count=1)
    paths = [word for word in re.findall(r'"[^"]*"|[^\s,\[\]\\"]+', rest)[1:] if not word.startswith("--")]
    return rest if len(paths) > 1 else ""


def _pin_pairs(project: Project, field: str, notes: list[str]) -> str:
    lines = project.text(field).split("\n")
    faults = {fault.pair.partner: fault for fault in dependency_pairs.faults_in(project, field)}
    for fault in faults.values():
        pair, at = fault.pair, fault.line - 1
        others = [each for each in python_requirements(project, field) if each.field != field]
        # A pin cannot overrule another file's demand, and has no hash to offer.
        if "--hash" in project.text(field) or any(
            each.name == pair.partner and each.versions for each in others
        ):
            continue
        pin = _pin_in_list if field.endswith((".txt", ".in")) else _pin_in_toml
        pinned = [*lines[:at], pin(lines[at], fault), *lines[at + 1 :]]
        now = required_by(Project({field: "\n".join(pinned)}), field)
        if any(f"{each.name}{each.versions}" == pair.pin for each in now):
            lines = pinned
            notes.append(f"pinned {pair.pin}")
    return "\n".join(lines)


def _pin_in_list(line: str, fault: BreakingPair) -> str:
    if not fault.is_partners_line:
        return _with_next_line(line, fault.pair.pin)
    name = r"([\w.-]++(?:\[[^\]]*+\])?)(?:\s*+,?\s*+[<>=!~]++\s*+[\w.*+!-]++)*+"
    return re.sub(name, rf"\1{fault.pair.limit}", line, count=1)


def _pin_in_toml(line: str, fault: BreakingPair) -> str:
    pair = fault.pair
    name = (pair.partner if fault.is_partners_line else pair.package).replace("-", "[-_.]")
    if key := re.match(rf"\s*+{name}\s*+=\s*+", line, re.IGNORECASE):
        if not fault.is_partners_line:
            return _with_next_line(line, f'{pair.partner} = "{pair.limit}"')
        return key[0] + re.sub(
            r"""(["'])[\d^~<>=*][^"']*+\1""", f'"{pair.limit}"', line[key.end() :], count=1
        )
    if not fault.is_partners_line:
        entry = rf"""(["']){name}(?![\w.-]).*?\1"""
        return re.sub(entry, rf"\g<0>, \1{pair.pin}\1", line, count=1, flags=re.IGNORECASE)
    entry = rf"""(["']{name}(?![\w.-])(?:\[[^\]]*+\])?)[^;"']*+"""
    return re.sub(entry, rf"\1{pair.limit}", line, count=1, flags=re.IGNORECASE)


def _with_next_line(line: str, added: str) -> str:
    return f"{line}\n{added}\r" if line.endswith("\r") else f"{line}\n{added}"
