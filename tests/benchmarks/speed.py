"""Every speed target, as ratios measured side by side in one run. docs/performance.md has the method.

Usage: make bench [ARGS="--only opening scanning --repositories FOLDER"]
"""

import argparse
import json
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from refine_replay import judge_edit
from refine_replay.demo import demo_events, fleet_events
from refine_replay.model.format import record_from_event
from tests.benchmarks import plain_script, real_speed
from tests.benchmarks.gate_speed import gate_figures
from tests.benchmarks.growth import growth_figures
from tests.benchmarks.processes import PROGRAM, Figure, cost_of, median_costs, output_of
from tests.benchmarks.screen_latency import screen_figures

PLAIN_SCRIPT = (sys.executable, plain_script.__file__)
APP_SIZE = 70_000


def note(message):
    print(f"  {message}", file=sys.stderr, flush=True)


def write_fleet(path, refines):
    with path.open("w", encoding="utf-8") as file:
        for event in fleet_events(refines=refines, app_size=APP_SIZE):
            file.write(json.dumps(record_from_event(event)) + "\n")
    return path


def fleet_costs(export, snapshot):
    """Each scan starts from a snapshot that has only been imported."""
    other = snapshot.with_suffix(".copy.db")
    snapshot.unlink(missing_ok=True)
    costs = {
        "plain script": cost_of(*PLAIN_SCRIPT, export),
        "import": cost_of(PROGRAM, "import", snapshot, export),
    }
    shutil.copy(snapshot, other)
    costs["scan substance"] = cost_of(PROGRAM, "scan", other, "--rule", "substance")
    costs["scan names-size"] = cost_of(PROGRAM, "scan", snapshot, "--rule", "names-size")
    cost_of(PROGRAM, "scan", other, "--rule", "names-size")
    other.replace(snapshot)
    costs["scan again"] = cost_of(PROGRAM, "scan", snapshot)
    costs["calibrate"] = cost_of(PROGRAM, "calibrate", snapshot)
    costs["calibrate again"] = cost_of(PROGRAM, "calibrate", snapshot)
    return costs


def compare_verdicts(export, snapshot, most_judged_afresh):
    """`names-size` must agree with the plain script, and `substance` with the library, which has no snapshot."""

    def scanned(rule):
        refines = json.loads(output_of(PROGRAM, "scan", snapshot, "--rule", rule, "--json"))
        return {f"{refine['app']}/{refine['id']}": refine["verdict"] for refine in refines}

    flagged = {name for name, verdict in scanned("names-size").items() if verdict == "destroyed"}
    differing = flagged ^ set(output_of(*PLAIN_SCRIPT, export).split())
    stored = scanned("substance")
    for event, parent, output in islice(plain_script.refines(export), most_judged_afresh):
        name = f"{event['app']}/{event['id']}"
        if judge_edit(parent, output).verdict != stored[name]:
            differing.add(name)
    if differing or not flagged:
        sys.exit(f"No time is reported, since verdicts differ or none is destroyed: {sorted(differing)[:10]}")
    note(f"verdicts agree: {len(stored):,} refines, {len(flagged):,} destroyed under names-size")


def measure_fleet(folder, refines, rounds, most_judged_afresh):
    """The costs by name, and the snapshot's share of the export's size."""
    export, snapshot = write_fleet(folder / "fleet.jsonl", refines), folder / "fleet.db"
    note(f"a synthetic fleet of {refines:,} refines: {export.stat().st_size / 1e6:,.0f} MB")
    costs = median_costs(lambda: fleet_costs(export, snapshot), rounds)
    share = snapshot.stat().st_size / export.stat().st_size
    compare_verdicts(export, snapshot, most_judged_afresh)
    for name, cost in costs.items():
        note(f"{name:<18}{cost.seconds:8.2f} s{cost.megabytes:7.0f} MB")
    export.unlink()
    return costs, share


