from dataclasses import replace

import pytest

from refine_replay.checks.names_size import Thresholds
from refine_replay.checks.rules import judge
from refine_replay.curation import drafts, review
from refine_replay.curation.drafts import Curator, reclassify
from refine_replay.curation.layout import MANIFEST
from refine_replay.curation.pins import observe
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import Case
from refine_replay.curation.runner import run_corpus
from refine_replay.curation.subjects import Subject
from refine_replay.curation.trimming import trim
from refine_replay.errors import InputError
from refine_replay.history.records import Attempt
from tests.curation.samples import CORPUS, case_of, copy_of, edit_manifest, failures

UNRELATED = {f"extra/part{n}.js": f"export const part{n} = {n};\n" for n in range(40)}


def curator_of(case):
    return Curator(case.as_event(), case.anchor)


def in_a_large_project(case):
    return replace(
        case, parent={**case.parent, **UNRELATED}, output=case.output and {**case.output, **UNRELATED}
    )


@pytest.mark.parametrize(
    ("name", "kind", "rule"),
    [
        ("incident/patch", "destroyed", "substance"),
        ("incident/known-miss", "known-miss", "names-size"),
        ("controls/split-into-files", "control", "substance"),
        ("retries/mixed-failures", "sequence", None),
        ("incident/patch", "sequence", None),
    ],
)
def test_a_draft_of_each_class_passes_as_written(tmp_path, name, kind, rule):
    draft = curator_of(case_of(name)).draft(kind, "It Happened: twice!")
    draft.write(folder := draft.folder_in(tmp_path))
    assert folder.name == f"{kind}-it-happened-twice"
    assert draft.folder_in(tmp_path).name == f"{folder.name}-2"
    assert read_fixture(folder) == draft.fixture
    assert draft.fixture.rule == rule
    assert failures(tmp_path) == {}


def test_a_sequence_with_a_repair_passes_as_written(tmp_path):
    mixed = case_of("retries/mixed-failures")
    intact, destroyed, _ = mixed.attempts
    case = replace(mixed, attempts=(destroyed, replace(intact, step="repair"), Attempt(intact.output)))
    curator_of(case).draft("sequence").write(tmp_path / "one")
    assert failures(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "kind", "advice"),
    [
        ("controls/rename", "destroyed", "its class is known-miss"),
        ("incident/patch", "control", "needs a rule that judges it ok"),
        ("incident/patch", "known-miss", "has the class destroyed"),
    ],
)
def test_a_class_that_no_rule_bears_out_is_refused(name, kind, advice):
    with pytest.raises(InputError, match=advice):
        curator_of(case_of(name)).draft(kind, rule="substance")


def test_of_several_attempts_the_one_that_fits_is_taken():
    mixed = case_of("retries/mixed-failures")
    curator = curator_of(replace(mixed, origin=replace(mixed.origin, policy="strict")))
    assert curator.likely_class() == "destroyed"
    assert curator.draft("destroyed").source == "attempt 2"
    assert curator.draft("control", attempt=3).source == "attempt 3"
    with pytest.raises(InputError, match="no usable attempt 4"):
        curator.draft("control", attempt=4)


def test_a_refine_with_no_anchor_is_refused():
    with pytest.raises(InputError, match="has no anchor"):
        Curator(case_of("incident/patch").as_event(), None).draft("destroyed")


def test_a_redaction_that_changes_a_verdict_is_refused():
    # names-size takes `functionTable` for the keyword, and cannot once that word is replaced.
    script = "".join(f"const entry{n} = functionTable[{n}];\n" for n in range(100))
    curator = curator_of(Case({"js": script}, {"js": "let nothing;"}))
    with pytest.raises(InputError, match="names-size says skipped, not destroyed"):
        curator.draft("destroyed")
    assert curator.draft("destroyed", redacted=False).files["parent/app.js"] == script.encode()


