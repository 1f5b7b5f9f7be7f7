import os
import subprocess

import pytest

from refine_replay import limits
from refine_replay.model.fields import SENTINEL, omitted_because
from refine_replay.sources.folders import write_version
from refine_replay.sources.git import git_events
from tests.sources.histories import BIG, SMALL, verdicts


class Repository:
    def __init__(self, path, *options):
        self.path, self.clock = path, 1790000000
        path.mkdir()
        self.git("init", "-b", "main", *options)

    def git(self, *arguments):
        environment = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": f"{self.clock} +0200"}
        command = ["git", "-c", "user.name=bot", "-c", "user.email=bot@example.com", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, env=environment, capture_output=True, text=True, check=True
        )
        return done.stdout.strip()

    def commit(self, message, files=(), seconds_later=60):
        self.clock += seconds_later
        write_version(dict(files), self.path, overwrite=True)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *options):
        self.git("clone", *options, self.path.as_uri(), self.path.with_name(name))
        return self.path.with_name(name)


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "s.db"


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_each_first_parent_commit_is_an_event(tmp_path, object_format):
    shop = Repository(tmp_path / "shop", f"--object-format={object_format}")
    first = shop.commit("Start\n\nWith a body", {"app.js": BIG, "odd \n:é.css": "a {}", "gone": "x"})
    shop.git("switch", "-c", "side")
    (shop.path / "gone").unlink()
    shop.commit("On the side", {"gone/new.js": SMALL})
    shop.git("switch", "main")
    shop.git("merge", "--no-ff", "side", "-m", "Merge")
    start, merge = git_events(shop.path)
    assert (start.app, start.id, start.kind, start.request) == (
        "shop",
        first,
        "generate",
        "Start\n\nWith a body",
    )
    assert (merge.kind, merge.parent, merge.at.timestamp()) == ("refine", first, shop.clock)
    assert merge.fields == {"app.js": BIG, "odd \n:é.css": "a {}", "gone/new.js": SMALL}
    assert merge.fields["app.js"] is start.fields["app.js"]
    assert (
        list(git_events(shop.clone("shop.git", "--bare")))
        == list(git_events(shop.path / ".git"))
        == [start, merge]
    )
    shop.git("worktree", "add", tmp_path / "tree")
    assert list(git_events(tmp_path / "tree", "shop")) == [start, merge]


def test_only_the_path_is_kept_of_what_is_not_source(shop, monkeypatch):
    monkeypatch.setattr(limits, "FIELD_CHARACTERS", 100)
    (shop.path / "link").symlink_to("z.js")
    (shop.path / "latin.js").write_bytes(b"\xe9")
    files = {"node_modules/x.js": "x", "dist/a.js": "x", "bun.lock": "x", "blob": "\0", "big.js": BIG}
    shop.commit("Start", files | {"leak.js": SENTINEL, "z.js": SMALL})
    [event] = git_events(shop.path)
    assert {name: omitted_because(value) or value for name, value in event.fields.items()} == {
        "big.js": "too large",
        "blob": "binary",
        "bun.lock": "lock file",
        "dist/a.js": "bundle",
        "latin.js": "not UTF-8",
        "leak.js": "nothing but the sentinel",
        "link": "symbolic link",
        "z.js": SMALL,
    }


def test_restores_and_saves(shop):
    good = shop.commit("Start\n\nX-Lovable-Edit-ID: edt-1", {"a": "good"})
    expected = []
    for message, text, kind, target in [
        ("Revert the header, as v0 says it", "1", "refine", None),
        (f"Reverted to commit {good}", "good", "restore", good),
        ("Visual edit in Lovable", "2", "save", None),
        ('Reverted to edit edt-1: "Start"', "nearly good", "restore", good),
        ("Code edited in Lovable Code Editor", "3", "save", None),
        (f"Reverted all changes back to version {good[:10]}", "good", "restore", good),
        (f"Rollback\n\nReplit-Restored-To: {good}", "good", "restore", good),
        ("Checkpoint", "good", "refine", None),
        (f"Restored to '{'0' * 40}'", "4", "restore", None),
    ]:
        last = shop.commit(message, {"a": text})
        expected.append((kind, target))
    shop.commit("Try", {"a": "5"})
    shop.commit("Update a", {"a": "4"})
    found = [(event.kind, event.restores) for event in git_events(shop.path)]
    assert found[1:] == [*expected, ("refine", None), ("restore", last)]


def test_a_repeat_reads_only_what_is_new_and_equals_one_import(shop, cli, db, tmp_path):
    shop.commit("Start", {"app.js": BIG, "b.css": "a {}"})
    shop.commit("Lose it", {"app.js": SMALL})
    cli("import", db, shop.path)
    shop.commit("Back", {"app.js": BIG})
    report = cli("import", db, shop.path, "--json").json
    assert (report["added"], report["known"], report["warnings"]) == (1, 0, [])
    cli("import", tmp_path / "whole.db", shop.path)
    assert cli("export", db).out == cli("export", tmp_path / "whole.db").out != ""


