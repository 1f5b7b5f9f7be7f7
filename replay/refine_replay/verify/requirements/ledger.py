"""Where each requirement stands, once the judge's evidence has been checked."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import msgspec

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.programs import ProgramError
from refine_replay.syntax.project import Project
from refine_replay.verify.requirements.citations import BadCitation, cited_line
from refine_replay.verify.requirements.judge import Judge, Opinion
from refine_replay.verify.requirements.listed import Asked, Requirement, numbered

CHECK = "requirements"
State: TypeAlias = Literal["met", "unmet", "overruled", "unverified"]
_SEVERITIES: dict[State, Severity] = {"unmet": "blocker", "overruled": "warning", "unverified": "unverified"}
_WORDS = {"unmet": "is not met, says the judge", "overruled": "is set aside", "unverified": "is unverified"}
_FEWEST_WORDS = 2


@dataclass(frozen=True, slots=True)
class Judged:
    """`field` and `line` are those of the first piece of evidence."""

    requirement: Requirement
    state: State
    note: str
    field: str = ""
    line: int = 0

    def as_json(self) -> dict[str, Any]:
        about = {name: getattr(self, name) for name in ("state", "note", "field", "line")}
        return msgspec.structs.asdict(self.requirement) | about


@dataclass(frozen=True, slots=True)
class Ledger:
    """`unknown` says why the request's own requirements are not known, if they are not."""

    entries: tuple[Judged, ...] = ()
    unknown: str = ""

    @property
    def findings(self) -> list[Finding]:
        found = [Finding(CHECK, "unverified", "", 0, self.unknown)] if self.unknown else []
        for each in self.entries:
            if each.state != "met":
                rule = each.requirement
                lost = f", a rule of {rule.origin} that was not converted," if rule.is_conversion_loss else ""
                message = f"{rule.id} “{rule.text}”{lost} {_WORDS[each.state]}{each.note and ': '}{each.note}"
                found.append(Finding(CHECK, _SEVERITIES[each.state], each.field, each.line, message))
        return found


def unjudged(asked: Asked, why: str) -> Ledger:
    entries = tuple(Judged(each, "unverified", why) for each in asked.requirements)
    return Ledger(entries, "" if entries else f"the request was not judged: {why}")


def judged(asked: Asked, fields: Fields, judge: Judge) -> Ledger:
    """Requirements are drawn from the request unless the user listed some."""
    # A judge is often a model elsewhere, so the app's secrets stay here.
    source = {n: text for n, text in fields.items() if isinstance(text, str) and "/.env" not in f"/{n}"}
    own_words = " ".join([asked.request, *(r.text for r in asked.requirements if not r.is_conversion_loss)])
    unknown = ""
    try:
        if all(each.is_conversion_loss for each in asked.requirements) and asked.request.strip():
            drawn = judge.requirements_in(asked.request)
            asked = Asked(asked.request, numbered([*drawn, *asked.requirements]))
            unknown = (
                ""
                if drawn
                else "what was asked for is unknown: the judge drew no requirement from the request"
            )
        if not asked.requirements:
            return Ledger(
                (), unknown or "what was asked for is unknown: there is no request; name --requirements"
            )
        opinions = judge.opinions(asked, source)
    except ProgramError as error:
        return unjudged(asked, f"the judge failed: {error}")
    project = Project(source)
    entries, problems = {}, {}

    def check(requirement: Requirement, opinion: Opinion) -> None:
        try:
            entries[requirement] = _checked(requirement, opinion, project, own_words)
        except BadCitation as problem:
            problems[requirement] = {"id": str(requirement.id), "problem": str(problem)}
            entries[requirement] = Judged(
                requirement, "unverified", f"the judge says {opinion.verdict}, but {problem}"
            )

    for each in asked.requirements:
        check(each, opinions.get(str(each.id)) or Opinion(each.id, reason="it gave no answer for it"))
    if problems:
        with suppress(ProgramError):
            again = Asked(asked.request, tuple(problems))
            mended = judge.opinions(again, source, list(problems.values()))
            for each in again.requirements:
                if (second := mended.get(str(each.id))) and (second.evidence or second.request_quote):
                    citations = {"evidence": second.evidence, "request_quote": second.request_quote}
                    check(each, msgspec.structs.replace(opinions[str(each.id)], **citations))
    return Ledger(tuple(entries.values()), unknown)


def _checked(requirement: Requirement, opinion: Opinion, project: Project, own_words: str) -> Judged:
    reason = " ".join((opinion.reason or "").split())[:500]
    if opinion.verdict == "unknown":
        return Judged(requirement, "unverified", f"the judge cannot tell{reason and ': '}{reason}")
    if opinion.verdict == "overruled":
        words = (opinion.request_quote or "").split()
        if not requirement.is_conversion_loss:
            return Judged(requirement, "unverified", "the judge set it aside, though the user asked for it")
        if len(words) < _FEWEST_WORDS or " ".join(words) not in " ".join(own_words.split()):
            raise BadCitation("it does not quote the user's request")
        return Judged(requirement, "overruled", f"the user asked for “{' '.join(words)}”")
    places = [
        (name := c.field.removeprefix("./"), cited_line(project, name, c.quote))
        for c in opinion.evidence or ()
    ]
    if opinion.verdict == "met" and not places:  # What is absent cannot be quoted, so `unmet` needs none.
        raise BadCitation("it cites no evidence")
    return Judged(requirement, opinion.verdict, reason, *(places[0] if places else ("", 0)))
