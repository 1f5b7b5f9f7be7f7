"""The versions of a git repository, read as an import would, without making a snapshot."""

import subprocess
from functools import lru_cache

from refine_replay.model.fields import StoredFields, omitted
from refine_replay.sources.paths import field_value, is_left_out, why_not_read


class Repository:
    def __init__(self, path):
        self.path = path
        self._blobs = subprocess.Popen(
            ["git", "-C", path, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._load = lru_cache(2000)(self._value)
        self.version = lru_cache(2)(self._version)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._blobs.communicate()

    def commits(self):
        """The first-parent line, oldest first."""
        return self._git("rev-list", "--first-parent", "--reverse", "HEAD").split()

    def subject(self, commit):
        return self._git("log", "-1", "--format=%s", commit).strip()

    def _version(self, commit):
        refs = {}
        for entry in self._git("ls-tree", "-rz", commit).split("\0")[:-1]:
            mode, _, blob, path = entry.split(maxsplit=3)
            if (why := _why_omitted(path)) != "left out":
                refs[path] = (blob, why or (None if mode.startswith("100") else "no file"))
        return StoredFields(refs, self._load)

    def _git(self, *arguments):
        return subprocess.check_output(["git", "-C", self.path, *arguments]).decode(errors="replace")

    def _value(self, ref):
        blob, why = ref
        if why:
            return omitted(why, blob)
        self._blobs.stdin.write(f"{blob}\n".encode())
        self._blobs.stdin.flush()
        size = self._blobs.stdout.readline().split()[-1]
        if size == b"missing":
            return omitted("absent from this clone", blob)
        return field_value(self._blobs.stdout.read(int(size) + 1)[:-1], blob)


@lru_cache(100_000)
def _why_omitted(path):
    return "left out" if is_left_out(path) else why_not_read(path)