def test_a_clock_that_runs_backwards_changes_no_verdict(shop, cli):
    shop.commit("Start", {"app.js": BIG})
    lost = shop.commit("Lose it", {"app.js": SMALL}, seconds_later=-600)
    assert verdicts(cli, shop.path) == {lost: "destroyed"}


def test_a_rewritten_history_is_named_and_loses_nothing(shop, cli, db):
    first = shop.commit("Start", {"app.js": BIG})
    lost = shop.commit("Lose it", {"app.js": SMALL})
    cli("import", db, shop.path)
    shop.git("reset", "--hard", first)
    assert "rewritten" in cli("import", db, shop.path).err
    fine = shop.commit("Add", {"app.js": BIG + SMALL})
    assert "rewritten" in cli("import", db, shop.path).err
    assert verdicts(cli, db) == {lost: "destroyed", fine: "ok"}


def test_a_shallow_clone_is_named_and_can_be_deepened(shop, cli, db):
    shop.commit("Start", {"app.js": BIG})
    lost = shop.commit("Lose it", {"app.js": SMALL})
    clone = shop.clone("clone", "--depth", "1")
    assert "shallow" in cli("import", db, clone).err
    assert verdicts(cli, db)[lost] in ("skipped", "unverified")
    shop.git("-C", clone, "fetch", "--unshallow")
    assert cli("import", db, clone).err == ""
    assert verdicts(cli, db) == {lost: "destroyed"}


def test_nothing_that_a_repository_configures_runs(shop, cli, db, tmp_path):
    shop.commit("Start", {"app.js": BIG, ".gitattributes": "* diff=x filter=x"})
    shop.commit("Edit", {"app.js": SMALL})
    shop.git("config", "uploadpack.allowFilter", "true")
    partial = shop.clone("partial", "--bare", "--filter=blob:none")
    tripwire = tmp_path / "tripwire"
    tripwire.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    tripwire.chmod(0o755)
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv filter.x.smudge remote.origin.uploadpack"
    for repository in (shop.path, partial):
        for key in keys.split():
            shop.git("-C", repository, "config", key, tripwire)
    ran = cli("import", db, shop.path, partial)
    assert ran.status == 0
    assert "lacks the content of 3 file versions" in ran.err
    assert not (tmp_path / "ran").exists()


def test_what_is_no_repository_or_a_damaged_one_is_refused(shop, cli, db):
    assert "no commits" in cli("import", db, shop.path).err
    shop.commit("Start", {"src/app.js": BIG})
    assert "not in a git repository" in cli("import", db, shop.path.parent).err
    tree = shop.git("rev-parse", "HEAD:src")
    (shop.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    ran = cli("import", db, shop.path)
    assert (ran.status, db.exists()) == (2, False)
    assert tree in ran.err


def test_two_repositories_never_become_one_app(shop, cli, db):
    shop.commit("Start")
    assert "would both be the app shop" in cli("import", db, shop.path, shop.clone("shop.git", "--bare")).err


def test_each_subfolder_of_a_monorepo_is_an_app_with_the_commits_that_changed_it(shop, cli, db):
    shop.commit("Start", {"README.md": "two apps"})
    made = shop.commit("Add both", {"apps/web é/app.js": BIG, "apps/api/main.js": BIG})
    lost = shop.commit("Lose the web app", {"apps/web é/app.js": SMALL})
    shop.commit("Extend the API", {"apps/api/main.js": BIG + SMALL})
    web = shop.path / "apps/web é"
    assert [(event.id, event.kind, event.parent, event.fields) for event in git_events(web)] == [
        (made, "generate", None, {"app.js": BIG}),
        (lost, "refine", made, {"app.js": SMALL}),
    ]
    assert verdicts(cli, web) == {lost: "destroyed"}
    assert cli("import", db, web, shop.path / "apps/api", "--json").json["apps"] == ["api", "web é"]
    assert cli("recover", db, "web é", "--out", db.with_name("out")).status == 0
    assert db.with_name("out").joinpath("app.js").read_text() == BIG
    (shop.path / "new").mkdir()
    assert "no commit of the current branch has this folder" in cli("import", db, shop.path / "new").err


@pytest.mark.parametrize(
    "answer", ["echo 'fatal: unknown extension' >&2; exit 128", "printf '%s\\n' $2 a b c"]
)
def test_a_git_that_is_too_old_is_named_with_the_oldest_that_works(shop, cli, db, monkeypatch, answer):
    old = db.with_name("git")
    old.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo git version 2.20.1 && exit\n{answer}\n')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(old.parent))
    assert "git 2.20 is too old; install git 2.29 or later" in cli("import", db, shop.path).err
