"""A review builds on the last one, and finds what a review from nothing would."""

import pytest

from refine_replay.incidents.standing import today
from tests.histories import history, restore, written
from tests.incidents.test_standing import DEAD_LINK, GOOD, GUTTED, MONEY, shop

EXPORTING, IMPORTING = (
    "export const a = 1;\nexport const b = 2;\n",
    'import { b } from "./late.js";\nwindow.b = b;\n',
)
WHOLE, LACKING = (shop(orders=IMPORTING, late=late) for late in (EXPORTING, "export const a = 1;\n"))


def unloaded(event, money=MONEY):
    return {
        "fields": event["fields"]
        | {"src/money.js": money, "src/main.jsx": shop(loads="")["fields"]["src/main.jsx"]}
    }


def with_money(event, money):
    return {"fields": event["fields"] | {"src/money.js": money}}


STEPS = {
    "an edit elsewhere": (
        [GOOD, DEAD_LINK],
        with_money(DEAD_LINK, f"{MONEY}// In euros.\n"),
        ["breaks"],
        False,
    ),
    "a loss that is back": ([GOOD, GUTTED], GOOD, ["superseded"], False),
    "a mended link": ([GOOD, DEAD_LINK], GOOD, ["superseded"], True),
    "a fault mended in another file": ([WHOLE, LACKING], WHOLE, ["superseded"], True),
    "a fault that goes out of use": ([WHOLE, LACKING], unloaded(LACKING), ["superseded"], True),
    "a fault that comes into use": (
        [WHOLE, LACKING, unloaded(LACKING)],
        unloaded(LACKING, f'import "./orders.js";\n{MONEY}'),
        ["breaks"],
        True,
    ),
    "new damage": (
        [GOOD, GUTTED],
        shop(routes="", orders=GUTTED["fields"]["src/orders.js"]),
        ["missing", "breaks"],
        True,
    ),
    "a restore": ([GOOD, DEAD_LINK], restore("v1"), [None], True),
}


@pytest.mark.parametrize(("before", "new", "standings", "checks_all"), STEPS.values(), ids=STEPS)
def test_the_whole_app_is_checked_again_only_if_blame_may_have_changed(
    cli, tmp_path, monkeypatch, before, new, standings, checks_all
):
    def damage(db, *events):
        cli("import", tmp_path / db, written(tmp_path, history(*events)))
        return [row for row in cli("scan", tmp_path / db, "--json").json if row["verdict"] != "ok"]

    at_once = damage("whole.db", *before, new)
    damage("stepwise.db", *before)
    checked, check = [], today.version_faults
    monkeypatch.setattr(today, "version_faults", lambda project: checked.append(project) or check(project))
    assert damage("stepwise.db", *before, new) == at_once
    assert [row["standing"] for row in at_once] == standings
    assert bool(checked) == checks_all
