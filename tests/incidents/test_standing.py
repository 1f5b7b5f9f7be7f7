"""What damage means for the newest version."""

import json

import pytest

from refine_replay.incidents.standing.requests import asking_words
from tests.histories import FRAGMENT, app, history, restore, script, written

PAGE = '<div id="root"></div><script type="module" src="/src/main.jsx"></script>'
PACKAGE = json.dumps({"dependencies": {"react": "19", "react-router-dom": "7"}})
BASKET_ROUTE = '<Route path="/basket" element={<Home />} />'


def used(code):
    names = [line.split()[1].partition("(")[0] for line in code.splitlines() if line.startswith("function")]
    return f"{code}window.steps = [{', '.join(names)}];\n"


ORDERS = used(script())


def shop(routes=BASKET_ROUTE, orders=ORDERS, loads='import "./orders.js";', **others):
    """A small React app. `others` are further files of src/, and None leaves one out."""
    main = f"""import React from "react";
import {{ Routes, Route, Link }} from "react-router-dom";
import {{ money }} from "./money.js";
{loads}
const Home = () => <Link to="/basket">Basket</Link>;
export const App = () => <Routes><Route path="/" element={{<Home price={{money(1)}} />}} />{routes}</Routes>;
"""
    files = {"main.jsx": main, "money.js": MONEY, "orders.js": orders}
    files |= {f"{name}.js": text for name, text in others.items()}
    fields = {f"src/{name}": text for name, text in files.items() if text is not None}
    return {"fields": {"index.html": PAGE, "package.json": PACKAGE, **fields}}


MONEY = "export function money(cents) {\n  return `${(cents / 100).toFixed(2)} euros`;\n}\n"
GOOD, GUTTED, DEAD_LINK = shop(), shop(orders=FRAGMENT), shop(routes="")


@pytest.fixture
def standings(cli, tmp_path):
    def scan(*events, rule="substance"):
        rows = cli("scan", written(tmp_path, history(*events)), "--rule", rule, "--json").json
        return {row["id"]: row["standing"] for row in rows if row["verdict"] in ("destroyed", "broken")}

    return scan


def asking(request, event):
    return {**event, "request": request}


def test_a_live_fault_is_told_in_plain_words(cli, tmp_path):
    path = written(tmp_path, history(GOOD, asking("Tidy the menu", DEAD_LINK)))
    [found] = cli("triage", path, "--json").json
    assert (found["state"], found["standing"]) == ("damaged", "breaks")
    assert (
        found["today"] == "the Basket link in src/main.jsx goes to /basket, which has had no route since v2"
    )
    assert found["today"] in cli("triage", path).out.splitlines()[0]


def test_a_dead_link_is_no_reason_to_throw_later_work_away(cli, tmp_path):
    path = written(tmp_path, history(GOOD, DEAD_LINK, shop(routes="", extra="")))
    assert cli("recover", path).out.startswith("Mend shop in place")
    assert cli("recover", path, "--version", "v1").out.startswith("Restore shop to v1")


def test_a_fault_that_was_mended_and_came_back_belongs_to_the_later_edit(standings):
    assert standings(GOOD, DEAD_LINK, GOOD, DEAD_LINK) == {"v2": "superseded", "v4": "breaks"}


def relinked(event, links):
    main = event["fields"]["src/main.jsx"].replace('<Link to="/basket">Basket</Link>', links)
    return {"fields": event["fields"] | {"src/main.jsx": main}}


def test_the_later_edit_keeps_the_blame_when_the_line_is_reworded(standings):
    cart = '<Link to="/basket">Cart</Link>'
    found = standings(GOOD, DEAD_LINK, relinked(GOOD, cart), relinked(DEAD_LINK, cart), DEAD_LINK)
    assert found == {"v2": "superseded", "v4": "breaks"}


