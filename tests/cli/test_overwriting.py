import os
import shutil

import pytest

WRITERS = [
    "export DB --out FILE",
    "report DB --force --out FILE",
    "verify DB retry-on-fragment/v3 --sarif FILE",
]


@pytest.fixture
def db(cli, tmp_path, incident_file):
    shutil.copy(incident_file, tmp_path / "version.json")
    (tmp_path / "link").symlink_to("version.json")
    os.link(tmp_path / "version.json", tmp_path / "second-name")
    cli("import", tmp_path / "s.db", tmp_path / "version.json")
    return tmp_path / "s.db"


@pytest.mark.parametrize("name", ["version.json", "link", "second-name", "s.db", "s.db-wal"])
@pytest.mark.parametrize("command", WRITERS)
def test_no_output_replaces_the_snapshot_or_its_source(cli, db, incident_file, command, name):
    before = cli("export", db).out
    ran = cli(*({"DB": db, "FILE": db.with_name(name)}.get(word, word) for word in command.split()))
    assert (ran.status, db.with_name("version.json").read_bytes()) == (2, incident_file.read_bytes())
    assert cli("export", db).out == before


def test_a_recovered_version_does_not_replace_the_source(cli, db, incident_file):
    ran = cli("recover", db, "retry-on-fragment", "--out", db.parent, "--force")
    assert (ran.status, db.with_name("version.json").read_bytes()) == (2, incident_file.read_bytes())


def test_a_history_that_is_opened_directly_is_not_replaced_by_its_export(cli, db):
    ran = cli("export", db.with_name("version.json"), "mixed-failures", "--out", db.with_name("version.json"))
    assert (ran.status, "imported from" in ran.err) == (2, True)


def test_a_test_report_does_not_replace_a_snapshot(cli, db, pytestconfig):
    assert (
        cli("fixture", "run", pytestconfig.rootpath / "fixtures/controls/rename", "--junit", db).status == 2
    )
    assert cli("export", db).status == 0
