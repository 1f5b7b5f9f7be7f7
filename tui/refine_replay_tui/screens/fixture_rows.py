"""How the Fixtures screen tells of one fixture: its row, and the details below."""

from collections.abc import Iterator

from textual.content import Content

from refine_replay.checks.names_size import Thresholds
from refine_replay.checks.rules import RULES
from refine_replay.fixtures.records import Fixture
from refine_replay.fixtures.review import Move, margin
from refine_replay.fixtures.runner import Check, Result, Status
from refine_replay.fixtures.traces import pinned_step
from refine_replay.model.verdicts import Judgement
from refine_replay.refine.policies import POLICIES
from refine_replay.wording import listed, percent
from refine_replay_tui.signs import Part, Tone, gauge
from refine_replay_tui.widgets.rows import Column, Row
from refine_replay_tui.widgets.text import Shown, text

COLUMNS = (
    Column(width=1),
    Column("Fixture", 18, grow=4, keeps_end=True),
    Column("Class", 10),
    *(Column(rule, 16) for rule in RULES),
    *(Column(policy, 12, needs=120) for policy in POLICIES),
    Column("Reason", 20, grow=5, needs=170),
)
_STATUS: dict[Status, tuple[str, Tone]] = {
    "passed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "malformed": ("!", "bad"),
    "skipped": ("–", "muted"),
}


def row(result: Result, thresholds: Thresholds, move: Move | None) -> Row:
    fixture = result.fixture
    return [
        ("→", "warn") if move and result.status == "passed" else _STATUS[result.status],
        result.name,
        fixture.kind if fixture else ("malformed", "bad"),
        *(_cell(result.check(name), thresholds) for name in (*RULES, *POLICIES)),
        (fixture.reason if fixture else "", "muted"),
    ]


def _cell(check: Check | None, thresholds: Thresholds) -> Shown:
    if check is None:
        return ("·", "muted")
    margins = [margin(judgement, thresholds) for judgement in check.judgements.values()]
    distance = min((found.distance for found in margins if found), key=abs, default=None)
    word = _worded(check.said)
    said: Part = (f"✗{word}", "bad") if check.failure else word
    if distance is None:
        return text(said)
    return text(said, (f" {distance * 100:+.0f}", "warn" if abs(distance) < 0.05 else "muted"))


def _worded(said: str | None) -> str:
    """On this screen, "failed" is what a fixture does; a refine that fails is refused."""
    return "refused" if said == "failed" else said or "no answer"


def details(result: Result, thresholds: Thresholds) -> Iterator[Content]:
    if (fixture := result.fixture) is None:
        yield text((f"✗ {result.error}", "bad"))
        return
    for check in result.checks:
        for line in f"✗ {check.name}: {check.failure}".split("\n") if check.failure else ():
            yield text((line, "bad"))
    yield text(
        (f"{fixture.kind}{f' under {fixture.rule}' if fixture.rule else ''}: ", "strong"), fixture.reason
    )
    for check in result.checks:
        if fixture.kind != "sequence" and check.judgements:
            yield from _measures(check.judgements[1], thresholds)
    yield from _policies(fixture)


def _measures(judgement: Judgement, thresholds: Thresholds) -> Iterator[Content]:
    name: Part = (f"{judgement.rule:<11}", "accent")
    if nearest := margin(judgement, thresholds):
        for what, share, threshold in nearest.shares:
            under = f" {percent(share):>4}, flagged under {threshold:.0%}  "
            yield text(
                name, f"{what:<6}", *gauge(share, threshold, 10), under, (nearest.check.field, "muted")
            )
            name = " " * 11
    elif judgement.new_blockers:
        yield text(
            name, f"{judgement.verdict} by {listed(sorted({f.check for f in judgement.new_blockers}))}"
        )
    else:
        why = listed([f"{field}: {reason}" for field, reason in judgement.skipped], 2)
        yield text(name, judgement.verdict, (f" ({why})" if why else "", "muted"))


def _policies(fixture: Fixture) -> Iterator[Content]:
    pins = fixture.pins.policies
    if fixture.kind != "sequence":
        outcomes = " · ".join(f"{policy} {_worded(pin.outcome)}" for policy, pin in pins.items())
        yield text(("policies   ", "accent"), outcomes or "none is pinned")
        return
    for policy, pin in pins.items():
        yield text((f"{policy:<11}", "accent"), _worded(pin.outcome))
        for number, step in enumerate(pin.steps, 1):
            yield text((f"  {number} ", "muted"), pinned_step(step))
