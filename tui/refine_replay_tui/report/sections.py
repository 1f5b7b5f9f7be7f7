"""A report's outline, and its parts on the whole fleet."""

from datetime import UTC, datetime

from refine_replay.fleet.dossier import AppDossier, Dossier, FleetDossier
from refine_replay.fleet.rates import FleetRates, rate_in
from refine_replay.wording import size, when
from refine_replay_tui.report import customer, details, opening
from refine_replay_tui.report.document import Bar, Bars, Block, Document, Grid, Paragraph, Section
from refine_replay_tui.signs import plain
from refine_replay_tui.text.fleet import tables
from refine_replay_tui.text.fleet.numbers import fine_percent, period_name, period_place
from refine_replay_tui.text.fleet.words import conclusions, rates_answer, selected
from refine_replay_tui.text.glossary import MEANINGS
from refine_replay_tui.text.incidents import fleet_answer, state_of, unjudged_words
from refine_replay_tui.text.story.told import Line

_MOST_PERIODS = 72
_TERMS = (
    *("edit, refine", "save", "field", "destroyed", "broken", "breaks", "missing", "glue", "attempt"),
    *("validator", "substance", "names-size", "legacy", "guarded", "strict", "assumed", "unknown"),
)
_SYNTHETIC = "This report is on synthetic data: no real customer or model is in it."
_REDACTED = "Requests, code, names in code, error messages, notes and screenshots are left out."


def for_the_customer(dossier: Dossier, *, redact: bool) -> Document:
    assert dossier.app is not None
    return Document(
        title=f"A report on your app, {dossier.app.story.app}",
        byline=f"It covers your app's history up to {customer.day(dossier.app.history[-1].at)}.",
        notices=[_SYNTHETIC] * dossier.is_synthetic,
        answer=customer.state(dossier.app),
        sections=customer.sections(dossier.app, redact),
    )


def for_engineers(dossier: Dossier, *, redact: bool) -> Document:
    app, fleet, rates = dossier.app, dossier.fleet, dossier.rates
    assert rates is not None
    sections = _on_app(dossier, app, redact) if app else []
    if fleet:
        title = "Fleet report"
        answer = [*fleet_answer(fleet.totals, None), (unjudged_words(fleet.verdicts), "muted")]
        sections[:0] = [("The worst apps", _worst_apps(fleet)), ("How the models compare", _fleet(rates))]
        if app:
            lead = Paragraph(["The rest of this report is on that app. ", *opening.state(app)])
            sections.insert(2, (f"The worst incident: {app.story.app}", [lead]))
    else:
        assert app is not None
        title, answer = f"Incident report: {app.story.app}", list(opening.state(app))
        if app.case and rates.old_and_new:
            sections.append(("Is the model to blame?", _in_words(rates)))
    terms: list[list[Line]] = [[[(term, "strong")], [MEANINGS[term]]] for term in _TERMS]
    sections.append(("Terms", [Grid(["Term", "Meaning"], terms)]))
    return Document(
        title=title,
        byline=(
            f"Written {when(datetime.now(UTC))} by refine-replay, from data that ends {when(dossier.reaches)}. "
            f"Times are UTC. Edits are judged by the {dossier.rule} rule; terms are explained at the end."
        ),
        notices=[_SYNTHETIC] * dossier.is_synthetic + [_REDACTED] * redact,
        answer=answer,
        sections=[(heading, blocks) for heading, blocks in sections if blocks],
    )


def _on_app(dossier: Dossier, app: AppDossier, redact: bool) -> list[Section]:
    return [
        *opening.opening(dossier, app),
        ("Timeline", [*details.figures(app, redact), *details.timeline(app)]),
        ("What a restore would discard", details.discarded(app)),
        ("The edit, step by step", details.steps_of(app, dossier.rule, redact)),
        ("Would a check have stopped it?", details.policies(app, dossier.rule)),
    ]


def _worst_apps(fleet: FleetDossier) -> list[Block]:
    rows: list[list[Line]] = [
        [
            [state_of(found)],
            [when(found.first_at)],
            [found.model or ""],
            [size(found.lost) if found.lost else ""],
            [found.app, (f" (marked {found.mark})" if found.mark else "", "muted")],
        ]
        for found in fleet.worst
    ]
    headings = ["State", "Since", "Model", ">Characters lost", "App"]
    return [Grid(headings, rows, "Worst first. The triage command lists them all.")] if rows else []


def _in_words(rates: FleetRates) -> list[Block]:
    return [Paragraph(rates_answer(rates)), *(Paragraph([sentence]) for sentence in conclusions(rates))]


def _fleet(rates: FleetRates) -> list[Block]:
    if not rates.counts["refines"]:
        return _in_words(rates)
    length, periods = rates.over_time(_MOST_PERIODS)
    bars = [
        Bar(
            rate_in(period.counts, "restored").share,
            period_place(period.start, length),
            divider=period.switched_to or "",
        )
        for period in periods
    ]
    caption = f"The share of edits that a restore followed, by {period_name(length)}."
    return [
        *_in_words(rates),
        Bars(caption, bars, fine_percent(max(bar.value for bar in bars))),
        _grid(tables.rates_table(rates), "Rate", "95% range"),
        _grid(tables.losses_table(rates), "Share", "95% range"),
        *([_grid(tables.tokens_table(rates), "Middle half")] if rates.has_tokens else []),
        Paragraph([(f"Counted: edits {selected(rates)}.", "muted")]),
    ]


def _grid(table: tables.Table, *further: str) -> Grid:
    """Each part of a cell gets a column of its own: the first under the model's name, then the `further`."""
    headings = ["", *(f">{heading}" for model in table.headings[1:] for heading in (model, *further))]
    rows: list[list[Line]] = []
    for label, *cells in table.rows:
        words = plain(*label.parts)
        parts = (part for cell in cells for part in [*cell.parts, *[""] * len(further)][: 1 + len(further)])
        rows.append(
            [["· " * (len(words) - len(words.lstrip())) + words.lstrip()], *([part] for part in parts)]
        )
    return Grid(headings, rows, f"{table.title} ({table.note})")