def test_a_redaction_that_changes_a_step_is_refused(monkeypatch):
    monkeypatch.setattr(drafts, "redact", lambda case: replace(case, attempts=case.attempts[:2]))
    with pytest.raises(InputError, match="guarded takes other steps"):
        curator_of(case_of("retries/mixed-failures")).draft("sequence")


@pytest.mark.parametrize("name", ["../out", ".hidden", "a/b"])
def test_a_name_stays_inside_the_corpus(tmp_path, name):
    with pytest.raises(InputError, match="a fixture's name is"):
        curator_of(case_of("incident/patch")).draft("destroyed").folder_in(tmp_path, name)


@pytest.mark.parametrize("name", ["incident/patch", "controls/split-into-files", "retries/mixed-failures"])
def test_a_large_project_is_cut_down_to_what_the_verdict_needs(name):
    whole = in_a_large_project(case_of(name))
    trimmed = trim(whole)
    assert UNRELATED.keys().isdisjoint(trimmed.parent)
    assert trimmed.origin.left_out >= len(UNRELATED)
    assert observe(trimmed) == observe(whole)


def test_an_unchanged_file_that_the_verdict_needs_is_kept():
    script = 'import { part7 } from "./extra/part7.js";\nconsole.log(part7);\n'
    whole = in_a_large_project(
        Case({"main.js": "", "package.json": "{}"}, {"main.js": script, "package.json": "{}"})
    )
    trimmed = trim(whole)
    assert judge(trimmed.parent, trimmed.output).verdict == "ok"
    emptied = replace(whole, parent=whole.output, output={**whole.output, "extra/part7.js": "export {};\n"})
    assert trim(emptied).parent.keys() == {"main.js", "extra/part7.js"}


def test_reclassifying_keeps_comments_and_sources(tmp_path):
    folder = copy_of("incident/known-miss", tmp_path)
    edit_manifest(folder, "format = 1", "# See the ticket.\nformat = 1")
    reclassify(folder, "destroyed", "Caught now.")
    fixture = read_fixture(folder)
    assert (fixture.kind, fixture.rule, fixture.reason) == ("destroyed", "substance", "Caught now.")
    assert fixture.case == case_of("incident/known-miss")
    assert "# See the ticket." in (folder / MANIFEST).read_text()
    with pytest.raises(InputError, match="neither becomes the other"):
        reclassify(folder, "sequence")


def test_pinning_a_sequence_again_mends_it_and_keeps_its_phrases(tmp_path):
    folder = copy_of("retries/mixed-failures", tmp_path)
    edit_manifest(folder, "base = 1", 'base = "anchor"')
    assert failures(tmp_path)
    reclassify(folder, "sequence")
    assert read_fixture(folder) == read_fixture(CORPUS / "retries/mixed-failures")


def test_other_thresholds_move_fixtures_but_a_known_miss_never_counts():
    results = list(run_corpus(CORPUS, Subject(policies=())))
    assert review.moves(results, Thresholds()) == []
    lax = {move.name: move.words for move in review.moves(results, Thresholds(0, 0))}
    assert lax["incident/patch"] == "would pass: worse"
    assert lax["controls/split-into-files"] == "would pass: better"
    miss = [result for result in results if result.name == "incident/known-miss"]
    [move] = review.moves(miss, Thresholds(1.01, 0.5))
    assert move.words == "would be blocked: not counted"
    assert "0 fixtures would change sides" in review.moves_in_words([move], Thresholds())


def test_near_duplicates_are_seen_through_redaction_and_a_lack_of_controls_is_named(tmp_path):
    copy_of("incident/patch", tmp_path)
    copy_of("incident/short-rewrite", tmp_path)
    curator_of(case_of("incident/patch")).draft("destroyed").write(tmp_path / "redacted")
    assert review.warnings_about(run_corpus(tmp_path, Subject()), tmp_path) == [
        "There is no control: a guard that blocks every edit would go unnoticed.",
        "redacted is a near duplicate of patch.",
    ]
    assert review.warnings_about(run_corpus(CORPUS, Subject()), CORPUS) == []
