"""One recorded refine under every policy: where they part, and whether the record agrees with its own."""

from copy import copy
from functools import cached_property

from refine_replay.checks import rules
from refine_replay.checks.apart import Runner, here
from refine_replay.checks.judge import edit_findings, version_findings
from refine_replay.diff.versions import Version, anchor_version
from refine_replay.errors import InputError
from refine_replay.model.fields import OTHER_FILES, Fields, changed_fields
from refine_replay.model.records import Anchor, Event, PolicyName
from refine_replay.model.verdicts import Finding, Judgement, RuleName
from refine_replay.refine.live import LiveRun, replay_live
from refine_replay.refine.policies import POLICIES
from refine_replay.refine.replay import recorded_version, replay
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import BaseStep, CheckStep, FeedbackStep, OutcomeStep, Step
from refine_replay.verify.repair.record import rounds_of
from refine_replay.wording import listed, short_id


class Comparison:
    """Each output is judged once by each rule, however many policies reach it."""

    def __init__(self, event: Event, anchor: Anchor | None, run: Runner = here) -> None:
        if event.kind not in ("refine", "generate"):
            advice = "; diff shows what it changed" if event.kind in ("save", "restore") else ""
            raise InputError(f"{event.app}/{short_id(event.id)} is a {event.kind}, not a refine{advice}")
        self.event, self.anchor, self._run = event, anchor, run
        self._judged: list[tuple[Fields, Judgement]] = []
        self._outputs: list[Version] = []
        self.runs = {name: replay(event, anchor, name, judge=self.judge) for name in POLICIES}
        self.as_ran = self.runs[event.policy]
        self.live: LiveRun | None = None
        self.rounds = rounds_of(event)
        self.published = recorded_version(event, anchor) if event.status == "published" else None

    def showing(self, live: LiveRun) -> "Comparison":
        """The same refine, with a live run in place of the replay under that run's policy."""
        shown = copy(self)
        vars(shown).pop("result", None)
        shown.live, shown.rounds, shown.published = live, None, None
        shown.runs = self.runs | {live.policy: replay_live(self.event, self.anchor, live, self.judge)}
        return shown

    @property
    def shown_run(self) -> tuple[LiveRun, Run]:
        assert self.live is not None
        return self.live, self.runs[self.live.policy]

    def live_model_lost_code(self, rule: RuleName) -> bool:
        """In any attempt, whether or not the policy blocked it."""
        judgements = (self.judged(tried.fields, rule) for tried in self.shown_run[1].attempts if tried.live)
        return any(judgement and judgement.verdict == "destroyed" for judgement in judgements)

    @cached_property
    def parent(self) -> Version:
        return anchor_version(self.anchor)

    @cached_property
    def result(self) -> Version | None:
        """What was published or, if nothing was, the last usable attempt as it ran."""
        if self.published is not None:
            return Version(short_id(self.event.id), self.published)
        policy = self.live.policy if self.live else self.event.policy
        usable = (self.output(policy, tried.number) for tried in reversed(self.runs[policy].attempts))
        return next(filter(None, usable), None)

    @property
    def renderable(self) -> list[Version]:
        """The result, then the anchor: whether an edit broke the app takes both to tell."""
        return [self.result, self.parent][: 1 + bool(self.anchor)] if self.result else []

    def output(self, policy: PolicyName, number: int) -> Version | None:
        """An attempt once merged; None if it is unusable. Policies that merge it alike share one `Version`."""
        tried = self.runs[policy].attempts[number - 1]
        if (fields := tried.fields) is None:
            return None
        label = f"attempt {number}" if self.event.attempts else short_id(self.event.id)
        label = f"attempt {number}, live" if tried.live else label
        for known in self._outputs:
            if known.label == label and _are_alike(known.fields, fields):
                return known
        self._outputs.append(version := Version(label, fields))
        return version

    def base(self, policy: PolicyName, number: int) -> Version | None:
        """What an attempt was handed, unless that is the anchor."""
        base = self.runs[policy].attempts[number - 1].call.base
        return None if base == "anchor" else self.output(policy, base)

    def findings(self) -> list[Finding]:
        """What the static checks find in the result."""
        if self.result is None:
            return []
        if (
            OTHER_FILES in self.result.fields
        ):  # Most checks would take a file that is not shown for a missing one.
            judgement = self.judged(self.result.fields, "substance")
            return list(judgement.findings) if judgement else []
        if self.anchor is None:
            return self._run(version_findings, self.result.fields)
        return self._run(edit_findings, self.anchor.fields, self.result.fields)

    def judged(self, output: Fields | None, rule: RuleName) -> Judgement | None:
        """What a rule says of an output, whether or not a policy asked it."""
        return self.judge(self.anchor.fields, output, rule) if self.anchor and output is not None else None

    def judge(self, parent: Fields, output: Fields, rule: RuleName) -> Judgement:
        for fields, judgement in self._judged:
            if judgement.rule == rule and _are_alike(fields, output):
                return judgement
        self._judged.append((output, judgement := self._run(rules.judge, parent, output, rule)))
        return judgement

    def partings(self, policy: PolicyName) -> dict[PolicyName, int]:
        """For each other policy that ever decides otherwise, the index of the first step at which it does."""
        firsts = {}
        for other, run in self.runs.items():
            pairs = enumerate(zip(self.runs[policy].steps, run.steps, strict=False))
            at = next((at for at, (mine, theirs) in pairs if _decision(mine) != _decision(theirs)), None)
            if at is not None:
                firsts[other] = at
        return firsts

    def disagreement(self) -> str | None:
        """How the record contradicts the replay of the policy that it says it ran under."""
        event, run = self.event, self.as_ran
        recorded = f"recorded as {event.status}, but its own policy, {event.policy},"
        if event.status == "failed" and self.rounds and self.rounds.left:
            return None  # The auto-fix loop stops by rules of its own.
        if run.outcome == "unknown":
            return f"{recorded} wants attempt {len(run.attempts) + 1}, which was never recorded"
        if run.outcome != event.status:
            return f"{recorded} {'publishes' if run.outcome == 'published' else 'refuses'} it in replay"
        if run.attempts and (undecoded := run.attempts[-1].differing):
            return f"stored with another {listed(undecoded, 2)} than its answer decodes to; what is stored is judged"
        if self.published is not None and run.end.fields is not None:
            differing = changed_fields(self.published, run.end.fields)
            return f"{recorded} gives another {listed(differing, 2)} than was stored" if differing else None
        return None


def _are_alike(one: Fields, other: Fields) -> bool:
    return one is other or not changed_fields(one, other)


def _decision(step: Step) -> object:
    match step:
        case CheckStep(_, _, reasons):
            return reasons
        case BaseStep(_, base):
            return base
        case FeedbackStep(_, messages):
            return messages
        case OutcomeStep(outcome, _, message):
            return outcome, message
    return type(step)
