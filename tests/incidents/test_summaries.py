import pytest

from refine_replay.incidents.summaries import harm_done
from refine_replay.model.verdicts import FieldCheck, Finding, Judgement

GONE = FieldCheck("js", True, 0, 4, 70_000, 800, ("a", "b", "c", "d"), 0.01)
HOLLOWED = FieldCheck("src/shop/index.js", True, 99, 100, 70_000, 21_000, ("e",), 0.26)
UNDEFINED = Finding("dangling", "blocker", "src/app.js", 7, "`cart.add` is defined nowhere. Define it.")


@pytest.mark.parametrize(
    ("verdict", "checked", "findings", "said"),
    [
        ("destroyed", (HOLLOWED, GONE), (), "js 70k → 800 (+1 field), lost a, b, c and 1 more"),
        ("destroyed", (HOLLOWED,), (), "shop/index.js 70k → 21k, lost 74% of its code"),
        ("broken", (), (UNDEFINED, UNDEFINED), "app.js:7 `cart.add` is defined nowhere. Define it (+1)"),
        ("ok", (), (), ""),
    ],
)
def test_a_judgement_in_one_line(verdict, checked, findings, said):
    assert harm_done(Judgement("substance", 1, verdict, checked, findings)) == said
