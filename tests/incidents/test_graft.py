"""What a graft puts back, what it keeps, and what it leaves."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refine_replay.incidents.graft.grafting import Grafting
from tests.histories import script

REMARK = "  // ... keep existing code\n"
ICONS = 'import { Save, Trash } from "lucide-react";\n'
API = 'import { send } from "./api";\n'
SAVE = """  const save = async () => {
    setBusy(true);
    try {
      const answer = await send("/orders", { basket, coupon: basket.coupon });
      if (answer.refused) {
        alert(`The order was refused: ${answer.reason}`);
        return;
      }
      localStorage.setItem("last-order", answer.number);
    } finally {
      setBusy(false);
    }
  };
"""
SUMMARY = """      <section className="summary">
        <h2>Your order</h2>
        <ul>
          {basket.lines.map((line) => (
            <li key={line.id}>
              {line.title} costs {line.price}
              <Trash onClick={() => basket.remove(line)} />
            </li>
          ))}
        </ul>
        <p>Delivery takes three working days</p>
      </section>
"""
PAGE = f"""import {{ useState }} from "react";
{ICONS}{API}
export default function Checkout({{ basket }}) {{
  const [busy, setBusy] = useState(false);
{"  "}
{SAVE}
  return (
    <main>
      <h1>Checkout</h1>
{SUMMARY}      <button disabled={{busy}} onClick={{save}}><Save /> Pay now</button>
    </main>
  );
}}
"""
OTHERS = {
    "src/api.js": "export const send = (path, body) => fetch(path, { body });\n",
    "src/main.jsx": 'import Checkout from "./Checkout";\nwindow.page = Checkout;\n',
}


def shop(page=PAGE, **more):
    return {**OTHERS, "src/Checkout.jsx": page, **more}


def later(text):
    return text.replace("<h1>Checkout</h1>", "<h1>Pay for your order</h1>") + "export const VERSION = 2;\n"


def grafted(parent, output, onto=None):
    return Grafting(parent, output, output if onto is None else onto).graft()


LOSSES = {
    "function": PAGE.replace(SAVE, "").replace(API, ""),
    "function and its blank line": PAGE.replace(f"{SAVE}\n", "").replace(API, ""),
    "function, with a placeholder": PAGE.replace(SAVE, REMARK).replace(API, ""),
    "element": PAGE.replace(SUMMARY, "").replace(", Trash", ""),
    "element, with a placeholder": PAGE.replace(SUMMARY, "      {/* rest unchanged */}\n").replace(
        ", Trash", ""
    ),
    "both": PAGE.replace(SAVE, REMARK).replace(SUMMARY, "      {/* ... keep existing code */}\n"),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_true_head_comes_back_to_the_letter(loss, ending):
    sides = (PAGE, LOSSES[loss], later(LOSSES[loss]), later(PAGE))
    parent, output, onto, true = (shop(text.replace("\n", ending)) for text in sides)
    graft = grafted(parent, output, onto)
    assert (graft.fields, graft.is_complete, graft.judgement.verdict) == (true, True, "ok")


@settings(max_examples=20)
@given(st.integers(0, 8), st.integers(3, 6), st.integers(0, 14), st.booleans())
def test_later_work_is_never_lost(first, count, spot, has_remark):
    functions = [script(1, number) for number in range(15)]
    kept = [*functions[:first], "// ... keep existing code\n" * has_remark, *functions[first + count :]]
    newer = [*kept[:spot], script(1, 40), *kept[spot:]]
    graft = grafted({"js": "".join(functions)}, {"js": "".join(kept)}, {"js": "".join(newer)})
    assert [graft.fields["js"].count(one) for one in (*functions, script(1, 40))] == [1] * 16
    assert "keep existing" not in graft.fields["js"]


def test_a_look_alike_is_not_taken_for_the_lost_element():
    twice = PAGE.replace(SUMMARY, SUMMARY.replace("Your order", "On a phone") + SUMMARY)
    assert grafted(shop(twice), shop(twice.replace(SUMMARY, ""))).fields == shop(twice)


@pytest.mark.parametrize("remark", ["", "      {/* ... keep existing code */}\n"])
def test_an_emptied_element_is_filled_and_not_doubled(remark):
    other = "      <Card>\n        <p>Gift wrapping is free</p>\n      </Card>\n"
    page = PAGE.replace(SUMMARY, f"{other}      <Card>\n{SUMMARY}      </Card>\n")
    assert grafted(shop(page), shop(page.replace(SUMMARY, remark))).fields == shop(page)


def test_of_two_unexplained_removals_in_an_edit_that_did_work_only_the_likelier_is_taken():
    functions = [script(1, number) for number in range(30)]
    kept = [*functions[:2], *functions[5:12], *functions[17:], "const opened = Date.now();\n"]
    graft = grafted({"js": "".join(functions)}, {"js": "".join(kept)})
    assert [one in graft.fields["js"] for one in (functions[3], functions[14])] == [False, True]
    assert not graft.is_complete and "on purpose" in graft.left[0].why


def test_a_piece_goes_between_the_lines_that_stood_around_it_though_they_were_wrapped_since():
    def wrapped(text):
        notes = "".join(f"      <p>Note {number} on returns and refunds</p>\n" for number in range(2))
        text = text.replace("<h1>Checkout</h1>\n", "<Banner />\n      <h1>Checkout</h1>\n")
        return text.replace("    </main>", f"{notes}    </main>").replace("main>", "article>")

    damaged = PAGE.replace(SUMMARY, "")
    assert grafted(shop(), shop(damaged), shop(wrapped(damaged))).fields == shop(wrapped(PAGE))


def test_a_look_alike_is_not_taken_for_a_function_that_is_still_called():
    def newer(text):
        return text.replace("  return (", SAVE.replace("const save", "const repeat") + "\n  return (")

    damaged = PAGE.replace(f"{SAVE}\n", "")
    result = grafted(shop(), shop(damaged), shop(newer(damaged))).fields["src/Checkout.jsx"]
    assert SAVE in result and "const repeat" in result


def test_a_function_comes_back_though_the_edit_wrote_a_look_alike_of_it():
    repeat = SAVE.replace("const save", "const repeat")
    page = PAGE.replace(SAVE, f"{SAVE}\n{repeat}")
    assert grafted(shop(), shop(page.replace(SAVE, REMARK))).fields == shop(page)


def test_a_placeholder_in_place_of_a_comment_does_not_excuse_a_removal():
    functions = [script(1, number) for number in range(30)]
    kept = ["// ... keep existing code\n", *functions[:12], *functions[17:], "const opened = Date.now();\n"]
    graft = grafted({"js": "".join(["// The prices.\n", *functions])}, {"js": "".join(kept)})
    assert functions[14] in graft.fields["js"]


def test_a_name_comes_back_into_an_import_without_changing_its_layout():
    icons = 'import {\n  Save, Star,\n  Trash,\n} from "lucide-react";\n'
    page = PAGE.replace(ICONS, icons)
    damaged = page.replace(SUMMARY, "").replace("\n  Trash,", "")
    parent, output, onto, true = map(
        shop, (page, damaged, *(text.replace("Save, S", "Save, Sun, S") for text in (damaged, page)))
    )
    assert grafted(parent, output, onto).fields == true


def test_a_later_change_to_an_emptied_element_is_kept():
    element = f'    <div id="top">\n{SUMMARY}    </div>\n'
    page = f"{ICONS}export const Summary = ({{ basket }}) => {{\n  return (\n{element}  );\n}};\n"
    emptied = page.replace(SUMMARY, "")
    sides = (page, emptied, emptied.replace('"top"', '"summary"'), page.replace('"top"', '"summary"'))
    parent, output, onto, true = ({"src/Summary.jsx": text} for text in sides)
    assert grafted(parent, output, onto).fields == true


def assert_true_head(page, without, since):
    sides = (page, without(page), since(without(page)), since(page))
    parent, output, onto, true = map(shop, sides)
    assert grafted(parent, output, onto).fields == true


def test_a_placeholder_marks_the_spot_though_its_neighbours_changed_their_order():
    guard = "  if (!basket) {\n    return <p>Your basket is still empty</p>;\n  }\n\n"
    assert_true_head(
        PAGE.replace(SAVE, guard + SAVE),
        lambda text: text.replace(SAVE, REMARK),
        lambda text: text.replace(guard, "").replace("  return (", f"{guard}  return ("),
    )


def test_an_emptied_element_is_filled_though_its_attributes_were_put_on_lines_since():
    assert_true_head(
        PAGE.replace(SUMMARY, f'      <Card id="top" wide>\n{SUMMARY}      </Card>\n'),
        lambda text: text.replace(SUMMARY, ""),
        lambda text: text.replace(' id="top" wide>', '\n        id="top"\n        wide\n      >'),
    )


def test_a_piece_goes_under_a_newer_heading_that_heads_nothing():
    newer = "\n      <Banner />\n\n      {/* What is in the basket */}\n"
    assert_true_head(
        PAGE.replace(SUMMARY, f"{SUMMARY}\n"),
        lambda text: text.replace(SUMMARY, ""),
        lambda text: text.replace("</h1>\n", f"</h1>\n{newer}"),
    )


def test_a_component_of_which_only_a_placeholder_is_left_keeps_its_later_change():
    element = f'    <div id="top">\n     <div>\n{SUMMARY}     </div>\n    </div>\n'
    assert_true_head(
        f"{ICONS}export default function Summary({{ basket }}) {{\n  return (\n{element}  );\n}}\n",
        lambda text: text.replace(SUMMARY, "      {/* ... keep existing code */}\n"),
        lambda text: text.replace('"top"', '"summary"'),
    )


def test_an_import_stays_with_those_of_its_folder():
    assert_true_head(
        PAGE.replace(API, f'{API}import "./theme.css";\n'),
        lambda text: text.replace(SAVE, REMARK).replace(API, ""),
        lambda text: text.replace(ICONS, f'{ICONS}import "reset.css";\n'),
    )


def test_the_first_element_stays_the_first():
    assert_true_head(
        PAGE.replace("      <h1>Checkout</h1>\n", ""),
        lambda text: text.replace(SUMMARY, ""),
        lambda text: text.replace("      <button", "      <Coupon />\n      <button"),
    )


def test_an_element_comes_back_though_a_copy_of_it_serves_a_second_menu():
    menu = f"      <Menu>\n        <Opener />\n{SUMMARY}      </Menu>\n"
    phone = f"export const Phone = ({{ basket }}) => (\n{menu});\n"
    assert_true_head(
        PAGE.replace(SUMMARY, menu),
        lambda text: text.replace(SUMMARY, "      {/* ... keep existing code */}\n"),
        lambda text: text + phone,
    )


def test_a_name_comes_back_into_the_import_that_it_stood_in():
    assert_true_head(
        PAGE,
        lambda text: text.replace(SUMMARY, "").replace(", Trash", ""),
        lambda text: 'import { Sun } from "lucide-react";\n' + text,
    )


def test_a_newer_blank_first_line_does_not_part_the_imports():
    assert_true_head(
        API + PAGE.replace(API, ""),
        lambda text: text.replace(SAVE, REMARK).replace(API, ""),
        lambda text: f"\n{text}",
    )


def test_a_helper_that_became_the_default_export_of_another_file_is_imported_and_not_doubled():
    helper = script(1, 0)
    name = helper.split()[1].partition("(")[0]
    page = PAGE.replace("setBusy(true);", f"{name}();").replace("export default", f"{helper}export default")
    lost = page[page.index("  const save") : page.index("\n  return (")]
    output = shop(
        page.replace(helper, "").replace(lost, REMARK), **{"src/helper.js": f"export default {helper}"}
    )
    result = grafted(shop(page), output).fields["src/Checkout.jsx"]
    assert lost in result and helper not in result and f'import {name} from "./helper.js";' in result


def test_one_common_line_does_not_draw_a_piece_into_another_file():
    parent, output = (
        {"src/orders.js": f'"use client for orders"\n\n{script(6, 0)}'},
        {"src/orders.js": '"use client for orders"\n'},
    )
    onto = {"src/orders.js": "'use client for orders';\n", "src/other.js": '"use client for orders"\n'}
    assert grafted(parent, output, onto).changed == ["src/orders.js"]


def test_an_import_of_a_file_that_is_gone_leads_where_its_other_users_turned():
    user = 'import { send } from "./api";\nwindow.ping = () => send("/ping");\n'
    client = {"src/client.js": "export const send = (path) => navigator.sendBeacon(path);\n"}
    parent = shop(**client, **{"src/ping.js": user})
    output = {**parent, "src/Checkout.jsx": LOSSES["function"]}
    onto = {**output, "src/ping.js": user.replace("./api", "./client")}
    del onto["src/api.js"]
    assert grafted(parent, output, onto).fields == {
        **onto,
        "src/Checkout.jsx": PAGE.replace("./api", "./client.js"),
    }


def test_a_later_comment_is_no_placeholder():
    note = "  // e.g. the rest of the code is unchanged ...\n  const note = 1;\n"
    onto = LOSSES["function"].replace("  return (", f"{note}  return (")
    assert note in grafted(shop(), shop(LOSSES["function"]), shop(onto)).fields["src/Checkout.jsx"]


def test_a_renamed_file_is_followed():
    def renamed(page):
        main = OTHERS["src/main.jsx"].replace("./Checkout", "./Payment")
        return {**OTHERS, "src/main.jsx": main, "src/Payment.jsx": page}

    damaged = LOSSES["function, with a placeholder"]
    assert grafted(shop(), shop(damaged), renamed(later(damaged))).fields == renamed(later(PAGE))


def test_what_has_come_back_is_not_doubled():
    graft = grafted(shop(), shop(LOSSES["function"]), shop(later(PAGE)))
    assert (graft.changed, graft.left, [piece.name for piece in graft.present]) == ([], [], ["save"])


def test_a_piece_with_no_home_is_left_with_its_text():
    graft = grafted(shop(), shop(LOSSES["function"]), OTHERS)
    [left] = graft.left
    assert (graft.changed, left.name, left.text) == ([], "save", SAVE)
    assert "its file has been deleted" in left.why


def test_a_piece_whose_parameter_is_gone_is_left():
    output = LOSSES["element, with a placeholder"].replace(SAVE, "  const save = () => setBusy(true);\n")
    graft = grafted(shop(), shop(output.replace("{ basket }", "order")))
    assert "basket" not in graft.fields["src/Checkout.jsx"]
    assert any("`basket` is used here and defined nowhere" in left.why for left in graft.left)


def test_a_removal_beside_a_plain_accident_comes_back_only_if_asked_for():
    output = shop(later(LOSSES["function, with a placeholder"].replace(SUMMARY, "")))
    grafting = Grafting(shop(), output, output)
    [left] = grafting.graft().left
    assert (left.text, "on purpose" in left.why) == (SUMMARY, True)
    assert grafting.graft(lambda _: True).fields == shop(later(PAGE))


def test_an_export_that_is_still_imported_comes_back():
    output = PAGE.replace("export default function", "export function")
    graft = grafted(shop(), shop(output))
    assert graft.fields == shop(f"{output}\nexport default Checkout;\n")
    assert [finding.field for finding in graft.mended] == ["src/main.jsx"]


def test_an_import_that_is_still_used_comes_back():
    graft = grafted(shop(), shop(PAGE.replace(API, "")))
    assert (graft.fields, [piece.name for piece in graft.taken]) == (shop(), ["import of send"])


def test_one_name_of_a_declaration_comes_back_beside_a_newer_one():
    parent = PAGE.replace(
        "  const [busy", "  const { user, coupon } = window.session();\n  const [busy"
    ).replace("coupon: basket.coupon", "coupon")
    output = parent.replace("{ user, coupon } = window.session()", "user = window.currentUser").replace(
        parent[parent.index("  const save") : parent.index("\n  return (")], REMARK
    )
    text = grafted(shop(parent), shop(output)).fields["src/Checkout.jsx"]
    assert "const { coupon } = window.session();" in text
    assert "const user = window.currentUser;" in text


def test_a_deleted_file_that_is_still_imported_comes_back():
    output = {name: text for name, text in shop().items() if name != "src/api.js"}
    assert grafted(shop(), output).fields == shop()


PYTHON = """import csv
import json


