"""What on-call is told about a git repository, and what comes out of it."""

import os
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from refine_replay.incidents.copies import write_copy
from refine_replay.store import Snapshot, find, version_of
from tests.histories import FRAGMENT, script
from tests.sources.test_git import Repository

PAGE = '<h1>Shop</h1><script src="app.js"></script>'


@pytest.fixture
def shop(tmp_path):
    shop = Repository(tmp_path / "shop")
    shop.first = shop.commit("Create the repository", {"README.md": "A shop"})
    shop.good = shop.commit("Build the shop", {"index.html": PAGE, "app.js": script()})
    return shop


def states(cli, source):
    return [(found["id"], found["state"]) for found in cli("triage", source, "--json").json]


def kinds(cli, source):
    return [event["kind"] for event in cli("history", source, "--json").json["events"]]


def test_the_live_version_is_head_whatever_is_newer(shop, cli):
    lost = shop.commit("Add a title", {"app.js": FRAGMENT})
    shop.git("switch", "-c", "mend")
    shop.commit("Mend it", {"app.js": script(31)})
    assert states(cli, shop.path) == [(lost, "recovered")]
    shop.git("switch", "main")
    assert states(cli, shop.path) == [(lost, "damaged")]
    found = cli("recover", shop.path, "--json").json
    assert (found["id"], [event["id"] for event in found["discarded"]]) == (shop.good, [lost])
    shop.git("reset", "--hard", shop.good)
    assert (cli("triage", shop.path).status, cli("recover", shop.path, "--json").json["id"]) == (0, shop.good)


def test_a_restore_on_another_branch_undoes_nothing_here(shop, cli):
    shop.commit("Add a title", {"app.js": FRAGMENT})
    shop.git("switch", "-c", "mend")
    shop.commit("Revert it", {"app.js": script()})
    assert cli("scan", shop.path, "--json").json[-1]["label"] == "restored"
    shop.git("switch", "main")
    row = cli("scan", shop.path, "--json").json[-1]
    assert (row["label"], row["undone"]) == ("other", False)


@pytest.mark.parametrize("has_own_snapshot", [True, False])
def test_a_mark_stays_with_its_commit(shop, cli, tmp_path, has_own_snapshot):
    def opened():
        if has_own_snapshot:
            return shop.path
        cli("import", tmp_path / "s.db", shop.path)
        return tmp_path / "s.db"

    lost = shop.commit("Add a title", {"app.js": FRAGMENT})
    cli("mark", opened(), lost, "intended", "--note", "ticket 7")
    shop.git("reset", "--hard", shop.good)
    cli("triage", opened())
    shop.git("reset", "--hard", lost)
    for name in ("store", "shop"):
        shop.path = shop.path.rename(shop.path.with_name(name))
        [found] = cli("triage", opened(), "--json").json
        assert (found["app"], found["state"], found["mark"]["note"]) == (name, "intended", "ticket 7")


def test_a_clone_takes_nothing_from_the_original(shop, cli):
    lost = shop.commit("Add a title", {"app.js": FRAGMENT})
    cli("mark", shop.path, lost, "intended")
    assert states(cli, shop.clone("copy")) == [(lost, "damaged")]
    assert states(cli, shop.path) == [(lost, "intended")]


@pytest.mark.parametrize(("message", "kind"), [("Fix the header", "refine"), ("Revert the shop", "restore")])
def test_deleting_the_app_is_a_restore_only_if_it_says_so(shop, cli, message, kind):
    shop.git("rm", "app.js", "index.html")
    shop.commit(message)
    assert kinds(cli, shop.path)[-1] == kind
    assert cli("triage", shop.path).status == (kind == "refine")


def test_an_unmarked_step_back_is_a_restore(shop, cli):
    shop.commit("Add a page", {"more.js": script(8, start=50)})
    shop.git("rm", "more.js")
    shop.commit("Update")
    assert kinds(cli, shop.path)[-1] == "restore"


def test_a_marked_restore_that_guts_its_target_is_judged(shop, cli):
    lost = shop.commit(f"Reverted to commit {shop.good}", {"app.js": FRAGMENT})
    assert states(cli, shop.path) == [(lost, "damaged")]


def test_an_import_corrects_the_kinds_that_an_older_release_stored(shop, cli, tmp_path):
    shop.git("rm", "app.js", "index.html")
    lost = shop.commit("Fix the header")
    cli("import", db := tmp_path / "s.db", shop.path)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(
            "UPDATE events SET kind = 'restore', restores = ? WHERE id = ?", (shop.first, lost)
        )
    cli("import", db, shop.path)
    assert states(cli, db) == [(lost, "damaged")]


def test_a_save_that_guts_a_file_is_damage_but_no_refine(shop, cli):
    lost = shop.commit("Visual edit in Lovable", {"app.js": FRAGMENT})
    assert states(cli, shop.path) == [(lost, "damaged")]
    assert cli("recover", shop.path, "--json").json["id"] == shop.good
    assert [row["id"] for row in cli("scan", shop.path, "--json").json] == [shop.good]


def tree_of(folder):
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), os.access(path, os.X_OK))
        for path in folder.rglob("*")
        if not path.is_dir() and ".git" not in path.parts and path.name != "version.json"
    }


@pytest.fixture
def whole(shop):
    (shop.path / "logo.png").write_bytes(b"\x89PNG\0\xff")
    (shop.path / "home.html").symlink_to("index.html")
    (shop.path / "run.sh").write_text("#!/bin/sh\n")
    (shop.path / "run.sh").chmod(0o755)
    shop.good = shop.commit("Add the rest", {"package-lock.json": "{}", "vendor/lib/a.js": "a()"})
    return tree_of(shop.path)


def test_recover_writes_the_whole_tree_and_names_a_git_command_that_does(shop, whole, cli, tmp_path):
    shop.commit("Add a title", {"app.js": FRAGMENT, "new.js": "1"})
    found = cli("recover", shop.path, "--out", tmp_path / "out", "--json").json
    assert tree_of(tmp_path / "out") == whole
    subprocess.run(shlex.split(found["git"]), check=True)
    assert tree_of(shop.path) == whole


def test_edited_fields_are_written_over_the_whole_tree(shop, whole, cli, tmp_path):
    cli("import", tmp_path / "s.db", shop.path)
    with Snapshot(tmp_path / "s.db") as snapshot:
        version = find(snapshot, shop.good)
        fields = {**version_of(snapshot, version), "run.sh": "true\n", "new.js": "1"}
        del fields["README.md"], whole["README.md"]
        write_copy(snapshot, version, tmp_path / "out", fields=fields)
    assert tree_of(tmp_path / "out") == whole | {"run.sh": (b"true\n", True), "new.js": (b"1", False)}


def test_without_the_repository_it_names_what_it_lacks(shop, whole, cli, tmp_path):
    cli("import", tmp_path / "s.db", shop.path)
    shop.path.rename(tmp_path / "elsewhere")
    ran = cli("recover", tmp_path / "s.db", "--out", tmp_path / "out")
    assert "No file for logo.png" in ran.out
    assert (tmp_path / "out/app.js").read_text() == script()
