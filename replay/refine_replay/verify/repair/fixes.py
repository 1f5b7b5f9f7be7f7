"""The fixes that need no model. Each changes only what a blocker names, and leaves the rest byte for byte."""

import posixpath
import re

from refine_replay.checks.findings import dependency_pairs, dockerfile
from refine_replay.checks.findings.reading.manifests import python_requirements, read_requirements
from refine_replay.checks.project import Project
from refine_replay.sources.paths import why_not_read
from refine_replay.verify.repair.loop import Fix, FixRequest

_FROZEN_FLAG = {"yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun"}


def without_a_model(request: FixRequest) -> Fix:
    """Attempts no edit if none of the blockers is of a kind that it knows."""
    fields = dict(request.fields)
    notes: list[str] = []
    for check, field in dict.fromkeys((found.check, found.field) for found in request.blockers):
        if mend := {dockerfile.CHECK: _mend_dockerfile, dependency_pairs.CHECK: _pin_pairs}.get(check):
            fields[field] = mend(Project(dict(fields)), field, notes)
    if not notes:
        return Fix(None, by="built-in", note="these blockers need a fixer")
    return Fix(fields, by="built-in", note="; ".join(dict.fromkeys(notes)))


def _mend_dockerfile(project: Project, field: str, notes: list[str]) -> str:
    text = project.text(field)
    instructions: dict[tuple[int, int], str] = {}
    unlocked = set()
    for fault in dockerfile.faults(project, field):
        span = (fault.start, fault.end)
        instruction = instructions.get(span, text[fault.start : fault.end])
        if fault.source is None:
            instructions[span] = dockerfile.NPM_CI.sub("npm install", instruction)
            notes.append("npm ci became npm install")
        elif why_not_read(fault.source) == "lock file" and ".dockerignore" not in fault.finding.message:
            instructions[span] = _without_source(instruction, fault.source)
            unlocked.add(_FROZEN_FLAG.get(posixpath.basename(fault.source)))
            notes.append(f"{fault.source} is no longer copied")
    pieces, at = [], 0
    for (start, end), instruction in instructions.items():
        pieces += [text[at:start], instruction]
        at = end if instruction else end + 1
    text = "".join(pieces) + text[at:]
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
    faults = {fault.pair.partner: fault for fault in dependency_pairs.faults(project, field)}
    for fault in faults.values():
        pair, at = fault.pair, fault.finding.line - 1
        others = [each for each in python_requirements(project, field) if each.field != field]
        # A pin cannot overrule another file's demand, and has no hash to offer.
        if "--hash" in project.text(field) or any(
            each.name == pair.partner and each.versions for each in others
        ):
            continue
        pin = _pin_in_list if field.endswith((".txt", ".in")) else _pin_in_toml
        pinned = [*lines[:at], pin(lines[at], fault), *lines[at + 1 :]]
        now = read_requirements(field, "\n".join(pinned))
        if any(f"{each.name}{each.versions}" == pair.pin for each in now):
            lines = pinned
            notes.append(f"pinned {pair.pin}")
    return "\n".join(lines)


def _pin_in_list(line: str, fault: dependency_pairs.Fault) -> str:
    if fault.partner is None:
        return _with_next_line(line, fault.pair.pin)
    name = r"([\w.-]++(?:\[[^\]]*+\])?)(?:\s*+,?\s*+[<>=!~]++\s*+[\w.*+!-]++)*+"
    return re.sub(name, rf"\1<{fault.pair.breaks_from}", line, count=1)


def _pin_in_toml(line: str, fault: dependency_pairs.Fault) -> str:
    pair = fault.pair
    name = (pair.partner if fault.partner else pair.package).replace("-", "[-_.]")
    if key := re.match(rf"\s*+{name}\s*+=\s*+", line, re.IGNORECASE):
        if fault.partner is None:
            return _with_next_line(line, f'{pair.partner} = "<{pair.breaks_from}"')
        return key[0] + re.sub(
            r"""(["'])[\d^~<>=*][^"']*+\1""", f'"<{pair.breaks_from}"', line[key.end() :], count=1
        )
    if fault.partner is None:
        entry = rf"""(["']){name}(?![\w.-]).*?\1"""
        return re.sub(entry, rf"\g<0>, \1{pair.pin}\1", line, count=1, flags=re.IGNORECASE)
    entry = rf"""(["']{name}(?![\w.-])(?:\[[^\]]*+\])?)[^;"']*+"""
    return re.sub(entry, rf"\1<{pair.breaks_from}", line, count=1, flags=re.IGNORECASE)


def _with_next_line(line: str, added: str) -> str:
    return f"{line}\n{added}\r" if line.endswith("\r") else f"{line}\n{added}"
