"""All that Replay and the `replay` command say of one refine."""

from dataclasses import dataclass

from refine_replay.comparing.policies import Comparison
from refine_replay.model.records import Event, PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.wording import short_id
from refine_replay_tui.signs import Part, Sign
from refine_replay_tui.text.story.answers import outcome_of, replay_answer
from refine_replay_tui.text.story.steps import Narrator, Previous
from refine_replay_tui.text.story.told import Told


@dataclass(frozen=True)
class Story:
    answer: list[Part]
    outcome: tuple[Sign, str, str]
    steps: list[Told]

    @property
    def turning_point(self) -> int:
        """The step that says most: a check that finds damage or a probe that fails, else where policies part.

        Failing both, it is an answer that could not be applied, or else the last check.
        """
        checks = [at for at, told in enumerate(self.steps) if told.kind == "check"]
        damaged = [at for at in checks if self.steps[at].sign.tone in ("bad", "warn")]
        damaged += [at for at, told in enumerate(self.steps) if told.kind == "trial" and told.findings]
        parting = [at for at, told in enumerate(self.steps) if told.parting]
        undecoded = [
            at for at, told in enumerate(self.steps) if told.answer is not None and told.sign.tone == "bad"
        ]
        return (damaged or parting or undecoded or checks[-1:] or [0])[0]


def stories(
    comparison: Comparison, rule: RuleName, previous: Previous | None, gauge_width: int = 20
) -> dict[PolicyName, Story]:
    return {
        policy: Story(
            replay_answer(comparison, policy, rule),
            outcome_of(comparison, policy, rule),
            Narrator(comparison, policy, rule, previous, gauge_width).tell(),
        )
        for policy in comparison.runs
    }


def whereabouts(event: Event) -> list[Part]:
    model: list[Part] = [(" · ", "muted"), event.model] if event.model else []
    asked = (event.request or "").strip()[:300].splitlines()
    request: list[Part] = [(f" · {line}", "muted") for line in asked[:1]]
    return [f"{event.app} › ", (short_id(event.id), "strong"), *model, *request]
