from importlib import import_module
from pkgutil import walk_packages

import pytest

import refine_replay


@pytest.fixture(scope="session", autouse=True)
def engine_imported():
    """pytest parses a plugin's package as it is imported, and Python 3.11 fails if two threads parse at once."""
    for found in walk_packages(refine_replay.__path__, "refine_replay."):
        if not found.name.startswith("refine_replay.verify.render."):  # Some of these need an extra.
            import_module(found.name)
