import re
import subprocess
import sys

import pytest

from refine_replay.checks.rules import RULES
from refine_replay.store import Snapshot
from tests.fleet import field_report
from tests.histories import FRAGMENT, add, app, history, restore, script, snapshot_of, written


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    with snapshot_of(tmp_path_factory.mktemp("field-report"), field_report.records()) as snapshot:
        return snapshot.path


def row(printed, label):
    """The words of the first line that starts with the label, after it."""
    return re.search(rf"^ +{label} (.*)$", printed, re.MULTILINE)[1].split()


def sweep(answer):
    return [
        (
            *(step["kept"], step["size"]),
            *(step["flagged"][model]["continued"] for model in ("old", "new")),
            sum(counts["restored"] for counts in step["flagged"].values()),
        )
        for step in answer["sweep"]
    ]


def test_it_prints_the_field_reports_rates(cli, reported):
    ran = cli("calibrate", reported)
    assert ran.status == 0
    assert ran.out.startswith(
        "new is WORSE than old: its edits are restored 8.4× as often (3.81% against 0.45%)"
    )
    assert row(ran.out, "Edits published") == ["177", "4,207", "1,576"]
    assert row(ran.out, "Customer restored")[3:] == [
        "19",
        "0.45%",
        "(0.29–0.70)",
        "▲60",
        "3.81%",
        "(3.0–4.9)",
    ]
    assert row(ran.out, "Customer built on it")[3::3] == ["3,517", "1,257"]


def test_it_prints_the_field_reports_losses(cli, reported):
    printed = cli("calibrate", reported, "--min-size", 5000, "--since", "2026-09-09").out
    assert row(printed, "Edits published") == ["3,157", "1,468"]
    assert row(printed, "Lost over 60% of it")[::3] == ["45", "▲111"]
    shapes = ("after a retry", "given a fragment", "left only a patch", "rewrote it shorter")
    assert [row(printed, shape)[2] for shape in shapes] == ["78", "78", "13", "26"]
    assert "78 of them (70%) went through a retry" in printed
    assert "old lost code too, in 45 of 3,157 edits; new does so 5.3× as often" in printed
    assert "took a median of 300 output tokens, against 1,500" in printed


def test_it_prints_the_field_reports_sweep(cli, reported):
    printed = cli("calibrate", reported, "--field", "js").out
    assert "(of 79)" in printed
    assert [row(printed, pair)[1:4] for pair in ("20%, 30%", "30%, 40% in use", "30%, 50%", "50%, 50%")] == [
        ["15", "60", "25"],
        ["25", "67", "27"],
        ["33", "76", "27"],
        ["46", "87", "29"],
    ]


def test_html_ids_flag_a_few_more(cli, reported):
    def chosen(*fields):
        return sweep(cli("calibrate", reported, "--json", "--thresholds", "0.3,0.4", *fields).json)

    assert chosen() == chosen("--field", "js", "--field", "html") == [(0.3, 0.4, 27, 73, 27)]
    assert chosen("--field", "html") == [(0.3, 0.4, 2, 6, 0)]


def test_json_has_the_counts(cli, reported):
    answer = cli("calibrate", reported, "--json", "--field", "js").json
    counts = {
        name: [of[key] for key in ("refines", "continued", "restored")]
        for name, of in answer["models"].items()
    }
    assert counts == {"older": [177, 150, 0], "old": [4207, 3517, 19], "new": [1576, 1257, 60]}
    assert answer["models"]["new"]["switched_at"].startswith("2026-09-23T")
    assert answer["models"]["new"]["intervals"]["restored"] == pytest.approx([0.0297, 0.0487], abs=1e-4)
    assert sweep(answer)[0] == (0.2, 0.3, 15, 60, 25)


def test_thresholds_are_strict_and_need_not_be_round(cli, reported):
    pairs = ("0.25,0.4", "25.1%,35.1%", "0.3,0.35", "0,0", "1,1")
    answer = cli("calibrate", reported, "--json", "--field", "js", *(f"--thresholds={p}" for p in pairs)).json
    assert [step[2] for step in sweep(answer)] == [15, 25, 15, 0, 51]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--thresholds=0.3", "not a pair"),
        ("--thresholds=30,40", "between 0 and 1"),
        ("--thresholds=nan,0.4", "between 0 and 1"),
        ("--field=css", "never judges 'css'"),
        ("--since=soon", "soon"),
        ("--min-size=-1", "--min-size"),
    ],
)
def test_bad_options_are_refused(cli, reported, option, cause):
    ran = cli("calibrate", reported, option)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


