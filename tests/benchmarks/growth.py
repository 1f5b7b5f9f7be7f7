"""How the processor time of judging and of a diff grows with ten times the code. `make bench` runs it."""

import time

from refine_replay.checks.loss.fates import block_fates
from refine_replay.checks.rules import judge
from tests.benchmarks.processes import Figure

_ROUNDS = 5


def python_file(count, mark, body):
    return "".join(f"def total_{mark}_{n}(rows, rate):\n{body.format(n=n)}\n\n" for n in range(count))


def python_edit(new_body, kept=1):
    def edit(count, mark):
        body = "    rows = [row for row in rows if row.size > {n}]\n    return sum(row.price * rate for row in rows)\n"
        after = python_file(int(count * kept), mark, new_body or body)
        return {"totals.py": python_file(count, mark, body)}, {"totals.py": after}

    return edit


def moved_files(count, mark):
    """Each is also renamed and slightly changed, so that only its code tells where it went."""

    def card(n, tag):
        return (
            f"export default function Card{mark}x{n}({{ rows, pick }}) {{\n"
            f"  const shown = rows.filter((row) => row.group === {n}).sort((a, b) => a.price - b.price);\n"
            f"  return <{tag}>{{shown.map((row) => <li onClick={{() => pick(row)}}>{{row.name}}</li>)}}</{tag}>;\n}}\n"
        )

    return (
        {f"src/old/Card{n}.jsx": card(n, "ul") for n in range(count)},
        {f"src/new/Tile{n}.jsx": card(n, "ol") for n in range(count)},
    )


GROWING = {
    "Python functions, each changed": (
        python_edit("    return max(row.price * rate + {n} for row in rows)\n"),
        200,
    ),
    "Python functions, each emptied": (python_edit("    pass\n"), 200),
    "Python functions, half removed": (python_edit("", kept=0.5), 200),
    "Moved look-alike files": (moved_files, 40),
}


def seconds(work, edit, count, round_number):
    """Each round has names of its own, so that no cache has seen its code."""
    parent, output = edit(count, f"{work.__name__}{count}_{round_number}")
    started = time.process_time()
    work(parent, output)
    return time.process_time() - started


def growth_figures(folder, options):
    for name, (edit, count) in GROWING.items():
        for what, work in {"judging": judge, "the diff": block_fates}.items():
            rounds = [[seconds(work, edit, size, n) for size in (count, 10 * count)] for n in range(_ROUNDS)]
            few, many = map(min, zip(*rounds, strict=True))
            said = f"{many * 1000:.0f} ms for {10 * count:,}, against {few * 1000:.0f} ms"
            yield Figure(f"{name}: {what}", many / few, 13, remark=said)
