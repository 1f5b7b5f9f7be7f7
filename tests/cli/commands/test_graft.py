import json

import pytest

from tests.histories import history, written
from tests.incidents.test_graft import LOSSES, PAGE, SAVE, later, shop
from tests.sources.test_git import Repository

FILE = "src/Checkout.jsx"


def damaged_shop(folder):
    repository = Repository(folder / "shop")
    repository.git("config", "user.name", "bot")
    repository.git("config", "user.email", "bot@example.com")
    page = '<script type="module" src="/src/main.jsx"></script>'
    repository.commit("Build the shop", shop(**{"index.html": page}))
    repository.lost = repository.commit("Change a colour", {FILE: LOSSES["both"]})
    repository.head = repository.commit("Change the title", {FILE: later(LOSSES["both"])})
    return repository


@pytest.fixture
def repository(tmp_path):
    return damaged_shop(tmp_path)


def test_with_no_target_it_shows_the_diff_and_writes_nothing(cli, repository):
    ran = cli("graft", repository.path, repository.lost[:7])
    assert (ran.status, "+  const save = async () => {" in ran.out) == (0, True)
    assert (repository.git("status", "--short"), repository.git("branch")) == ("", "* main")


def test_json_names_what_comes_back(cli, repository):
    found = cli("graft", repository.path, repository.lost, "--json").json
    assert (found["onto"], found["left"], found["findings"]) == (repository.head, [], [])
    assert (FILE, "save") in [(one["field"], one["name"]) for one in found["restored"]]


def test_a_branch_is_one_commit_and_touches_nothing_else(cli, repository):
    (repository.path / FILE).write_text("unsaved work")
    assert cli("graft", repository.path, repository.lost, "--branch", "mend").status == 0
    assert repository.git("show", f"mend:{FILE}") == later(PAGE).strip()
    assert repository.git("rev-parse", "mend^", "HEAD").split() == [repository.head] * 2
    assert (repository.path / FILE).read_text() == "unsaved work"
    again = cli("graft", repository.path, repository.lost, "--branch", "mend")
    assert (again.status, "mend" in again.err) == (2, True)


def test_a_patch_suits_git_apply(cli, repository, tmp_path):
    cli("graft", repository.path, repository.lost, "--patch", tmp_path / "mend.patch")
    repository.git("apply", tmp_path / "mend.patch")
    assert (repository.path / FILE).read_text() == later(PAGE)
    assert cli("graft", repository.path, repository.lost, "--patch", tmp_path / "mend.patch").status == 2


def test_a_folder_holds_the_whole_app(cli, repository, tmp_path):
    cli("graft", repository.path, repository.lost, "--out", tmp_path / "app")
    assert (tmp_path / "app" / FILE).read_text() == later(PAGE)
    assert (tmp_path / "app/src/api.js").exists()
    assert json.loads((tmp_path / "app/version.json").read_text())[FILE] == later(PAGE)


def test_a_piece_that_is_left_is_named_with_its_text(cli, repository):
    ran = cli("graft", repository.path, repository.lost, "--leave", "save", "--json")
    assert (ran.status, [(one["name"], one["text"]) for one in ran.json["left"]]) == (3, [("save", SAVE)])
    assert "no piece is called 'sav'" in cli("graft", repository.path, repository.lost, "--leave", "sav").err


def test_it_exits_3_if_nothing_was_lost(cli, repository):
    assert cli("graft", repository.path, repository.head).status == 3


def test_a_history_has_no_branches(cli, tmp_path):
    path = written(tmp_path, history({"fields": shop()}, {"fields": shop(LOSSES["both"])}))
    ran = cli("graft", path, "v2", "--branch", "mend")
    assert (ran.status, "write a patch or a folder" in ran.err) == (2, True)


def test_recovery_offers_the_graft_before_the_restore(cli, repository):
    out = cli("recover", repository.path).out.lower()
    assert 0 <= out.index("graft") < out.index("restore")
    assert cli("recover", repository.path, "--json").json["graft"]["ids"] == [repository.lost]