def load(path):
    with open(path) as file:
        return json.load(file)


def export(orders, path):
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["number", "customer", "total"])
        for order in orders:
            writer.writerow([order["number"], order["customer"], sum(order["prices"])])
    return len(orders)


print(export(load("orders.json"), "orders.csv"))
"""


def test_a_line_that_hands_over_to_new_code_is_no_stub():
    headers = """export const headers = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Headers": "authorization, x-client-info, apikey, content-type",
  "Access-Control-Allow-Methods": "GET, POST, OPTIONS",
};
"""
    handed_over = 'import { headersFor } from "./cors";\nexport const headers = headersFor(null);\n'
    users = {"main.js": 'import { headers, step0, step1 } from "./helpers";\nstep0(step1(headers));\n'}
    step = SAVE.replace("async ()", "async (basket, send, setBusy)")
    steps = "".join(f"export {step.strip().replace('save', f'step{n}')}\n" for n in range(2))
    parent = {**users, "helpers.js": headers + steps}
    output = {**users, "helpers.js": handed_over, "cors.js": "export const headersFor = (to) => ({ to });\n"}
    graft = grafted(parent, output)
    assert graft.fields["helpers.js"].startswith(handed_over)
    assert [piece.name for piece in graft.taken] == ["step0", "step1"]
    assert [(one.name, one.why) for one in graft.left] == [
        ("headers", "it would take the place of 1 newer line")
    ]


@pytest.mark.parametrize("stub", ["pass", "raise NotImplementedError", "# ... rest unchanged\n    pass"])
def test_a_stub_gives_way_to_the_body(stub):
    body = PYTHON[PYTHON.index('with open(path, "w"') : PYTHON.index("\n\n\nprint")]
    output = {"main.py": PYTHON.replace(body, stub).replace("import csv\n", "")}
    assert grafted({"main.py": PYTHON}, output).fields == {"main.py": PYTHON}


ACCENTED = script(8) + 'alert("Café fermé, réouverture après l\'été à Besançon");\n'
TEXT_DAMAGE = {
    "a marker": ACCENTED + ">>>>>>> REPLACE\n",
    "a second copy": ACCENTED * 2,
    "mojibake": ACCENTED.encode().decode("latin-1"),
    "a cut-off": ACCENTED[:700],
}


@pytest.mark.parametrize("damage", TEXT_DAMAGE)
def test_mechanical_damage_is_undone_and_later_work_kept(damage):
    newer = "const opened = Date.now();\n"
    graft = grafted({"js": ACCENTED}, {"js": TEXT_DAMAGE[damage]}, {"js": newer + TEXT_DAMAGE[damage]})
    assert (graft.fields, graft.is_complete) == ({"js": newer + ACCENTED}, True)


def test_an_edit_that_lost_nothing_has_no_pieces():
    graft = grafted(shop(), shop(later(PAGE)))
    assert (graft.pieces, graft.is_complete) == ([], False)
