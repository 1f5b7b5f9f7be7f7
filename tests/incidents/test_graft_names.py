"""A graft declares, imports and exports each name once, and says truly what came back."""

from refine_replay.incidents.graft.grafting import Grafting

STEPS = "".join(
    f"  const step{n} = record(basket.lines[{n}], 'entry {n} of the order');\n" for n in range(12)
)
UPLOAD = f"  const upload = (basket) => {{\n{STEPS}  }};\n"
RECORD = {"log.js": "export const record = console.log;\n"}
IMPORT = 'import { record } from "./log";\n'


def grafted(parent, output, **others):
    parent, output = ({**RECORD, **others, "Form.jsx": text} for text in (parent, output))
    return Grafting(parent, output, output).graft()


def test_a_function_that_became_a_parameter_is_not_declared_again():
    def form(parameters, body):
        return f"{IMPORT}export function Form({{ {parameters} }}) {{\n{body}  return [title, upload];\n}}\n"

    graft = grafted(form("title", UPLOAD), form("title, upload", ""))
    assert (graft.changed, [piece.name for piece in graft.present]) == ([], ["upload"])


def test_an_import_that_comes_back_in_place_of_a_placeholder_is_not_called_left():
    rest = f"export function Form() {{\n{UPLOAD}  return upload;\n}}\n"
    limit = "const LIMIT = 10;\n"
    graft = grafted(IMPORT + limit + rest, f"// ... keep existing code\n{rest}")
    assert (graft.fields["Form.jsx"], graft.left) == (IMPORT + limit + rest, [])


def test_a_function_that_comes_back_with_its_export_is_exported_once():
    end = "  const title = document.title.trim();\n  return <h1>{title}</h1>;\n};\n"
    parent = f"{IMPORT}export const Form = (basket) => {{\n{STEPS}{end}"
    output = f"const Form = () => {{\n{end}\nexport default Form;\n"
    graft = grafted(parent, output, **{"main.js": 'import { Form } from "./Form";\nForm();\n'})
    assert graft.fields["Form.jsx"] == f"{parent}\nexport default Form;\n"


def test_the_comment_of_code_that_moved_does_not_come_back():
    total = "export function total(basket) {\n  return basket.lines.reduce((sum, line) => sum + line.price, 0);\n}\n"
    send = f"// Sends the order\nexport function send(basket) {{\n{STEPS}}}\n"
    parent = {**RECORD, "shop.js": f"{IMPORT}// Adds up\n{total}{send}export const name = 'shop';\n"}
    output = {**RECORD, "total.js": total, "shop.js": "export const name = 'shop';\n"}
    text = Grafting(parent, output, output).graft().fields["shop.js"]
    assert text == f"{IMPORT}{send}export const name = 'shop';\n"