def test_a_second_dead_link_that_is_gone_takes_no_blame_for_the_first(standings):
    one = relinked(DEAD_LINK, '<>\n<Link to="/basket">Basket</Link>\n</>')
    two = relinked(DEAD_LINK, '<>\n<Link to="/basket">Basket</Link>\n<Link to="/basket">Pay</Link>\n</>')
    assert standings(GOOD, one, two, one) == {"v2": "breaks", "v3": "superseded"}


def test_a_restore_to_a_fault_blames_its_edit_and_not_an_undone_twin(standings):
    assert standings(GOOD, DEAD_LINK, GOOD, DEAD_LINK, restore("v2")) == {"v2": "breaks", "v4": None}


def test_a_fault_that_a_restore_left_in_place_still_breaks(standings):
    assert standings(GOOD, DEAD_LINK, {**restore("v1"), **DEAD_LINK}) == {"v2": "breaks"}


def test_a_fault_counts_only_while_its_file_is_loaded(standings):
    faulty = 'import { tax } from "./tax.js";\nwindow.rate = tax;\n'
    unloaded, loaded = (
        shop(extra=faulty),
        shop(extra=faulty, loads='import "./orders.js"; import "./extra.js";'),
    )
    assert standings(GOOD, unloaded) == {"v2": "superseded"}
    assert standings(GOOD, unloaded, loaded) == {"v2": "breaks"}


@pytest.mark.parametrize("rule", ["substance", "names-size"])
def test_no_words_excuse_a_removed_export_that_is_still_imported(standings, rule):
    before = shop(money=MONEY + used(script(start=50)))
    removed = asking("Refactor, and remove the old helpers", shop(money="export const rate = 1;\n"))
    later = shop(money="export const rate = 2;\n")
    later["fields"]["src/main.jsx"] = "// The shop\n" + later["fields"]["src/main.jsx"].replace(
        "{ money }", "{ money, rate }"
    )
    assert standings(before, removed, later, rule=rule) == {"v2": "breaks"}


def test_a_fault_that_only_the_parent_reveals_still_breaks(standings):
    js = script() + 'document.getElementById("total").textContent = "0";\n'
    with_total, without = app(js, html='<h1>Shop</h1><p id="total">Sum</p>'), app(js, html="<h1>Shop</h1>")
    later = {**without, "js": "// Totals\n" + js}
    assert standings({"fields": with_total}, {"fields": without}, {"fields": later}) == {"v2": "breaks"}


def reworked(count):
    return [shop(orders=FRAGMENT + f"window.round = {number};\n") for number in range(count)]


@pytest.mark.parametrize(
    ("afterwards", "standing"),
    [
        ([], "missing"),
        ([shop(orders=FRAGMENT + used(script(2, start=90)))], "missing"),
        ([shop(orders=None, sales=FRAGMENT, loads='import "./sales.js";')], "missing"),
        ([GOOD], "superseded"),
        (
            [shop(orders=FRAGMENT, sales=used(script()), loads='import "./orders.js"; import "./sales.js";')],
            "superseded",
        ),
        ([shop(orders=used(script(25, start=90)))], "superseded"),
        (reworked(6), "superseded"),
        ([shop(orders=FRAGMENT, loads="")], "superseded"),
        ([restore("v1")], None),
    ],
    ids=[
        "nothing",
        "built upon",
        "renamed",
        "back",
        "back elsewhere",
        "rewritten",
        "reworked",
        "unloaded",
        "undone",
    ],
)
def test_whether_a_loss_is_still_missing(standings, afterwards, standing):
    assert standings(GOOD, GUTTED, *afterwards)["v2"] == standing


def test_losing_the_rest_of_a_file_mends_nothing(standings):
    found = standings(shop(orders=used(script(120))), shop(orders=used(script(25))), GUTTED)
    assert found == {"v2": "missing", "v3": "missing"}


def test_a_loss_that_came_back_stays_settled_when_it_is_lost_again(standings):
    assert standings(GOOD, GUTTED, GOOD, GUTTED) == {"v2": "superseded", "v4": "missing"}


