"""What the tests of syntax, debris and references share."""

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit


def new_blockers(parent, output):
    """Line ends must not matter."""
    found = _blockers(parent, output)
    assert _blockers(_with_crlf(parent), _with_crlf(output)) == found
    return found


def _blockers(parent, output):
    found = [fault.as_finding() for fault in edit_faults(Edit(parent, output))]
    return [one for one in found if one.severity == "blocker" and not one.inherited]


def _with_crlf(fields):
    return {
        name: text.replace("\n", "\r\n") if isinstance(text, str) else text for name, text in fields.items()
    }


def checks_of(parent, output):
    return sorted({found.check for found in new_blockers(parent, output)})


def replaced(fields, field, old, new):
    assert old in fields[field]
    return {**fields, field: fields[field].replace(old, new)}


def without(fields, field):
    return {name: text for name, text in fields.items() if name != field}


PAGE_APP = {
    "html": """\
<main>
  <h1>Seed library</h1>
  <input id="seed-name">
  <button onclick="lendSeed()">Lend</button>
  <ul id="loans"></ul>
  <p id="hint">Bring the seeds back in autumn.</p>
</main>
""",
    "css": """\
main {
  max-width: 40rem;
  margin: 0 auto;
}

#loans li {
  padding: 4px 0;
  border-bottom: 1px solid #ddd;
}

button {
  color: white;
  background: seagreen;
}
""",
    "js": """\
const LIMIT = 5;
let loans = [];

function describe(loan) {
  return `${loan.name}, lent on ${loan.day}`;
}

function drawLoans() {
  const list = document.getElementById("loans");
  list.innerHTML = loans.map((loan) => `<li>${describe(loan)}</li>`).join("");
}

function lendSeed() {
  if (loans.length >= LIMIT) return;
  const name = document.getElementById("seed-name").value;
  loans.push({ name, day: new Date().toDateString() });
  drawLoans();
}

drawLoans();
""",
}

REACT_APP = {
    "package.json": '{\n  "dependencies": {\n    "react": "^18.3.0",\n    "clsx": "^2.0.0"\n  }\n}\n',
    "tsconfig.json": """\
{
  // comments are allowed here
  "compilerOptions": { "jsx": "react-jsx", "baseUrl": ".", "paths": { "@/*": ["./src/*"] }, },
}
""",
    "src/App.tsx": """\
import { useState } from "react";
import Shelf from "@/parts/Shelf";
import {
  countSeeds,
  sortSeeds,
} from "./seeds";
import type { Seed } from "./seeds";

export default function App({ seeds }: { seeds: Seed[] }) {
  const [isOpen, setOpen] = useState(false);
  const toggle = () => {
    setOpen(!isOpen);
  };
  return (
    <main>
      <h1>{countSeeds(seeds)} seeds</h1>
      <button onClick={toggle}>Show</button>
      {isOpen && <Shelf seeds={sortSeeds(seeds)} />}
    </main>
  );
}
""",
    "src/parts/Shelf.tsx": """\
export default function Shelf({ seeds }) {
  return <ul>{seeds.map((seed) => <li key={seed.name}>{seed.name}</li>)}</ul>;
}
""",
    "src/seeds.ts": """\
export interface Seed {
  name: string;
  packets: number;
}

export function countSeeds(seeds: Seed[]) {
  return seeds.reduce((sum, seed) => sum + seed.packets, 0);
}

export const sortSeeds = (seeds: Seed[]) => [...seeds].sort((a, b) => a.packets - b.packets);
""",
}

PYTHON_APP = {
    "main.py": '''\
import json

from library import loans
from library.seeds import count_seeds


def headline(seeds):
    """One line for the notice board."""
    return f"{count_seeds(seeds)} seeds, {loans.open_loans(seeds)} on loan"


def report(seeds):
    return json.dumps({"headline": headline(seeds)})
''',
    "library/__init__.py": "",
    "library/seeds.py": """\
def count_seeds(seeds):
    return sum(seed["packets"] for seed in seeds)
""",
    "library/loans.py": """\
def open_loans(seeds):
    return sum(seed["lent"] for seed in seeds)


class Ledger:
    def __init__(self):
        self.lines = []

    def lend(self, seed):
        self.note(f"lent {seed}")

    def note(self, line):
        self.lines.append(line)
""",
}
