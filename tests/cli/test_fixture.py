from refine_replay.fixtures.layout import MANIFEST
from tests.fixtures.samples import CORPUS, copy_of, edit_manifest

REFINE = "retry-on-fragment/v3"


def all_of(corpus):
    return "".join(f"{path.name} {path.read_text()}" for path in corpus.rglob("*") if path.is_file())


def test_add_then_run(cli, incident_file, tmp_path):
    for refine, kind in [(REFINE, "destroyed"), (REFINE, "sequence"), ("mixed-failures/v2", "sequence")]:
        assert cli("fixture", "add", incident_file, refine, tmp_path / "new", "--class", kind).status == 0
    assert not any(
        word in all_of(tmp_path / "new") for word in ("consent", "booking", "fragment", "new-model")
    )
    ran = cli("fixture", "run", tmp_path / "new", "--json", "--junit", tmp_path / "reports/junit.xml")
    assert (ran.status, ran.json["passed"]) == (0, 3)
    assert "There is no control" in ran.err
    assert 'tests="15" failures="0"' in (tmp_path / "reports/junit.xml").read_text()


def test_the_original_takes_a_flag_and_a_dry_run_writes_nothing(cli, incident_file, tmp_path):
    add = ["fixture", "add", incident_file, REFINE, tmp_path, "--class", "destroyed", "--keep-original"]
    assert 'request = "Require the consent field"' in cli(*add, "--dry-run").out
    assert list(tmp_path.iterdir()) == []
    added = cli(*add, "--name", "mine", "--json")
    assert added.json["path"] == str(tmp_path / "mine")
    assert "not redacted" in added.err
    assert "consent" in all_of(tmp_path)
    again = cli(*add, "--name", "mine")
    assert again.status == 2
    assert "near duplicate" in again.err
    assert "exists already" in again.err


def test_exit_statuses(cli, tmp_path):
    assert cli("fixture", "run", tmp_path).status == 2
    assert cli("fixture", "run", tmp_path / "absent").status == 2
    folder = copy_of("incident/patch", tmp_path)
    assert cli("fixture", "run", folder / MANIFEST).status == 0
    edit_manifest(folder, 'legacy = "published"\n', "")
    assert cli("fixture", "run", tmp_path, "--policy", "legacy").status == 3
    edit_manifest(folder, 'strict = "failed"', 'strict = "published"')
    assert cli("fixture", "run", tmp_path).status == 1
    assert cli("fixture", "reclassify", folder, "--class", "destroyed").status == 0
    assert cli("fixture", "run", tmp_path).status == 0
    edit_manifest(folder, "format = 1", "")
    malformed = cli("fixture", "run", tmp_path)
    assert malformed.status == 2
    assert f"{folder / MANIFEST}: format is missing" in malformed.err


def test_what_a_guard_prints_stays_out_of_the_json(cli):
    ran = cli(
        "fixture",
        "run",
        CORPUS / "incident/patch",
        "--guard",
        "tests.fixtures.pipelines:passes_all",
        "--json",
    )
    assert (ran.status, ran.json["failed"]) == (1, 1)


def test_other_thresholds(cli):
    ran = cli("fixture", "run", CORPUS / "incident", "--thresholds", "0.3,0.1")
    assert ran.status == 0
    assert "short-rewrite (destroyed) would pass: worse" in ran.out
    assert cli("fixture", "run", CORPUS, "--thresholds", "30,40").status == 2


def test_the_kept_words_are_listed(cli):
    assert {"function", "document", "tsx"} <= set(cli("fixture", "kept-words").out.split())
