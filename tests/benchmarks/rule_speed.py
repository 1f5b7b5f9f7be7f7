"""What `substance` costs beside `names-size` on a synthetic 70 KB field, and as a project grows.

Usage: python -m tests.benchmarks.rule_speed
Times are CPU time, the median of several rounds, with modules already imported. Cold: every cache is empty.
Warm: the parent was the output of the edit judged just before, as in a scan.
"""

import sys
import time
from itertools import count
from random import Random
from statistics import median

from refine_replay.checks.rules import RULES, judge
from refine_replay.demo import losses
from refine_replay.demo.code import features, first_version, renamed, retimed
from refine_replay.model.fields import StoredFields
from tests.checks.substance.apps import project

TARGET = 10
_ROUNDS = 15
_SIZE = 70_000


def large_app():
    """An app of 70 KB of JavaScript, its features, and one that it lacks."""
    code, added = first_version("booking", "booking", "Bookings"), []
    for feature in features("booking").values():
        if len(code.js) >= _SIZE:
            return code, added, feature
        code = code.adding(feature)
        added.append(feature)
    return code.removing(added[-1]), added[:-1], added[-1]


def edits():
    code, added, spare = large_app()
    smaller = code
    for feature in added[::4]:
        smaller = smaller.removing(feature)
    outputs = {
        "one value changed": retimed(code, Random(1))[1],
        "a feature added": code.adding(spare),
        "a feature removed": code.removing(added[len(added) // 2]),
        "a quarter of the features removed": smaller,
        "every function renamed": code.with_js(renamed(code.js)),
        "every line reformatted": code.with_js(code.js.replace("  ", "\t").replace(";\n", "\n")),
        "replaced by a patch": losses.patch(code)[0],
        "a short rewrite": losses.short_rewrite(code)[0],
        "bodies hollowed": losses.hollow(code)[0],
        "cut off half-way": code.with_js(code.js[: _SIZE // 2]),
    }
    return fields_of(code), {name: fields_of(output) for name, output in outputs.items()}


def fields_of(code):
    return {"html": code.html, "css": code.css, "js": code.js}


def empty_caches():
    """All that remember a text. Those without a size limit hold compiled patterns and grammars."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("refine_replay.") else ():
            if hasattr(value, "cache_clear") and (
                not hasattr(value, "cache_info") or value.cache_info().maxsize
            ):
                value.cache_clear()


def seconds(rule, parent, output, earlier=None):
    empty_caches()
    if earlier:
        judge(earlier, parent, rule)
    started = time.process_time()
    judge(parent, output, rule)
    return time.process_time() - started


def print_field_costs():
    parent, outputs = edits()
    earlier = parent | {"js": parent["js"].replace("\n", "\n\n", 1)}
    print(f"| Edit of {len(parent['js']):,} characters | Verdict | Cold | Ratio | Warm | Ratio |")
    print("|---" * 6 + "|")
    for name, output in outputs.items():
        cells = [name, judge(parent, output).verdict]
        for before in (None, earlier):
            pairs = [[seconds(rule, parent, output, before) for rule in RULES] for _ in range(_ROUNDS)]
            cells.append(f"{median(ours for _, ours in pairs) * 1000:.1f} ms")
            cells.append(f"{median(ours / plain for plain, ours in pairs):.1f}")
        print(f"| {' | '.join(cells)} |")
    print(f"\nRatio: `substance` over `names-size`, timed back to back; the target is under {TARGET}.\n")


def print_project_costs():
    print(f"| Files | One line changed | One component emptied |\n{'|---' * 3}|")
    for size in (30, 300, 3000):
        files = project(range(size))
        texts, field = list(files.values()), "src/components/View7.jsx"
        refs, load = dict(zip(files, count())), texts.__getitem__
        cells = []
        for text in (files[field].replace("<ul>", "<ul hidden>"), "export default function View7() {}\n"):
            times = []
            for number in range(_ROUNDS):
                texts.append(f"{text}// {number}\n")
                parent, output = StoredFields(refs, load), StoredFields(refs | {field: len(texts) - 1}, load)
                started = time.process_time()
                judge(parent, output)
                times.append(time.process_time() - started)
            cells.append(f"{median(times) * 1000:.2f} ms")
        print(f"| {size:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print_field_costs()
    print_project_costs()
