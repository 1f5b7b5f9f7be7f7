import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from refine_replay.gate.versions import Versions
from refine_replay.model.fields import changed_fields
from refine_replay.sources.folders import write_version
from refine_replay.sources.work_trees import repository_at
from tests.histories import FRAGMENT, script
from tests.sources.test_git import Repository

FILES = {"src/app.js": script(), "src/admin.js": script(30, 100), ".gitignore": "out/\n"}


@pytest.fixture
def shop(tmp_path):
    repository = Repository(tmp_path / "shop")
    repository.commit("Start", FILES)
    return repository


def write(shop, files):
    write_version(files, shop.path, overwrite=True)


def destroyed(ran):
    return [check["field"] for check in ran.json["checked"] if check["destroyed"]]


def test_nothing_changed_and_a_sound_change_pass(cli, shop):
    assert cli("gate", shop.path, "--strict").status == 0
    write(shop, {"src/app.js": script(31), "out/cut.js": "function ("})
    ran = cli("gate", shop.path / "src", "--json", "--strict")
    assert (ran.status, ran.json["verdict"], ran.json["changed"]) == (0, "ok", ["src/app.js"])


@pytest.mark.parametrize("rule", ["substance", "names-size"])
def test_a_loss_fails_and_the_advice_brings_the_code_back(cli, shop, rule):
    write(shop, {"src/app.js": FRAGMENT})
    ran = cli("gate", shop.path, "--rule", rule)
    assert ran.status == 1 and ran.out.startswith("DESTROYED in the working tree: ")
    assert "\nsrc/app.js:" in ran.out
    [advice] = [line for line in ran.out.splitlines() if " restore " in line]
    subprocess.run(shlex.split(advice), input=b"a\n", capture_output=True, check=True)
    assert (shop.path / "src/app.js").read_text() == script()


def test_code_that_moved_to_an_untracked_file_is_not_lost_until_only_half_is_staged(cli, shop):
    write(shop, {"src/app.js": 'import "./steps.js";\n', "src/steps.js": script()})
    assert cli("gate", shop.path).status == 0
    assert cli("gate", shop.path, "--staged", "--json").json["changed"] == []
    shop.git("add", "src/app.js")
    assert destroyed(cli("gate", shop.path, "--staged", "--json")) == ["src/app.js"]


def test_as_a_git_hook_it_judges_the_index_that_is_being_committed(shop):
    hook = shop.path / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m refine_replay_tui gate --staged\n")
    hook.chmod(0o755)
    write(shop, {"src/app.js": FRAGMENT})
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        shop.git("commit", "--all", "-m", "Shrink")
    assert "REFINE_REPLAY_ALLOW=src/app.js git commit" in refusal.value.stderr


@pytest.mark.parametrize("pattern", ["src/app.js", "./src/", "*.js"])
def test_a_deliberate_removal_is_let_through_and_named(cli, shop, pattern, monkeypatch):
    write(shop, {"src/app.js": FRAGMENT})
    ran = cli("gate", shop.path, "--allow", pattern)
    assert ran.status == 0 and "Let through as a deliberate removal: src/app.js" in ran.out
    assert cli("gate", shop.path, "--allow", "src/app").status == 1
    monkeypatch.setenv("REFINE_REPLAY_ALLOW", f"other{os.pathsep}{pattern}")
    assert cli("gate", shop.path).status == 0


def test_allowing_a_removal_allows_nothing_that_it_breaks(cli, shop):
    shop.commit("Use it", {"src/main.js": 'import "./admin.js";\n', "package.json": "{}"})
    (shop.path / "src/admin.js").unlink()
    ran = cli("gate", shop.path, "--allow", "src/admin.js", "--json")
    assert (ran.status, ran.json["verdict"]) == (1, "broken")


def test_a_range_names_the_commit_behind_each_finding_also_inside_a_merge(cli, shop):
    shop.git("switch", "-c", "side")
    shop.commit("Fine", {"notes.md": "a"})
    first = shop.commit("Lose the app", {"src/app.js": FRAGMENT})
    shop.commit("Touch it again", {"src/app.js": FRAGMENT + "console.log(1);\n"})
    second = shop.commit("Lose the admin", {"src/admin.js": FRAGMENT})
    shop.commit("Fine again", {"notes.md": "b"})
    shop.git("switch", "main")
    shop.commit("Meanwhile", {"src/more.js": script(30, 200)})
    shop.git("switch", "-c", "merged")
    shop.git("merge", "side", "-m", "Merge")
    for commits in ("main..side", "main...merged", "main.."):
        ran = cli("gate", shop.path, "--range", commits, "--json")
        behind = {found["field"]: found["commit"] for found in ran.json["findings"]}
        assert (ran.status, behind) == (1, {"src/app.js": first, "src/admin.js": second})
    assert f"commit {first[:8]}" in cli("gate", shop.clone("bare", "--bare"), "--range", "main..side").out
    shop.commit("Say so\n\nAllow-Removal: src/app.js")
    assert destroyed(cli("gate", shop.path, "--range", "main..", "--json")) == ["src/admin.js"]