@pytest.mark.parametrize(("files", "standing"), [(1, "missing"), (25, "superseded")])
def test_only_long_work_across_the_app_outgrows_a_loss(standings, files, standing):
    later = [
        shop(orders=FRAGMENT, **{f"part{part}": f"export const n = {edit};\n" for part in range(files)})
        for edit in range(100)
    ]
    assert standings(GOOD, GUTTED, *later) == {"v2": standing}


@pytest.mark.parametrize(
    ("files", "edits", "standing"), [(8, 10, "superseded"), (8, 9, "missing"), (2, 10, "missing")]
)
def test_a_rework_of_many_files_is_accepted_by_building_on_it(standings, files, edits, standing):
    parts = {f"part{part}": "export const n = 0;\n" for part in range(files)}
    later = [shop(orders=FRAGMENT, **parts, more=f"export const n = {edit};\n") for edit in range(edits)]
    assert standings(GOOD, shop(orders=FRAGMENT, **parts), *later) == {"v2": standing}


@pytest.mark.parametrize(("props", "standing"), [("onLike={alert}", "missing"), ("", "superseded")])
def test_a_loss_is_not_outgrown_while_its_component_is_given_a_prop_that_only_it_used(
    standings, props, standing
):
    def chat(body, **others):
        loads = f'import Bubble from "./Bubble.js";\nwindow.chat = <Bubble text="Hi" {props} />;'
        bubble = f"export default function Bubble({{ text, onLike }}) {{\n{body}  return text;\n}}\n"
        return shop(orders=None, loads=loads, Bubble=bubble, **others)

    later = [chat("", **{f"part{part}": f"// {edit}" for part in range(25)}) for edit in range(100)]
    assert standings(chat(f"{ORDERS}onLike();\n"), chat(""), *later) == {"v2": standing}


def test_a_lost_page_is_not_outgrown_while_a_link_may_lead_to_it(standings):
    site = {
        "package.json": json.dumps({"dependencies": {"next": "15", "react": "19"}}),
        "middleware.js": "export function middleware(request) { return NextResponse.rewrite(request.url); }",
        "app/page.jsx": 'export default () => <a href="/chat">Chat</a>;',
    }
    chat = {"app/chat/page.jsx": ORDERS + "export default () => <p>Chat</p>;"}
    later = [{"fields": site | {f"lib/{part}.js": f"// {edit}" for part in range(25)}} for edit in range(100)]
    assert standings({"fields": site | chat}, {"fields": site}, *later) == {"v2": "missing"}


def test_a_route_that_a_damaging_edit_took_away_is_missing_though_a_redirect_may_answer(cli, tmp_path):
    redirect = '<Route path="*" element={<Navigate to="/" />} />'
    loads = 'import "./orders.js";\nimport { Navigate } from "react-router-dom";'
    whole, without = (shop(routes=routes, loads=loads) for routes in (BASKET_ROUTE + redirect, redirect))
    broken = asking("Refactor the routes", shop(routes=redirect, loads=loads, money=None))
    [found] = cli("triage", written(tmp_path, history(whole, broken, without)), "--json").json
    assert found["standing"] == "missing"
    assert found["today"].endswith("no route since v2, though middleware or a redirect may answer it")


def test_a_lost_page_is_not_outgrown_while_its_dead_link_is_blamed_on_a_later_edit(standings):
    site = {
        "package.json": json.dumps({"dependencies": {"next": "15", "react": "19"}}),
        "app/page.jsx": 'export default () => <a href="/chat">Chat</a>;',
    }
    chat = {"app/chat/page.jsx": ORDERS + "export default () => <p>Chat</p>;"}
    unlinked = site | {"app/page.jsx": "export default () => <p>Chat</p>;"}
    later = [site | {f"lib/{part}.js": f"// {edit}" for part in range(25)} for edit in range(100)]
    versions = ({"fields": fields} for fields in (site | chat, site, unlinked, *later))
    assert standings(*versions) == {"v2": "missing", "v4": "breaks"}