def fleet_figures(folder, options):
    costs, share = measure_fleet(folder, options.refines, options.rounds, options.refines)

    def against_plain(*names):
        return sum(costs[name].seconds for name in names) / costs["plain script"].seconds

    yield Figure("import, then scan --rule substance", against_plain("import", "scan substance"), 1.5)
    yield Figure("calibrate, the first time", against_plain("calibrate"), 0.1)
    yield Figure("calibrate, repeated", against_plain("calibrate again"), 0.1)
    yield Figure("scan, repeated", against_plain("scan again"), 0.1)
    yield Figure("Snapshot size, judged by both rules", 100 * share, 8, "%")
    if "tenfold" in options.only:
        tenfold, _ = measure_fleet(folder, 10 * options.refines, 1, options.refines)
        for name in ("import", "scan names-size", "scan substance", "scan again", "calibrate"):
            yield Figure(
                f"Ten times the data: time of {name}", tenfold[name].seconds / costs[name].seconds, 11
            )
        growth = max(
            tenfold[name].megabytes / costs[name].megabytes for name in costs if name != "plain script"
        )
        yield Figure("Ten times the data: memory, where it grows most", growth, 1.5)


def check_figures(folder, options):
    """The demo's app at its largest: an edit that adds a feature, and one that loses nearly all."""
    events = [event for event in demo_events(refines=0) if event.app == "booking" and event.fields]
    scripts = {event.id: event.fields["js"] for event in events}
    *_, before, largest = sorted(dict.fromkeys(scripts.values()), key=len)
    sides = {"before.js": before, "largest.js": largest, "lost.js": scripts["r73"]}
    for name, text in sides.items():
        (folder / name).write_text(text, encoding="utf-8")
    edits = {
        "a passing edit": ("before.js", "largest.js", 0),
        "a destroyed one": ("largest.js", "lost.js", 1),
    }

    def trial():
        costs = {"python": cost_of(sys.executable, "-c", "pass")}
        for name, (parent, output, status) in edits.items():
            costs[name] = cost_of(PROGRAM, "check", folder / parent, folder / output, statuses=[status])
        return costs

    costs = median_costs(trial, 7 * options.rounds)
    note(f"python -c pass: {1000 * costs['python'].seconds:.0f} ms")
    note(f"the parents hold {len(before):,} and {len(largest):,} characters")
    for name in edits:
        yield Figure(f"check, {name}", costs[name].seconds / costs["python"].seconds, 8)


PARTS = {
    "opening": real_speed.opening_figures,
    "scanning": real_speed.scanning_figures,
    "fixture": real_speed.fixture_figures,
    "growth": growth_figures,
    "gate": gate_figures,
    "check": check_figures,
    "fleet": fleet_figures,
    "screens": screen_figures,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "tenfold"], default=[*PARTS, "tenfold"])
    parser.add_argument("--refines", type=int, default=6000, help="the size of the smaller fleet")
    parser.add_argument("--rounds", type=int, default=3, help="each time is the median of this many")
    parser.add_argument(
        "--repositories", type=Path, help="a folder that keeps the clones, each as OWNER+NAME"
    )
    parser.add_argument(
        "--names", nargs="+", choices=real_speed.REPOSITORIES, default=real_speed.REPOSITORIES
    )
    parser.add_argument("--folder", type=Path, help="where to work; the largest snapshot is kept and reused")
    options = parser.parse_args()
    options.only += ["fleet"] * ("tenfold" in options.only)
    cost_of(PROGRAM, "--help")  # Compiles the byte code.
    print(f"{'Work':<58}{'Measured':>10}{'Target':>10}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.repositories = options.repositories or Path(scratch, "fetched")
        for name in filter(options.only.__contains__, PARTS):
            for work, measured, target, unit, remark in PARTS[name](options.folder or Path(scratch), options):
                result = (
                    ""
                    if target is None
                    else f"{target:>7g} {unit:<2}  {'met' if measured <= target else 'MISSED'}"
                )
                print(f"{work:<58}{measured:>7.2f} {unit:<2}{result:<20}{remark}".rstrip(), flush=True)


if __name__ == "__main__":
    main()
