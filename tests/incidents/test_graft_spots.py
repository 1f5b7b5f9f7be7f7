"""Where a lost piece goes when later edits have changed the code around it."""

from refine_replay.incidents.graft.grafting import Grafting

IMPORT = 'import { money } from "money";\n'
CARD = """      <section className="card wide">
        <h2>Your order</h2>
        <ul>
          {basket.lines.map((line) => (
            <li key={line.id}>
              {line.title} costs {money(line.price)}
            </li>
          ))}
        </ul>
        <p>Delivery takes three working days</p>
      </section>
"""
TOTAL = """export function total(basket) {
  let sum = 0;
  for (const line of basket.lines) {
    if (line.isFree) {
      continue;
    }
    sum += line.price * line.count - line.discount;
  }
  const shipping = basket.isAbroad ? basket.postage : 0;
  return money(sum + shipping);
}
"""


def page(*parts):
    shown = f'    <main className="shop">\n{"".join(parts)}    </main>\n'
    return f"export default ({{ basket }}) => {{\n  return (\n{shown}  );\n}};\n"


def notes(word, count):
    return "".join(f'      <p id="{word}{n}">Read about {word} number {n}</p>\n' for n in range(count))


def grafted(parent, head, piece):
    """The piece and its import are taken out of both, and grafted onto what is left of the head."""
    output, onto = (text.replace(piece, "") for text in (parent, head))
    versions = IMPORT + parent, output, onto
    return Grafting(*({"Shop.jsx": text} for text in versions)).graft().fields["Shop.jsx"]


def test_a_newer_element_that_opens_alike_is_not_the_lost_one():
    above, below = notes("terms", 3), notes("returns", 3)
    newer = (
        '      <section className="card wide">\n        <h2>Gift vouchers are here</h2>\n      </section>\n'
    )
    head = page(newer, above, CARD, below)
    assert grafted(page(above, CARD, below), head, CARD).endswith(head)


def test_an_element_goes_back_into_its_holder_though_all_its_neighbours_were_replaced():
    head = page(CARD, "      <Footer basket={basket} />\n")
    assert grafted(page(CARD, notes("terms", 12)), head, CARD).endswith(head)


def test_comments_that_only_start_alike_do_not_show_the_spot():
    def comment(words):
        return f"/**\n * {words}\n * See the notes on {words}.\n */\n"

    count, empty = "export const count = (basket) => basket.size;\n", "export const empty = () => [];\n"
    start = f"{comment('Helpers')}\n{comment('Counts')}{count}\n{comment('Adds up')}{TOTAL}\n"
    head = f"{start}// A new basket.\n{empty}"
    assert grafted(f"{start}{comment('Starts')}{empty}", head, TOTAL).endswith(head)


def test_an_import_does_not_follow_its_function_to_the_placeholder():
    first, newer = 'import { load } from "shop";\n', 'import { save } from "disk";\n'
    tax = "// The tax\nexport const tax = (sum) => sum / 5;\n\n"
    parent, rest = f"{first}{IMPORT}\n{tax}// The sum\n{TOTAL}", f"\n// The sum, with postage\n{TOTAL}"
    output, onto = (
        text.replace(TOTAL, "// ... keep existing code\n").replace(IMPORT, "")
        for text in (parent, first + newer + rest)
    )
    result = Grafting(*({"shop.js": text} for text in (parent, output, onto))).graft().fields["shop.js"]
    assert result == first + IMPORT + newer + rest


def test_an_element_that_came_back_in_another_spot_is_not_doubled():
    above, below = notes("terms", 3), notes("returns", 3)
    parent, output, onto = (
        {"Shop.jsx": IMPORT + text}
        for text in (page(above, CARD, below), page(above, below), page(above, below, CARD))
    )
    graft = Grafting(parent, output, onto).graft()
    assert (graft.changed, len(graft.present)) == ([], 1)
