import os

import pytest

from refine_replay.errors import InputError
from refine_replay.model.fields import omitted, omitted_because
from refine_replay.sources.folders import read_edit, read_version, write_version
from refine_replay.sources.paths import is_left_out, why_not_read
from tests.sources.test_git import Repository


def test_what_is_written_reads_back_byte_for_byte(tmp_path):
    fields = {"js": "\ufeffa\r\nb", "src/é [x].tsx": "", "-rf": "x\n"}
    assert write_version(fields, tmp_path / "new") == {}
    assert (tmp_path / "new/js").read_bytes() == b"\xef\xbb\xbfa\r\nb"
    assert read_version(tmp_path / "new") == fields


def test_what_cannot_be_a_file_in_the_folder_is_reported(tmp_path):
    folder, outside = tmp_path / "app", tmp_path / "outside"
    folder.mkdir()
    outside.mkdir()
    (outside / "kept").write_text("mine")
    (folder / "link").symlink_to(outside)
    (folder / "alias").symlink_to(outside / "kept")
    names = [
        "../up",
        f"{outside}/x",
        "a/../../up",
        "",
        ".",
        "a\\b",
        "a\0",
        "link/x",
        "alias",
        ".git/config",
        "x" * 300,
    ]
    fields = dict.fromkeys(names, "text") | {"spec": {"a": 1}, "logo.png": omitted("binary"), "cut": "\ud83d"}
    assert write_version(fields | {"fine": "1"}, folder, overwrite=True).keys() == fields.keys()
    assert sorted(os.listdir(tmp_path)) == ["app", "outside"]
    assert sorted(os.listdir(folder)) == ["alias", "fine", "link"]
    assert read_version(outside) == {"kept": "mine"}


def test_a_file_is_replaced_only_on_request_and_keeps_its_mode(tmp_path):
    script = tmp_path / "run.sh"
    script.write_text("old")
    script.chmod(0o750)
    assert write_version({"run.sh": "new"}, tmp_path) == {"run.sh": "the file exists already"}
    assert script.read_text() == "old"
    assert write_version({"run.sh": "new"}, tmp_path, overwrite=True) == {}
    assert (script.read_text(), script.stat().st_mode & 0o777) == ("new", 0o750)


def test_a_folder_has_the_exclusions_of_a_repository(tmp_path):
    write_version({"a.js": "a", "node_modules/x/i.js": "x", "yarn.lock": "y", "data": "\0"}, tmp_path)
    (tmp_path / "old.js").write_bytes(b"caf\xe9")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert {name: omitted_because(value) for name, value in read_version(tmp_path).items()} == {
        "a.js": None,
        "data": "binary",
        "loop": "symbolic link",
        "old.js": "not UTF-8",
        "yarn.lock": "lock file",
    }


@pytest.mark.parametrize(
    ("path", "why"),
    [
        *[
            (path, "bundle")
            for path in ("dist/a.js", "web/.next/a.js", "a.min.js", "main.3f2a9c1b.js", "a.js.map")
        ],
        ("public/assets/index-Bx7_kQ2p.js", "bundle"),
        ("web/package-lock.json", "lock file"),
        ("src/Logo.PNG", "binary"),
        *[(path, None) for path in ("src/pages/vendor/List.tsx", "app/api/build/route.ts", "build", "png")],
        *[
            (path, None)
            for path in ("assets/use-debounce.js", "assets/page-Settings.js", "backup-20260923.js")
        ],
    ],
)
def test_which_files_are_source(path, why):
    assert not is_left_out(path)
    assert why_not_read(path) == why


@pytest.mark.parametrize("place", ["repository", "its subfolder", "an ignored folder", "no repository"])
def test_a_folder_leaves_out_what_git_ignores(tmp_path, place):
    outer = Repository(tmp_path / "outer")
    outer.commit("Start", {".gitignore": "scratch/\n"})
    folder = {
        "repository": outer.path,
        "its subfolder": outer.path / "web",
        "an ignored folder": outer.path / "scratch/copy",
        "no repository": tmp_path / "plain",
    }[place]
    kept = {
        ".gitignore": "out/\n*.log\n!keep.log\n",
        "src/a.js": "a",
        "src/.gitignore": "b.js",
        "keep.log": "",
    }
    write_version(kept | {"out/a.js": "", "src/b.js": "", "src/deep/x.log": ""}, folder, overwrite=True)
    assert read_version(folder) == kept


def test_a_tracked_file_is_never_ignored(tmp_path):
    shop = Repository(tmp_path / "shop")
    shop.commit("Start", {"out/a.js": "a"})
    shop.commit("Ignore", {".gitignore": "out/", "out/b.js": "b"})
    assert list(read_version(shop.path)) == [".gitignore", "out/a.js"]


def test_an_output_file_that_is_not_utf_8_is_damage_and_such_a_parent_is_bad_input(tmp_path):
    (old := tmp_path / "old.rb").write_text('puts "café"\n', encoding="utf-8")
    (new := tmp_path / "new.rb").write_text('puts "café"\n', encoding="cp1252")
    assert omitted_because(read_edit(old, new)[1]["old.rb"]) == "not UTF-8"
    with pytest.raises(InputError, match="not UTF-8"):
        read_edit(new, old)