def test_only_anchors_over_the_minimum_count(cli, tmp_path):
    sizes = (3000, 3001, 3000, 10)
    path = written(tmp_path, history(*({"model": "m", "fields": app("é" * size)} for size in sizes)))
    assert cli("calibrate", path, "--json").json["models"]["m"]["refines"] == 1
    ran = cli("calibrate", path, "--min-size", 3001)
    assert ran.status == 3
    assert ran.out.startswith("NOTHING TO COUNT")


def test_in_a_tree_any_judged_file_qualifies_and_paths_narrow(cli, tmp_path):
    tree = {"index.html": field_report.PAGE, "src/app.js": "start();", "notes.md": ""}
    versions = (tree, tree | {"notes.md": "Read me"}, tree | {"index.html": "<p>Gone</p>"}, tree)
    path = written(tmp_path, history(*({"fields": fields} for fields in versions)))

    def flagged(*options):
        answer = cli("calibrate", path, "--json", *options).json
        assert answer["models"]["no model"]["refines"] == 1
        return answer["sweep"][1]["flagged"]["no model"]["continued"]

    assert [flagged(), flagged("--field", "index.html"), flagged("--field", "*.html")] == [1, 1, 1]
    assert [flagged("--field", "js"), flagged("--field", "src/*")] == [0, 0]


@pytest.mark.parametrize("rule", RULES)
def test_counts_follow_imports_marks_and_forgetting(cli, tmp_path, rule):
    def counts():
        answer = cli("calibrate", path, "--json", "--rule", rule, "--policy", "guarded").json
        of = answer["models"]["m"]
        flagged = answer["sweep"][1]["flagged"]["m"]["restored"]
        return (
            of["refines"],
            of["restored"],
            of["destroyed"],
            flagged,
            answer["what_if"]["guarded"]["blocked"],
        )

    events = [{"fields": app()}, {"model": "m", "fields": app(FRAGMENT)}, restore("v1")]
    healthy = history({"fields": app()}, {"model": "m", "fields": app(script(31))}, name="cafe")
    with snapshot_of(tmp_path, [*history(*events[:2]), *healthy]) as snapshot:
        path = snapshot.path
    assert counts() == (2, 0, 1, 0, 1)
    with Snapshot(path) as snapshot:
        add(snapshot, history(*events))
    assert counts() == (2, 1, 1, 1, 1)
    assert cli("mark", path, "shop/v2", "intended").status == 0
    assert counts() == (2, 1, 0, 1, 1)
    assert cli("forget", path, "shop", "--yes").status == 0
    assert counts() == (1, 0, 0, 0, 0)


def test_a_late_event_that_moves_an_anchor_changes_the_counts(cli, tmp_path):
    records = history(
        {"fields": app()}, {"kind": "save", "fields": app(FRAGMENT)}, {"fields": app(FRAGMENT * 2)}
    )
    for known, refines in ((records[::2], 1), (records, 0)):
        with Snapshot(tmp_path / "late.db", create=True) as snapshot:
            add(snapshot, known)
        answer = cli("calibrate", snapshot.path, "--json", "--policy", "guarded").json
        assert sum(model["lost"] for model in answer["models"].values()) == refines
        assert answer["what_if"]["guarded"]["blocked"] == refines


def test_a_read_only_snapshot_is_counted_and_left_as_it_was(cli, tmp_path):
    with snapshot_of(
        tmp_path, history({"fields": app()}, {"model": "m", "fields": app(FRAGMENT)})
    ) as snapshot:
        path = snapshot.path
    path.chmod(0o400)
    before = path.read_bytes()
    answer = cli("calibrate", path, "--json", "--policy", "strict").json
    assert (answer["models"]["m"]["destroyed"], answer["what_if"]["strict"]["blocked"]) == (1, 1)
    assert path.read_bytes() == before


def test_a_repeat_loads_no_parser_and_no_screen(cli, reported):
    cli("calibrate", reported)
    program = (
        "import sys; from refine_replay_tui.cli import run; run(['calibrate', sys.argv[1]]);"
        "print(*{'textual', 'tree_sitter', 'multiprocessing'} & set(sys.modules), file=sys.stderr)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", program, reported], capture_output=True, text=True, check=True
    )
    assert ran.stderr.split() == []