def test_what_cannot_be_judged_is_named_and_fails_only_if_strict(cli, shop):
    (shop.path / "src/logo.png").write_bytes(b"\0a")
    shop.commit("Add a logo")
    (shop.path / "src/logo.png").write_bytes(b"\0bc")
    ran = cli("gate", shop.path)
    assert ran.status == 0 and "Not judged" in ran.out and "src/logo.png" in ran.out
    assert cli("gate", shop.path, "--strict").status == 3


def test_findings_are_written_for_ci_services(cli, shop, tmp_path):
    odd = "src/a,b: 100%\n::error.js"
    shop.commit("Add", {odd: script(30, 300)})
    write(shop, {odd: FRAGMENT})
    ran = cli("gate", shop.path, "--github", "--sarif", tmp_path / "out.sarif")
    annotations = [line for line in ran.out.splitlines() if line.startswith("::")]
    assert annotations and all(
        line.startswith("::error file=src/a%2Cb%3A 100%25%0A%3A%3Aerror.js,line=1,") for line in annotations
    )
    results = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert [result["level"] for result in results] == ["error"] * len(annotations)


def test_a_first_commit_is_judged_against_nothing(cli, tmp_path):
    new = Repository(tmp_path / "new")
    write(new, {"app.js": script()})
    assert cli("gate", new.path).status == 0
    write(new, {"app.js": script()[:-40]})
    assert cli("gate", new.path).status == 1


def test_bad_usage_names_its_cause(cli, shop, tmp_path):
    shop.commit("Second", {"notes.md": "a"})
    for arguments, cause in (
        ([tmp_path], "not a git repository"),
        ([tmp_path / "gone"], "does not exist"),
        ([shop.path, "--range", "main"], "is not a range"),
        ([shop.path, "--range", "--all..main"], "has no commit '--all'"),
        ([shop.path, "--range", "main..", "--staged"], "not both"),
        ([shop.clone("bare", "--bare")], "no working tree"),
        ([shop.clone("shallow", "--depth=1"), "--range", "HEAD~1.."], "fetch-depth: 0"),
    ):
        ran = cli("gate", *arguments)
        assert ran.status == 2 and cause in ran.err


USE = 'import { tax } from "./prices.js";\nconsole.log(tax);\n'
OTHERS = {f"src/other{n}.js": f"console.log({n});\n" for n in range(120)}
GROWN = OTHERS | {"src/prices.js": "export const tax = 1, fee = 2;\n", "src/cart.js": USE}
WITHOUT_TAX = {"src/prices.js": "export const fee = 2;\n"}


@pytest.mark.parametrize("beside", [{}, {"src/console.js": "// Every file has this one's name in it.\n"}])
def test_who_uses_a_removed_export_is_found_without_reading_the_others(cli, shop, monkeypatch, beside):
    shop.commit("Grow", GROWN)
    write(shop, WITHOUT_TAX | {"src/other0.js": USE} | beside)
    read, original = [], Versions._read
    monkeypatch.setattr(Versions, "_read", lambda *place: read.append(place[1]) or original(*place))
    findings = cli("gate", shop.path, "--json").json["findings"]
    assert {found["field"] for found in findings} == {"src/cart.js", "src/other0.js"}
    assert OTHERS.keys() & set(read) == {"src/other0.js"}


@pytest.mark.parametrize("judged", ["--staged", "--range=HEAD~..HEAD"])
@pytest.mark.parametrize("flag", [None, "--assume-unchanged", "--skip-worktree"])
def test_a_user_of_a_removed_export_is_found_though_the_disk_has_another_text(cli, shop, judged, flag):
    shop.commit("Grow", GROWN)
    write(shop, WITHOUT_TAX)
    shop.git("add", ".")
    if judged != "--staged":
        shop.git("commit", "-m", "Drop the tax")
    if flag:
        shop.git("update-index", flag, "src/cart.js")
    write(shop, {"src/cart.js": "console.log(0);\n"})
    findings = cli("gate", shop.path, judged, "--json").json["findings"]
    assert [found["field"] for found in findings] == ["src/cart.js"]


def test_versions_are_compared_without_reading_what_did_not_change(shop, monkeypatch):
    write(shop, {"src/app.js": FRAGMENT})
    read, original = [], Versions._read
    monkeypatch.setattr(Versions, "_read", lambda *place: read.append(place[1]) or original(*place))
    with Versions(repository_at(str(shop.path))) as versions:
        parent = versions.of_commit("HEAD")
        assert changed_fields(parent, versions.version(versions.working_tree, like=parent)) == ["src/app.js"]
    assert set(read) == {"src/app.js"}


def test_the_pre_commit_hook_runs_a_command_that_exists(cli, shop, monkeypatch):
    lines = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text().splitlines()
    [entry] = [line.split()[2:] for line in lines if line.startswith("  entry: refine-replay ")]
    write(shop, {"src/app.js": FRAGMENT})
    shop.git("add", "-A")
    monkeypatch.chdir(shop.path)
    assert cli(*entry).status == 1
