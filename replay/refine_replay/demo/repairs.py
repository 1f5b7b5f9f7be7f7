"""Two runs of the real auto-fix loop over a synthetic site. Only the fixer's answers are scripted."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from refine_replay.checks.judge import version_findings
from refine_replay.demo.code import parts
from refine_replay.demo.recorder import NEW_MODEL, about
from refine_replay.model.fields import Fields
from refine_replay.model.records import Event
from refine_replay.verify.repair.loop import Fix, FixRequest, auto_fix
from refine_replay.verify.repair.record import event_from_run

_AT = datetime(2026, 10, 6, 11, 30, tzinfo=UTC)
_MONEY = 'export function {}(cents) {{\n  return (cents / 100).toFixed(2) + " €";\n}}\n'


def repair_events() -> Iterator[Event]:
    shop = parts("shop")
    main = 'import { formatPrice } from "./money.js";\n' + shop["src/main.js"]
    wanted = {**shop, "src/main.js": main.replace("+ total()", "+ formatPrice(total())")}
    unclosed = {"src/products.js": shop["src/products.js"].replace("];", "")}
    # Adding the file that is missing uncovers that it exports the wrong name.
    misnamed = {**wanted, "src/money.js": _MONEY.format("formatEuros")}
    mended = {**wanted, "src/money.js": _MONEY.format("formatPrice")}
    yield from _run("auto-fix-succeeds", 50108, wanted | unclosed, [wanted, misnamed, mended])
    yield from _run("auto-fix-stalls", 50109, wanted | unclosed, [wanted, misnamed, wanted, misnamed])


def _run(app: str, customer: int, broken: Fields, answers: list[Fields]) -> Iterator[Event]:
    def fixer(request: FixRequest) -> Fix:
        fields, turn = answers[request.round - 1], request.round
        return Fix(
            fields, input_tokens=2_100 + 160 * turn, output_tokens=420 - 35 * turn, by="scripted fixer"
        )

    shop, extra = parts("shop"), about(customer)
    first = _AT - timedelta(hours=1)
    yield Event(
        app, "r1", first, "generate", fields=shop, model=NEW_MODEL, request="A farm shop", extra=extra
    )
    run = auto_fix(broken, version_findings, fixer)
    yield event_from_run(
        run, app, "r2", _AT, shop, model=NEW_MODEL, request="Show prices in euros", extra=extra
    )
