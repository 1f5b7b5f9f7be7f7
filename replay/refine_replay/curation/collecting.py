"""Fixtures as pytest's tests. Every run loads this, so the engine is imported only once a fixture is found."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from refine_replay.curation.layout import MANIFEST, is_fixture
from refine_replay.curation.plugin import OPTIONS
from refine_replay.errors import InputError

if TYPE_CHECKING:
    from refine_replay.curation.subjects import Subject

_SUBJECT: "pytest.StashKey[Subject]" = pytest.StashKey()


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return FixtureFolder.from_parent(parent, path=path) if is_fixture(path) else None


class FixtureFolder(pytest.Directory):
    """Yields only the manifest: a fixture's sources are data, and are never collected."""

    def collect(self) -> Iterator[pytest.Collector]:
        yield FixtureManifest.from_parent(self, path=self.path / MANIFEST)


class FixtureManifest(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from functools import partial

        from refine_replay.curation.reading import read_fixture
        from refine_replay.curation.runner import check_names, run_check

        folder = self.path.parent
        try:
            subject = _subject(self.config)
            fixture = read_fixture(folder)
        except InputError as error:  # A failing test, since an error here would stop the host's whole run.
            yield FixtureCheck.from_parent(self, name="manifest", failure=partial(str, error))
            return

        def failure(name: Any) -> str | None:
            found = run_check(fixture, folder, name, subject).failure
            return found and f"{found}\n\n{fixture.kind} fixture: {fixture.reason}"

        names = check_names(fixture, subject)
        for name in names:
            yield FixtureCheck.from_parent(self, name=name, failure=partial(failure, name))
        if not names:
            skip = partial(pytest.skip, "it pins none of the chosen rules and policies")
            yield FixtureCheck.from_parent(self, name="manifest", failure=skip)


class FixtureCheck(pytest.Item):
    def __init__(self, *, failure: Callable[[], str | None], **node: Any) -> None:
        super().__init__(**node)
        self._failure = failure
        self.add_marker("refine_fixture")

    def runtest(self) -> None:
        if failure := self._failure():
            lines = (line if line.isprintable() else ascii(line) for line in failure.split("\n"))
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.parent.name}: {self.name}"


def _subject(config: pytest.Config) -> "Subject":
    from refine_replay.curation.subjects import DEFAULT_TIMEOUT, choose_subject

    if _SUBJECT not in config.stash:
        chosen = {
            name: config.getoption(f"refine_{name}") or config.getini(f"refine_{name}") for name in OPTIONS
        }
        try:
            chosen["timeout"] = float(chosen["timeout"] or DEFAULT_TIMEOUT)
        except ValueError:
            raise InputError(f"refine_timeout must be a number, not {chosen['timeout']!r}") from None
        config.stash[_SUBJECT] = choose_subject(**chosen, folder=config.rootpath)
    return config.stash[_SUBJECT]
