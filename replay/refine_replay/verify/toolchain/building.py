"""The app's own build and, for a render, the files that it writes."""

import posixpath
import re
import tarfile
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from refine_replay.model.verdicts import Finding
from refine_replay.verify.manifests import build_script
from refine_replay.verify.sandbox import APP, RESULT, CannotRun
from refine_replay.verify.toolchain.failures import blame
from refine_replay.verify.toolchain.installed import node_tools
from refine_replay.verify.toolchain.workspace import Job, Outcome, Workspace

_MOST_WRITTEN = 256 << 20
# The script arrives as an argument. Caches and installed packages are no part of the result.
_BUILD_AND_KEEP = f"""[ -z "$2" ] || "$1" pkg set "scripts.build=$2" || exit
touch /tmp/before && "$1" run --silent build && cd {APP} &&
find . \\( -name node_modules -o -name '.?*' \\) -prune -o -type f -cnewer /tmp/before -print0 |
tar --null -T - -cf {RESULT}
"""


def build_jobs(workspace: Workspace, to_render: str | None) -> Iterator[Job]:
    """`to_render` is the package.json whose build is to be opened, if any."""
    for manifest in workspace.named("package.json"):
        if manifest == to_render or "build" in workspace.scripts(manifest):
            yield Job("build", manifest, partial(_build, workspace, manifest, manifest == to_render))


def _build(workspace: Workspace, manifest: str, is_kept: bool) -> Outcome:
    folder = posixpath.dirname(manifest)
    workspace.require_packages(manifest, "dependencies")
    npm, tools = node_tools()
    with tempfile.NamedTemporaryFile(prefix="refine-replay-") as result:
        command = [str(npm), "run", "--silent", "build"]
        if is_kept:
            script = build_script(workspace.fields, manifest) or ""
            # Errors are then traced to the source, and use its names.
            traced = re.sub(r"\bvite build\b[^&;|]*", r"\g<0> --sourcemap --minify false ", script)
            command = ["sh", "-c", _BUILD_AND_KEEP, "sh", str(npm), "" if traced == script else traced]
        finished = workspace.sandbox.run(command, folder, tools, Path(result.name))
        if finished.status:
            field, line, error = blame(workspace, finished.output, manifest, folder)
            return Outcome([Finding("build", "blocker", field, line, f"The build fails: {error}")])
        return Outcome(written=_unpacked(result.name) if is_kept else None)


def _unpacked(archive: str) -> dict[str, bytes]:
    """Into memory, so that no name or link in it means anything on this machine."""
    try:
        with tarfile.open(archive, "r:") as packed:
            files = [member for member in packed if member.isfile()]
            if sum(member.size for member in files) > _MOST_WRITTEN:
                raise CannotRun(f"the build wrote more than {_MOST_WRITTEN >> 20} MiB, which is the limit")
            opened = ((member.name.removeprefix("./"), packed.extractfile(member)) for member in files)
            return {name: file.read() for name, file in opened if file}
    except tarfile.TarError as error:
        raise CannotRun(f"what the build wrote cannot be read: {error}") from None
