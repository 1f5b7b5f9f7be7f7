"""Each step of the refine loop, in words."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from refine_replay.checks.rules import RULES
from refine_replay.comparing.policies import Comparison
from refine_replay.model.fields import Fields, changed_fields, text_of
from refine_replay.model.records import APPLIED, Attempt, PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.refine import steps
from refine_replay.refine.policies import POLICIES
from refine_replay.refine.runs import Run, Tried
from refine_replay.verify.repair.record import KEY as AUTO_FIX_KEY
from refine_replay.verify.repair.record import trials_in
from refine_replay.wording import listed, plural, short_id, size, when
from refine_replay_tui.signs import BAD, GOOD, NEUTRAL, UNSURE, WARN, Part, Sign, sign_of, signed
from refine_replay_tui.text.story.changes import file_name
from refine_replay_tui.text.story.decoding import decode_told
from refine_replay_tui.text.story.gauges import judgement_lines
from refine_replay_tui.text.story.live import NO_VALIDATOR
from refine_replay_tui.text.story.told import PARTING, Line, Told, quoted, spelled
from refine_replay_tui.text.story.validation import given_up_told, round_told, stop_told, trial_told

# The refine before this one: its id, and its input and output tokens.
Previous: TypeAlias = tuple[str, int | None, int | None]

_BLANK = Sign(" ", "plain")
_QUOTED_KEYS = {
    "prompted_by": "It answers what the builder said of the version before:",
    "applied_in_part": "The builder published the edits that matched, and said of the others:",
}
_REASONS: dict[steps.Reason, str] = {
    "validator": "the validator objects",
    "missing": "a field is missing",
    "unusable": "it is unusable",
    "unapplied": "an edit does not apply",
    "destroyed": "it destroys code",
    "broken": "it breaks the app",
}


@dataclass(frozen=True)
class Narrator:
    """Tells one policy's run. `rule` speaks where the policy has no rule of its own."""

    comparison: Comparison
    policy: PolicyName
    rule: RuleName
    previous: Previous | None = None
    gauge_width: int = 20

    @property
    def run(self) -> Run:
        return self.comparison.runs[self.policy]

    @cached_property
    def _tried(self) -> dict[int, Tried]:
        return {tried.number: tried for tried in self.run.attempts}

    @property
    def _anchor_name(self) -> str:
        return short_id(self.run.anchor_id) if self.run.anchor_id else "nothing"

    def tell(self) -> list[Told]:
        partings, rounds = self.comparison.partings(self.policy), self.comparison.rounds
        partings = {} if self.comparison.live else partings  # Only runs of the same answers can part.
        story = []
        for index, step in enumerate(self.run.steps):
            told = self._told(step)
            if others := tuple(other for other, at in partings.items() if at == index):
                said = [self._parting(other, self.comparison.runs[other].steps[index]) for other in others]
                told = replace(told, parting=others, lines=[*told.lines, [], *said])
            story.append(told)
            if rounds and isinstance(step, steps.CheckStep):
                trials = trials_in(self._tried[step.number].attempt)
                story += [trial_told(trial, step.number) for trial in trials]
            if (
                rounds
                and isinstance(step, steps.CheckStep)
                and step.number == len(self.comparison.event.attempts)
            ):
                story.append(stop_told(rounds, step.number))
                if rounds.left and self.run.outcome == "unknown":
                    return [*story, given_up_told(step.number)]
        return story

    def _told(self, step: steps.Step) -> Told:
        match step:
            case steps.AnchorStep():
                return self._anchor()
            case steps.ScopeStep():
                return self._scope(step)
            case steps.AttemptStep(call, attempt):
                return self._attempt(call, attempt) if attempt else self._unrecorded(call)
            case steps.DecodeStep(number):
                return decode_told(step, self._tried[number].attempt.answer)
            case steps.MergeStep():
                return self._merge(step)
            case steps.ValidateStep():
                return self._validate(step)
            case steps.CheckStep():
                return self._check(step)
            case steps.BaseStep():
                return self._base(step)
            case steps.FeedbackStep():
                return self._feedback(step)
            case steps.OutcomeStep():
                return self._outcome(step)

    def _parting(self, other: PolicyName, theirs: steps.Step) -> Line:
        match theirs:
            case steps.CheckStep(_, _, reasons):
                does = f"rejects it because {_because(reasons)}" if reasons else "accepts it"
            case steps.BaseStep(_, base):
                does = f"retries from {self._base_name(base)}"
            case steps.FeedbackStep(_, messages):
                does = f"sends other feedback ({plural(len(messages), 'message')})"
            case steps.OutcomeStep("failed"):
                does = "fails with another message"
            case _:
                does = "takes another path"
        return [(f"{PARTING} {other} differs here", "accent"), f": it {does}."]

    def _base_name(self, base: steps.Base) -> str:
        return self._anchor_name if base == "anchor" else f"attempt {base}"

    def _anchor(self) -> Told:
        anchor = self.comparison.anchor
        if anchor is None:
            why = "No earlier version with code is known, so no rule has anything to compare with."
            return Told(UNSURE, "Before", ("no version", "unsure"), "The version before", [[why]])
        name = short_id(anchor.id)
        lines: list[Line] = [
            [
                "Every attempt is compared with ",
                (name, "strong"),
                ", the last version with code before this edit. It is called the anchor.",
            ]
        ]
        if anchor.passed:
            passed = listed([short_id(each) for each in anchor.passed])
            lines.append([f"Passed over, since a chat or a failed edit has no code: {passed}."])
        lines += [
            [],
            [(f"{plural(len(anchor.fields), 'field')}: ", "muted"), listed(sorted(anchor.fields), 8)],
        ]
        return Told(GOOD, "Before", name, "The version before", lines)

    def _scope(self, step: steps.ScopeStep) -> Told:
        event = self.comparison.event
        lines: list[Line] = [["The user asked:"], *quoted([event.request or ""], "strong")]
        lines = lines if event.request else [[("No request was recorded.", "muted")]]
        planned = (
            f"The builder planned to change {listed(step.scope, 20)}."
            if step.scope
            else "No plan of what to change was recorded."
        )
        lines += [[planned], [], [("at  ", "muted"), f"{when(event.at)} UTC"]]
        lines += _extra_lines({"id": event.id, "model": event.model or "not recorded", **event.extra})
        note: Part = f"change {', '.join(step.scope)}" if step.scope else ("no plan recorded", "muted")
        return Told(GOOD if step.scope else NEUTRAL, "Request", note, "The request", lines)

    def _attempt(self, call: steps.ModelCall, attempt: Attempt) -> Told:
        number, is_assumed = call.number, self._tried[call.number].assumed
        lines: list[Line] = []
        if is_assumed:
            why = f"{self.policy} would have sent other code or other feedback, so this recorded answer only stands in."
            lines += [[signed("assumed"), f": {why}"], []]
        elif live := self._tried[number].live and self.comparison.live:
            lines += [[("Live", "accent"), f": {live.model} answered this, {when(live.at)} UTC."]]
        does = f"A repair, which uses no retry: it mends attempt {number - 1}" if attempt.is_repair else ""
        does = f"A repair of {self._anchor_name}" if does and number == 1 else does
        handed = f"The model was given {self._base_name(call.base)}"
        told = f" and {plural(len(call.feedback), 'message')} of feedback" if call.feedback else ""
        lines += [
            [f"{does or handed + told}."],
            *self._tokens(call, attempt),
            *_attempt_notes(attempt),
        ]
        tokens = "" if attempt.output_tokens is None else f"{attempt.output_tokens:,} tokens out"
        note: Part = ("assumed", "unsure") if is_assumed else (tokens, "muted")
        if self._tried[number].live and not is_assumed:
            note = ("live" + f", {tokens.replace('tokens ', '')}" * bool(tokens), "accent")
        title = f"{'Repair' if attempt.is_repair else 'Attempt'} {number}"
        plain = Told(sign_of("assumed") if is_assumed else _BLANK, title, note, title, lines, number)
        return round_told(plain, self.comparison.rounds)

    def _tokens(self, call: steps.ModelCall, attempt: Attempt) -> list[Line]:
        rows = [(f"attempt {call.number}", attempt.input_tokens, attempt.output_tokens)]
        if earlier := self._tried.get(call.number - 1):
            rows.append(
                (f"attempt {earlier.number}", earlier.attempt.input_tokens, earlier.attempt.output_tokens)
            )
        if self.previous:
            rows.append((f"edit {short_id(self.previous[0])}", *self.previous[1:]))
        if all(count is None for row in rows for count in row[1:]):
            return [[("No token counts were recorded.", "muted")]]
        lines: list[Line] = [[], [(f"{'tokens':<16}{'in':>9}{'out':>9}", "muted")]]
        for label, *counts in rows:
            cells = "".join(f"{'–' if count is None else f'{count:,}':>9}" for count in counts)
            lines.append([(f"{label:<16}{cells}", "strong" if label == rows[0][0] else "plain")])
        before = self.previous[1] if self.previous else None
        if before and attempt.input_tokens is not None and attempt.input_tokens < 0.8 * before:
            fewer = f"{before - attempt.input_tokens:,} fewer input tokens than the edit before"
            lacking = -self._growth(call.fields)
            base = f": the code that it was given lacks {plural(lacking, 'character')}" if lacking > 0 else ""
            lines += [[], [(f"! {fewer}{base}.", "warn")]]
        return lines

    def _growth(self, fields: Fields) -> int:
        anchor = self.comparison.anchor.fields if self.comparison.anchor else {}
        return sum(
            len(text_of(fields, name)) - len(text_of(anchor, name)) for name in changed_fields(anchor, fields)
        )

    def _unrecorded(self, call: steps.ModelCall) -> Told:
        title = f"Attempt {call.number}"
        wants = f"{self.policy} would ask for it, from {self._base_name(call.base)}, but none was recorded."
        why = (
            "The live model gave none."
            if self.run.live_from
            else "Replay invents no answer; rerun asks a live model."
        )
        lines: list[Line] = [[wants], [(why, "muted")]]
        return Told(UNSURE, title, ("not recorded", "unsure"), title, lines)

    def _merge(self, step: steps.MergeStep) -> Told:
        tried, merged = self._tried[step.number], step.merged

        def told(sign: Sign, note: Part, lines: list[Line]) -> Told:
            return Told(sign, "Merge", note, f"Merge of attempt {step.number}", lines, step.number, True)

        if merged is None and tried.decoded and not tried.attempt.truncated:
            return told(
                NEUTRAL, ("no output", "muted"), [["Decoding gave no output, so there is nothing to merge."]]
            )
        if merged is None:
            why = (
                "was cut off at the token limit" if tried.attempt.truncated else "is not an object of fields"
            )
            return told(BAD, ("unusable", "bad"), [[f"The output {why}, so there is nothing to merge."]])
        if not (self.comparison.event.attempts or tried.live):
            changed = changed_fields(tried.call.fields, merged.fields)
            whole = "No attempts were recorded, so the stored version counts as the only one, with nothing to merge."
            lines: list[Line] = [[whole], [], [("changed  ", "muted"), listed(changed, 40) or "nothing"]]
            return told(NEUTRAL, (f"{plural(len(changed), 'field')} changed", "muted"), lines)
        base = self._base_name(tried.call.base)
        how = (
            "What the answer left alone comes from"
            if tried.decoded
            else "What the model marked as unchanged comes from"
        )
        lines = [[f"{how} {base}."], []]
        for name in merged.written:
            sides = tried.call.fields.get(name, ""), merged.fields[name]
            sizes = " → ".join(size(len(side)) if isinstance(side, str) else "?" for side in sides)
            lines.append([("written  ", "muted"), name, (f"  {sizes}", "muted")])
        lines += [[("kept     ", "muted"), listed(merged.kept, 8)]] if merged.kept else []
        lines += [[("deleted  ", "warn"), listed(merged.deleted, 40)]] if merged.deleted else []
        if merged.missing:
            lines.append([("missing  ", "bad"), listed(merged.missing, 40)])
            return told(BAD, (f"{listed(merged.missing, 1)} missing", "bad"), lines)
        written = ", ".join(merged.written) or "nothing"
        return told(
            GOOD, f"{written if len(written) < 11 else plural(len(merged.written), 'field')} written", lines
        )

    def _validate(self, step: steps.ValidateStep) -> Told:
        def told(sign: Sign, note: Part, *lines: Line) -> Told:
            return Told(
                sign, "Validate", note, f"Validator, on attempt {step.number}", lines, step.number, True
            )

        if self._tried[step.number].live:
            return told(UNSURE, ("not run", "unsure"), [NO_VALIDATOR])
        if step.errors:
            count = plural(len(step.errors), "error")
            return told(BAD, (count, "bad"), ["The builder's validator said:"], *quoted(step.errors, "warn"))
        if not self.comparison.event.attempts:
            return told(
                NEUTRAL, ("not recorded", "muted"), ["What the builder's validator said was not recorded."]
            )
        if self._tried[step.number].fields is None:
            return told(NEUTRAL, ("nothing to judge", "muted"), ["There is no usable output."])
        alone = "It sees only the new code, never the version before, so it cannot notice a loss."
        return told(GOOD, "no errors", ["The builder's validator found no error."], [(alone, "muted")])

    def _check(self, step: steps.CheckStep) -> Told:
        fields = self._tried[step.number].fields
        shown = step.judgement or self.comparison.judged(fields, self.rule)
        note: Part = ("not compared", "warn" if shown and shown.blocks else "muted")
        sign, lines = WARN if shown and shown.blocks else sign_of("skipped"), list[Line]()
        if shown is None:
            lines.append(
                [
                    f"There is no {'usable output' if fields is None else 'earlier version'}, so nothing is compared."
                ]
            )
        else:
            says = (
                f"The {shown.rule} rule says "
                if step.judgement
                else f"{self.policy} compares nothing. The {shown.rule} rule would say "
            )
            by_names = self.comparison.judged(fields, "names-size")
            lines += [[says, signed(shown.verdict)], *judgement_lines(shown, by_names, self.gauge_width), []]
            for rule in RULES:
                if rule != shown.rule and (second := self.comparison.judged(fields, rule)):
                    lines.append([(f"The {rule} rule would say ", "muted"), signed(second.verdict)])
        if step.judgement:
            sign = sign_of(step.judgement.verdict)
            destroyed = [file_name(check.field) for check in step.judgement.checked if check.destroyed]
            which = f"{destroyed[0]} " if len(destroyed) == 1 and len(destroyed[0]) < 8 else ""
            note = (which + step.judgement.verdict, sign.tone)
        verdict = f"rejected: {_because(step.reasons)}" if step.reasons else "accepted"
        lines.append([(f"Attempt {step.number} is {verdict}.", "strong")])
        heading = f"Attempt {step.number} compared with {self._anchor_name}"
        return Told(sign, "Compare", note, heading, lines, step.number, True, kind="check")

    def _base(self, step: steps.BaseStep) -> Told:
        name = self._base_name(step.base)
        lines: list[Line] = [["The retry starts from ", (name, "strong"), "."], [f"Why: {step.why}."]]
        judgement = (
            self.comparison.judged(self._tried[step.base].fields, self.rule)
            if step.base != "anchor"
            else None
        )
        is_fragment = judgement is not None and judgement.verdict == "destroyed"
        if is_fragment:
            lines += [
                [],
                [("! That is only a fragment of the app: the model never sees the rest again.", "warn")],
            ]
        lines += [[], [(f"The retry is still compared with {self._anchor_name}.", "muted")]]
        note: Part = (name, "warn" if is_fragment else "plain")
        return Told(
            WARN if is_fragment else NEUTRAL,
            "Retry on",
            note,
            "The code that the retry is given",
            lines,
            step.number,
            True,
        )

    def _feedback(self, step: steps.FeedbackStep) -> Told:
        which = (
            "every rejection so far"
            if POLICIES[self.policy].repeats_all_feedback
            else "the latest rejection only"
        )
        lines: list[Line] = [[f"{self.policy} tells the model of {which}:"], *quoted(step.messages, "accent")]
        note: Part = plural(len(step.messages), "message")
        if step.withheld:
            lines[:0] = [
                [("! The model is not told of this earlier error:", "warn")],
                *quoted(step.withheld),
                [],
            ]
            note = (f"{len(step.withheld)} left out", "warn")
        heading = f"Feedback to attempt {step.number + 1}"
        return Told(WARN if step.withheld else NEUTRAL, "Feedback", note, heading, lines, step.number, True)

    def _outcome(self, step: steps.OutcomeStep) -> Told:
        sign, last = sign_of(step.outcome), len(self._tried)
        lines: list[Line]
        if step.outcome == "published":
            lines = [[f"{self.policy} publishes attempt {last}."]]
            if judgement := self.comparison.judged(step.fields, self.rule):
                lines.append([f"The {self.rule} rule says of it: ", signed(judgement.verdict)])
                sign = BAD if judgement.blocks else sign
        elif step.outcome == "failed":
            why = "every retry was rejected too" if last else "that is all the record says"
            lines = [[f"The edit fails: {why}. Users keep the last version."]]
            lines += [[], ["The customer reads:"], *quoted([step.message], "accent")] if step.message else []
        else:
            lines = [[f"Nobody can tell: {self.policy} wants attempt {last + 1}, and it was never recorded."]]
        if self.run.assumed:
            lines += [
                [],
                [
                    signed("assumed"),
                    f": it rests on attempt {self.run.assumed_from}, which answered another prompt.",
                ],
            ]
        note: Part = (f"≈ {step.outcome}" if self.run.assumed else step.outcome, sign.tone)
        return Told(sign, "Outcome", note, f"Outcome under {self.policy}", lines, last or None)


def _because(reasons: tuple[steps.Reason, ...]) -> str:
    return listed([_REASONS[reason] for reason in reasons])


def _attempt_notes(attempt: Attempt) -> list[Line]:
    extra, lines = dict(attempt.extra), list[Line]()
    if not attempt.was_applied:
        del extra[APPLIED]
        lines += [[], ["The builder wrote none of this answer."]]
    for key, lead in _QUOTED_KEYS.items():
        if attempt.answer is not None and isinstance(extra.get(key), str):
            lines += [[], [lead], *quoted([extra.pop(key)], "warn")]
    return [*lines, *_extra_lines(extra)]


def _extra_lines(extra: dict[str, object]) -> list[Line]:
    return [[(f"{key}  ", "muted"), spelled(value)] for key, value in extra.items() if key != AUTO_FIX_KEY]