def test_with_no_known_entry_point_a_loss_is_missing(standings):
    before, after = (
        {"fields": {"lib/orders.js": code, "lib/money.js": MONEY}} for code in (used(script()), FRAGMENT)
    )
    assert standings(before, after) == {"v2": "missing"}


def test_a_gutted_field_that_is_no_code_is_not_back_for_being_there(standings):
    before, after = ({"fields": app(notes=text)} for text in (script(), "To be written"))
    assert standings(before, after) == {"v2": "missing"}


def test_a_lost_entry_point_is_missing_though_nothing_is_loaded_now(standings):
    gone = {"fields": {name: text for name, text in GOOD["fields"].items() if not name.startswith("src/")}}
    del gone["fields"]["index.html"]
    assert standings(GOOD, gone) == {"v2": "missing"}


def test_a_requested_loss_is_a_guess_that_a_mark_overrules(cli, tmp_path):
    path = written(tmp_path, history(GOOD, asking("Remove the order steps", GUTTED)))
    ran = cli("triage", path)
    assert (ran.status, cli("triage", path, "--json").json[0]["state"]) == (0, "requested")
    assert "1 loss was probably asked for" in ran.out and "shop/v2" not in ran.out
    assert "the request says “Remove”" in cli("triage", path, "--all").out
    assert cli("recover", path, "--json").json["id"] == "v2"

    cli("mark", path, "v2", "confirmed")
    assert [(found["state"], found["standing"]) for found in cli("triage", path, "--json").json] == [
        ("damaged", "missing")
    ]
    assert cli("recover", path, "--json").json["id"] == "v1"


def test_nobody_asks_for_a_placeholder(standings):
    stump = shop(orders=used(script(5)) + "// ... rest of the code unchanged\n")
    assert standings(GOOD, asking("Refactor the orders", stump)) == {"v2": "missing"}


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("Remove the admin table", "Remove"),
        ("feat: migrate storage to PostgreSQL", "migrate"),
        ("Redirect every visitor to the new site", "Redirect every visitor to"),
        ("Do not touch the calendar. Delete the blog", "Delete"),
        ("Supprime la page de contact", "Supprime"),
        ("Add a field, please do not remove anything", None),
        ("Add allergies without deleting my app", None),
        ("You removed my form!", None),
        ("Remove trailing whitespace", None),
        ("Fix the delete button", None),
        ("Add a drop-down, with drag and drop", None),
        ("Run SQL migration", None),
        (None, None),
    ],
)
def test_the_words_that_ask_for_a_removal(request_, words):
    assert asking_words(request_) == words


def test_every_command_says_the_same_of_a_save_that_dropped_a_field(cli, tmp_path):
    path = written(
        tmp_path, history({"fields": app(spec={"tone": "calm"})}, {"kind": "save", "fields": app()})
    )
    assert cli("diff", path, "v2").out.startswith("✗ DROPPED: a save dropped spec")
    today = "spec has been gone since v2"
    for command in (["triage"], ["history", "shop"], ["diff", "v2"], ["recover", "shop"], ["report"]):
        assert today in cli(command[0], path, *command[1:]).out.replace("\\", ""), command
    assert cli("diff", path, "v2", "--json").json["verdict"] == "destroyed"
    assert cli("history", path, "--json").json["events"][1]["verdict"] == "destroyed"


def test_the_diff_of_a_restore_does_not_call_it_damage(cli, tmp_path):
    path = written(tmp_path, history({"fields": app(FRAGMENT)}, {"fields": app()}, restore("v1")))
    assert cli("diff", path, "v3").out.startswith("↺ RESTORE: it went back to v1")


def test_a_redacted_report_names_nothing_of_a_live_fault(cli, tmp_path):
    path = written(tmp_path, history(GOOD, DEAD_LINK))
    assert "basket" in cli("report", path).out
    assert "basket" not in cli("report", path, "--redact").out.lower()
