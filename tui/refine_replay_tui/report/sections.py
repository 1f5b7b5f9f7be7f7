"""The report's outline, and its parts on the whole fleet."""

from datetime import UTC, datetime

from refine_replay.fleet.dossier import Dossier, without_words
from refine_replay.fleet.rates import FleetRates, rate_in
from refine_replay.wording import plural, size, when
from refine_replay_tui.report import app_sections
from refine_replay_tui.report.document import Bar, Bars, Block, Document, Grid, Paragraph
from refine_replay_tui.signs import plain
from refine_replay_tui.text.fleet import tables
from refine_replay_tui.text.fleet.numbers import fine_percent, period_name, period_place
from refine_replay_tui.text.fleet.words import before_the_switch, conclusions, rates_answer, selected
from refine_replay_tui.text.incidents import fleet_answer, state_of, story_answer, unjudged_words
from refine_replay_tui.text.story.told import Line

_MOST_PERIODS = 72


def compose(dossier: Dossier, *, redact: bool, with_fleet: bool) -> Document:
    app = dossier.app and (without_words(dossier.app) if redact else dossier.app)
    notices = ["This report is on synthetic data: no real customer or model is in it."] * dossier.is_synthetic
    notices += ["Requests, code, names in code, error messages, notes and screenshots are left out."] * redact
    sections: list[tuple[str, list[Block]]] = []
    if app:
        sections += [
            ("What happened", app_sections.what_happened(app, redact)),
            ("Timeline", app_sections.timeline(app)),
            ("The cause, step by step", app_sections.cause(app, dossier.rule, redact)),
            ("What each policy would have done", app_sections.policies(app, dossier.rule)),
            ("Who else is affected", _others(dossier, with_fleet)),
            ("The version to restore", app_sections.restoring(app, dossier.snapshot_name, dossier.rule)),
        ]
    if with_fleet:
        sections.append(("The fleet", _fleet(dossier.rates)))
    gist = app_sections.gist(app, dossier.rule) if app else []
    if (pair := dossier.rates.old_and_new) and (with_fleet or gist):
        gist.insert(2, ("Fleet", [*rates_answer(dossier.rates), " ", before_the_switch(*pair)]))
    return Document(
        title=f"Incident report: {app.story.app}" if app else "Fleet report",
        byline=(
            f"Written {when(datetime.now(UTC))} by refine-replay, from data that reaches {when(dossier.reaches)}. "
            f"Judged by the {dossier.rule} rule. Times are UTC."
        ),
        notices=notices,
        answer=story_answer(app.story) if app else _fires(dossier),
        gist=gist,
        sections=[(heading, blocks) for heading, blocks in sections if blocks],
    )


def _fires(dossier: Dossier) -> Line:
    return [*fleet_answer(dossier.totals, None), (unjudged_words(dossier.verdicts), "muted")]


def _others(dossier: Dossier, with_fleet: bool) -> list[Block]:
    if dossier.totals.apps == 1:
        return [Paragraph(["The snapshot holds no other app."])]
    counted = f"Among all {plural(dossier.totals.apps, 'app')}, this one included: "
    blocks: list[Block] = [Paragraph([counted, *_fires(dossier)])]
    if not with_fleet and dossier.rates.old_and_new:
        blocks += _in_words(dossier.rates)
    rows: list[list[Line]] = [
        [
            [state_of(found)],
            [when(found.first_at)],
            [found.model or ""],
            [f"{found.events:,}"],
            [size(found.lost) if found.lost else ""],
            [found.app, (f" (marked {found.mark})" if found.mark else "", "muted")],
        ]
        for found in dossier.others
    ]
    headings = ["State", "Since", "Model", ">Events", ">Lost", "App"]
    caption = "Other apps, worst first. The triage command lists them all."
    return [
        *blocks,
        Grid(headings, rows, caption) if rows else Paragraph(["No other app has had an incident."]),
    ]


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
    caption = f"Refines that were restored next, by {period_name(length)}."
    return [
        *_in_words(rates),
        Bars(caption, bars, fine_percent(max(bar.value for bar in bars))),
        _grid(tables.rates_table(rates), "Rate", "Interval"),
        _grid(tables.losses_table(rates), "Share", "Interval"),
        *([_grid(tables.tokens_table(rates), "Middle half")] if rates.has_tokens else []),
        Paragraph([(f"Counted: refines {selected(rates)}.", "muted")]),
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
